"""Runs the ndx program, as in `python -m ndx backends`."""

import os
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "_native", "bin", "ndx")
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
