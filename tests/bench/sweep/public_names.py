"""Finds the public functions and operators that a header declares."""

import re
import subprocess
from collections.abc import Iterator

KEYWORDS = {"requires", "sizeof", "decltype", "noexcept", "alignas", "static_assert", "explicit"}


def without_macros(header: str, compiler: str) -> str:
    alone = re.sub(r"^#\s*(include|pragma|define NDX_(API|SLIP|DEBUGGABLE)).*", "", header,
                   flags=re.M)
    text = subprocess.run([compiler, "-E", "-P", "-x", "c++", "-DNDX_API=",
                           "-DNDX_SLIP(advice)== delete", "-DNDX_DEBUGGABLE=", "-"],
                          input=alone, check=True, stdout=subprocess.PIPE, text=True).stdout
    return re.sub(r'''"(\\.|[^"\\])*"|'(\\.|[^'\\])'|\[\[\w+]]''', "", text)


def function_name(declaration: str) -> str | None:
    """The declaration has nothing left between its parentheses."""
    if re.search(r"^(using|,|:)|= *delete$", declaration):
        return None
    if operator := re.search(r"\boperator\b *(\(\)|[^(]+?) *\(", declaration):
        return "operator" + " " * operator[1][0].isalpha() + operator[1]
    for call in re.finditer(r"([\w:~]+) *\(", declaration):
        if call[1] not in KEYWORDS:
            is_variable = "=" in declaration[:call.start()] and "template" not in declaration
            return None if is_variable else call[1]
    return None


def public_names(header: str, compiler: str) -> Iterator[str]:
    """Qualified as within namespace ndx, once for each overload."""
    scopes: list[tuple[str, bool]] = []  # the name, and whether what follows is public
    declaration, skipped_depth = "", 0
    for token in re.split(r"([(){};]|\b(?:public|protected|private):)",
                          without_macros(header, compiler)):
        if skipped_depth:
            skipped_depth += (token in ("(", "{")) - (token in (")", "}"))
        elif token == "(":
            declaration, skipped_depth = declaration + "()", 1
        elif token == "}":
            declaration = ""
            scopes.pop()
        elif token in ("public:", "protected:", "private:"):
            scopes[-1] = (scopes[-1][0], token == "public:")
        elif token in ("{", ";"):
            text, declaration = " ".join(declaration.split()), ""
            name = function_name(text)
            scope = re.findall(r"\b(namespace|class|struct|union) ([\w:]+)", text)
            if token == "{" and not name and scope and not text.startswith("enum"):
                scopes.append((scope[-1][1], scope[-1][0] != "class"))
                continue
            skipped_depth = int(token == "{")
            path = "::".join([*(outer for outer, _ in scopes), name or ""])
            if name and all(is_public for _, is_public in scopes) and "detail::" not in path:
                yield path.removeprefix("ndx::")
        else:
            declaration += token
