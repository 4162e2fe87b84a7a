"""Times every operation in sweep/table against NumPy with SciPy, PyTorch and numexpr.

A ratio is the best peer's best time over ndx's, so below 1 is a loss.
"""

import argparse
import contextlib
import json
import os
import re
import signal
import sys
import tempfile
import warnings
from pathlib import Path

from sweep import growth, summary
from sweep.contenders import Arena, Case, Failure
from sweep.table import ROWS

SECONDS_OF_A_TURN = {"tiny": 0.001, "cached": 0.003, "tenth": 0.003, "large": 0.01}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench sweep", description=__doc__)
    parser.add_argument("programs", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--only", default="", metavar="PATTERN",
                        help='run the cases that match, as in "math: exp, float32, large"')
    parser.add_argument("--quick", action="store_true",
                        help="one round in each row's main dtype, with a tenth of the large size")
    parser.add_argument("--rounds", type=int, help="turns of each contender (3, or 1 if quick)")
    parser.add_argument("--growth", action="store_true",
                        help="check time and memory at the large size against a tenth of it")
    parser.add_argument("--verbose", action="store_true", help="print the wins too")
    parser.add_argument("--json", type=Path, help="the file for all times (build/*/sweep.json)")
    parser.add_argument("--chart", type=Path, help="draw the ratios into this SVG file")
    return parser.parse_args()


def chosen_cases(options: argparse.Namespace) -> list[Case]:
    """In an order in which neighbours share their inputs."""
    sizes = ["tiny", "cached", "tenth" if options.quick else "large"]
    cases = [Case(row, dtype, size) for size in (["large"] if options.growth else sizes)
             for row in ROWS
             for dtype in row.dtypes.split()[:1 if options.quick or options.growth else None]]
    return sorted((case for case in cases
                   if re.search(options.only, f"{case.row.family}: {case.title}")),
                  key=lambda case: (list(SECONDS_OF_A_TURN).index(case.size), case.dtype))


def main() -> None:
    options = parse_options()
    cases = chosen_cases(options)
    if not cases:
        sys.exit(f"no case matches {options.only}")
    rounds = options.rounds or (1 if options.quick else 3)
    # The only other threads are the libraries' idle ones.
    warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("ended"))  # which removes the inputs

    measured: list[Case] = []
    problems: list[str] = []
    with (tempfile.TemporaryDirectory() as folder,
          contextlib.closing(Arena(options.programs / "bench_sweep", Path(folder))) as arena):
        for number, case in enumerate(cases):
            if sys.stderr.isatty() and not options.verbose:
                print(f"{number} of {len(cases)}", end="\r", file=sys.stderr)
            seconds = SECONDS_OF_A_TURN[case.size]
            try:
                arena.measure(case, rounds, seconds, options.growth)
                measured.append(case)
                if options.verbose:
                    print(summary.line(case), flush=True)
                if options.growth:
                    tenth = Case(case.row, case.dtype, "tenth")
                    arena.measure(tenth, rounds, seconds, True)
                    problems += growth.complaints(tenth, case)
            except Failure as failure:
                problems.append(f"{case.title}: {failure}")

    measured.sort(key=lambda case: ROWS.index(case.row))
    if measured:
        summary.print_summary(measured)
        if options.chart:
            options.chart.write_text(summary.chart(measured))
    (options.json or options.programs.parent / "sweep.json").write_text(json.dumps(
        {"threads": os.environ.get("NDX_NUM_THREADS"), "problems": problems,
         "cases": [summary.record(case) for case in measured]}, indent=1))
    if problems:
        sys.exit("\n".join(["", *problems]))


if __name__ == "__main__":
    main()
