"""Times this build of ndx beside another, on the cases of arrays.py and in compiling a user's file.

The other is a checkout in which scripts/bench has been run.
"""

import argparse
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

from arrays import VARIANTS, Arena, agree
from cases import CASES, TINY, Shape

ROOT = Path(__file__).resolve().parents[2]


def best_times(arenas: list[Arena], rounds: int, name: str, dtype: str,
               shape: Shape) -> list[float]:
    """The builds take turns, and must agree."""
    runs = [[arena.time({"ndx": name}, dtype, shape)["ndx"] for arena in arenas]
            for _ in range(rounds)]
    if not agree(name, dtype, *(timing.samples for timing in runs[0])):
        raise SystemExit(f"{name}: the builds disagree")
    return [min(timing.best for timing in own) for own in zip(*runs)]


def compile_seconds(checkout: Path, source: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(["g++", "-std=c++20", "-O2", "-c", source, "-o", "/dev/null",
                    f"-I{checkout}/api/include"], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench builds", description=__doc__)
    parser.add_argument("programs", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("other", type=Path, help="the other checkout")
    parser.add_argument("--variants", nargs="*", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--rounds", type=int, default=3, help="times that each build is run")
    options = parser.parse_args()

    print("A ratio is the other build's time over this one's, so below 1 is a loss.")
    with tempfile.TemporaryDirectory() as folder:
        arenas = [Arena(programs, Path(folder), 1)
                  for programs in (options.other / "build/release/bin", options.programs)]
        for variant in options.variants:
            size, dtype = VARIANTS[variant]
            ratios = []
            for case in CASES:
                other, own = best_times(arenas, options.rounds, case.name, dtype,
                                        getattr(case.shapes, size))
                ratios.append(other / own)
                print(f"{case.title:25}{variant:8}{other * 1e3:9.3f}{own * 1e3:9.3f} ms"
                      f"{ratios[-1]:7.2f}", flush=True)
            print(f"{variant}: geometric mean {statistics.geometric_mean(ratios):.2f}, "
                  f"lowest {min(ratios):.2f}")
        for title, name, _ in TINY:
            other, own = best_times(arenas, 3 * options.rounds, name, "float32", (4, 4))
            print(f"{title:33}{other * 1e9:9.1f}{own * 1e9:9.1f} ns{other / own:7.2f}")
    source = options.other / "docs/examples/classify.cpp"
    runs = [[compile_seconds(checkout, source) for checkout in (options.other, ROOT)]
            for _ in range(2 * options.rounds)]
    other, own = map(min, zip(*runs))
    print(f"{'compiling ' + source.name:33}{other:9.2f}{own:9.2f} s {other / own:7.2f}")


if __name__ == "__main__":
    main()
