#!/usr/bin/env python3
"""Doxygen's input filter: repeats the comments that the headers write once. Lines keep their place.

- A function's comment also covers the overloads right below it, and its `fill_` form.
- Fields that share a line share the comment at its end, or else the comment of their struct.
"""

import re
import sys
from pathlib import Path

# A comment without commands, and the code below it up to the next comment or blank line.
BLOCK = re.compile(r"((?:^ */// (?!\\).*\n)+)((?:^(?! *//).+\n)+)", re.MULTILINE)
FUNCTION = re.compile(r"[^(){};=]*?\b(?:fill_)?(operator ?(?:\(\)|[^(]+)|\w+)\(")
STRUCT = re.compile(r"(?:template <.*> )?struct \w+ \{")
SHARED_FIELDS = re.compile(r"^ *(\w[^(){}/\n]*[,;] [^(){}/\n]+;)(?: *///< (.*))?", re.MULTILINE)


def share_among_overloads(contract: str, code: str) -> str:
    indent = code[:len(code) - len(code.lstrip())]
    declarations = re.split(rf"(?<=[;}}]\n)(?={indent}[\w\[])", code)
    names = [found and found[1] for found in map(FUNCTION.match, declarations)]
    for i in range(1, len(names)):
        if not names[i] or names[i] != names[0]:
            break
        declarations[i] = f"/** {contract} */{declarations[i]}"
    return "".join(declarations)


def share_among_fields(contract: str, fields: str) -> str:
    def group(line: re.Match[str]) -> str:
        return rf"/** \{{ */ /** {line[2] or contract} */ {line[1]} /** \}} */"

    return SHARED_FIELDS.sub(group, fields)


def share(block: re.Match[str]) -> str:
    comment, code = block.groups()
    contract = " ".join(line.strip().removeprefix("/// ") for line in comment.splitlines())
    if head := STRUCT.match(code):
        return comment + head[0] + share_among_fields(contract, code[head.end():])
    return comment + share_among_overloads(contract, code)


if __name__ == "__main__":
    sys.stdout.write(BLOCK.sub(share, Path(sys.argv[1]).read_text(encoding="utf-8")))
