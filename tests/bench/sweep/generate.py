"""Writes ndx's side of the sweep, a C++ function for each row of the table, to the given file."""

import sys
from pathlib import Path

from .table import ROWS
from .table.row import Row, parts


def function(number: int, row: Row) -> str:
    setup, statements, result = parts(row.ndx)
    lines = [f"// {row.title}", f"void row_{number}(Trial& trial, PARAMETERS) {{"]
    lines += [f"  [[maybe_unused]] NDArray& {name} = trial.input({nth});"
              for nth, (name, _, _) in enumerate(row.inputs())]
    lines += [f"  {setup};"] if setup else []
    lines += ["  while (trial.again()) {", *(f"    {statement};" for statement in statements),
              f"    trial.keep({result});", "  }", "}"]
    return "\n".join(lines)


def main() -> None:
    names = ", ".join(f"row_{number}" for number in range(len(ROWS)))
    Path(sys.argv[1]).write_text("\n".join([
        "// Made by generate.py.", '#include "trial.hpp"',
        "#define PARAMETERS [[maybe_unused]] Index n, [[maybe_unused]] Index m, "
        "[[maybe_unused]] DType dtype",
        "namespace ndx::sweep {", *(function(number, row) for number, row in enumerate(ROWS)),
        f"const std::vector<RowFunction> rows = {{{names}}};", "}", ""]))


if __name__ == "__main__":
    main()
