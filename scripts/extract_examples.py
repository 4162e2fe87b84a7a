#!/usr/bin/env python3
"""Turns the C++ blocks of Markdown pages into one doctest file.

usage: extract_examples.py OUTPUT.cpp PAGE.md...

A block with `int main` is a program; any other is the body of a function. A `text` block right
after it is what it must print. A block that starts with `// from PATH` must be an excerpt of that
file instead. One that is marked `file=NAME` is left to check_commands.py.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^```cpp\n(.*?)^```\n(?:\s*^```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^#include .*$", re.MULTILINE)
PRELUDE = ["#include <algorithm>", "#include <iostream>", "#include <numeric>",
           "#include <ndx/ndx.hpp>", '#include "support/example.hpp"']


def squeezed(text: str) -> str:
    return " ".join(text.split())


def test_case(number: int, page: Path, line: int, code: str, output: str | None) -> str:
    source = f'#line {line} "{page}"\n' + INCLUDE.sub("", code)
    if "int main(" in code:
        definition = source.replace("int main(", "void run(").replace("return 0;", "return;")
    else:
        definition = f"using namespace ndx;\nvoid run() {{\n{source}}}\n"
    printed = f"ndx::test::run_example(example{number}::run)"
    check = printed if output is None else f'CHECK({printed} == R"output({output})output")'
    return (f"namespace example{number} {{\n{definition}}}\n"
            f'TEST_CASE("{page.name}:{line}") {{ {check}; }}\n')


def main() -> int:
    includes = list(PRELUDE)
    cases: list[str] = []
    for page in map(Path, sys.argv[2:]):
        text = page.read_text()
        for block in BLOCK.finditer(text):
            code, output = block.groups()
            line = text.count("\n", 0, block.start(1)) + 1
            first, _, rest = code.partition("\n")
            if first.startswith("// from "):
                origin = first.removeprefix("// from ")
                if squeezed(rest) not in squeezed((ROOT / origin).read_text()):
                    print(f"{page}:{line}: this is no longer an excerpt of {origin}")
                    return 1
                continue
            includes += INCLUDE.findall(code)
            cases.append(test_case(len(cases), page, line, code, output))
    Path(sys.argv[1]).write_text("\n".join([*dict.fromkeys(includes), *cases]))
    return 0


if __name__ == "__main__":
    sys.exit(main())
