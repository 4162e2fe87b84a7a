"""Times the drop-in BLAS and LAPACK on the openblas backend, beside that OpenBLAS called directly.

usage: scripts/bench drop_in

The two take turns, each in a process of its own, and the best time of each is reported. The
factorisations are of 1000 x 1000 elements.
"""

import os
import subprocess
import sys
from pathlib import Path

ROUNDS = 3


def times(command: list[Path]) -> dict[str, float]:
    environment = os.environ | {"NDX_BACKEND": "openblas"}
    lines = subprocess.check_output(command, text=True, env=environment)
    return {line.split(": ")[0]: float(line.split(": ")[1]) for line in lines.splitlines()}


def main(programs: Path) -> None:
    program, folder = programs / "bench_drop_in", programs.parent / "lib/ndx/blas"
    [vendor] = Path("/usr/lib").glob("*/openblas-openmp/libopenblas.so.0")
    sides = [[program, folder / "libblas.so.3", folder / "liblapack.so.3"], [program, vendor]]
    rounds = [[times(side) for side in sides] for _ in range(ROUNDS)]
    print(f"{'':16}{'drop-in':>12}{'OpenBLAS':>12}")
    for title in rounds[0][0]:
        ours, theirs = (min(each[title] for each in side) for side in zip(*rounds))
        scale, unit = (1e9, "ns") if ours < 1e-4 else (1e3, "ms")
        verdict = f"{(ours - theirs) * 1e9:+.1f} ns" if unit == "ns" else f"x {ours / theirs:.2f}"
        print(f"{title:16}{ours * scale:9.1f} {unit}{theirs * scale:9.1f} {unit}   {verdict}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
