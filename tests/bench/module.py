"""Times the Python module against NumPy: the import, small calls, and the whole programs.

The programs are the very functions that NumPy runs, given ndx in its place. A ratio is NumPy's best
time over ndx's.
"""

import importlib
import statistics
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

from programs import PROGRAMS
from programs.contest import Command, arguments_in, contest, contest_parser, serve

SIDES = ("eager", "fused", "NumPy")
SMALL_CALLS = ["a + b", "a * 2.0", "a < b", "xp.add(a, b, out=c)", "xp.sqrt(a)", "a @ b", "a.sum()",
               "xp.mean(a, axis=0)", "xp.zeros((4, 4))", "a.reshape(2, 8)", "a.T", "a.shape",
               "v[2:9]", "a[1:, ::2]", "a[1]", "a[1, 2]", "c[1, 2] = 0.5", "c[1:] = b[1:]",
               "x * y", "float(x)"]


def run_side(side: str, name: str, inputs: str, results: str, seconds: str) -> str:
    xp = importlib.import_module("numpy" if side == "NumPy" else "ndx")
    arguments = [each if isinstance(each, int) else xp.array(each) for each in arguments_in(inputs)]
    function = xp.fuse(PROGRAMS[name].function) if side == "fused" else PROGRAMS[name].function
    return serve(lambda: function(xp, *arguments), results, float(seconds))


def import_seconds(module: str) -> float:
    """With the first array, for which ndx reads its settings."""
    source = (f"import time; start = time.perf_counter(); import {module}; {module}.ones(3); "
              "print(time.perf_counter() - start)")
    return min(float(subprocess.check_output([sys.executable, "-c", source])) for _ in range(9))


def small_timer(statement: str, module: str) -> timeit.Timer:
    return timeit.Timer(statement, f"import {module} as xp; v = xp.arange(1.0, 17); "
                                   "a = v.reshape(4, 4).copy(); b = a + 1; c = a + 2; "
                                   "x = v[3]; y = v[4]")


def time_small_calls() -> None:
    print(f"{'call':24}{'ndx, ns':>10}{'NumPy, ns':>10}{'ratio':>8}")
    for statement in SMALL_CALLS:
        timers = [small_timer(statement, module) for module in ("ndx", "numpy")]
        turns = [[timer.timeit(10000) * 1e5 for timer in timers] for _ in range(15)]
        own, numpy = map(min, zip(*turns))
        print(f"{statement:24}{own:10.0f}{numpy:10.0f}{numpy / own:8.2f}")
    own, numpy = import_seconds("ndx"), import_seconds("numpy")
    print(f"{'import, in ms':24}{own * 1e3:10.1f}{numpy * 1e3:10.1f}{numpy / own:8.2f}\n")


def time_programs(names: list[str], rounds: int, seconds: float) -> None:
    sides: dict[str, Command] = {side: [sys.executable, "-B", __file__, "--side", side]
                                 for side in SIDES}
    print(f"{'program':24}" + "".join(f"{side + ', ms':>10}" for side in SIDES)
          + f"{'eager':>8}{'fused':>8}")
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            times = contest(name, PROGRAMS[name].large, sides, Path(folder), rounds, seconds)
            eager, fused, numpy = (times[side].best for side in SIDES)
            ratios.append((numpy / eager, numpy / fused))
            print(f"{name:24}" + "".join(f"{time * 1e3:10.2f}" for time in (eager, fused, numpy))
                  + "".join(f"{ratio:8.2f}" for ratio in ratios[-1]), flush=True)
    for label, summary in (("geometric mean", statistics.geometric_mean), ("lowest", min)):
        print(f"{label:54}" + "".join(f"{summary(column):8.2f}" for column in zip(*ratios)))


def main() -> None:
    parser = contest_parser("module", __doc__, "programs, or the small `calls`,")
    options = parser.parse_args()
    names = [name for name in ("calls", *PROGRAMS) if any(part in name for part in options.only)]
    if not names or options.rounds < 1 or options.seconds <= 0:
        parser.error("--only must match something, and --rounds and --seconds be positive")
    if names[0] == "calls":
        time_small_calls()
        del names[0]
    if names:
        time_programs(names, options.rounds, options.seconds)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--side"]:
        print(run_side(*sys.argv[2:]))
    else:
        main()
