"""Times sparse operations against SciPy's, in float64.

usage: scripts/bench sparse [MATRIX...]    of grid, random and small; without any, all three

The two sides take turns. After a first call, whose results must agree, each repeats an operation
for 0.15 s. The best time is reported. SciPy keeps its 32-bit indices.
"""

import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import scipy
from scipy import sparse

ROUNDS = 2
Timings = dict[str, tuple[float, float]]  # for each operation, seconds and a fingerprint


def grid(side: int) -> sparse.csr_array:
    line = sparse.diags_array([1.0, 2.0, 1.0], offsets=[-1, 0, 1], shape=(side, side))
    return sparse.csr_array(sparse.kronsum(line, line, format="csr"))


def scattered(side: int, per_row: int) -> sparse.csr_array:
    return sparse.random_array((side, side), density=per_row / side, format="csr", rng=1)


MATRICES: dict[str, Callable[[], sparse.csr_array]] = {
    "grid": lambda: grid(700),
    "random": lambda: scattered(100_000, 10),
    "small": lambda: scattered(2_000, 40),
}


def fingerprint(result: np.ndarray | sparse.sparray) -> float:
    weighted = np.linspace(1, 2, result.shape[0]) @ result
    return float(np.vdot(weighted, np.linspace(1, 3, weighted.size)))


def time_scipy(a: sparse.csr_array, dense: dict[str, np.ndarray], folder: Path) -> Timings:
    b = a.T.tocsr()
    operations: dict[str, Callable[[], np.ndarray | sparse.sparray]] = {
        "A @ vector": lambda: a @ dense["v"],
        "vector @ A": lambda: dense["v"] @ a,
        "A @ 4 columns": lambda: a @ dense["narrow"],
        "A @ 32 columns": lambda: a @ dense["wide"],
        "8 rows @ A": lambda: dense["rows"] @ a,
        "A @ A": lambda: a @ a,
        "A + B": lambda: a + b,
        "transpose": lambda: a.T.tocsr(),
        "column sums": lambda: a.sum(0),
        "read .mtx": lambda: scipy.io.mmread(folder / "a.mtx", spmatrix=False),
    }
    timings = {}
    for name, operation in operations.items():
        found = fingerprint(operation())
        best = math.inf
        end = time.perf_counter() + 0.15
        while (start := time.perf_counter()) < end:
            operation()
            best = min(best, time.perf_counter() - start)
        timings[name] = (best, found)
    return timings


def time_ndx(program: Path, folder: Path) -> Timings:
    lines = subprocess.check_output([program, folder], text=True).splitlines()
    return {name: (float(seconds), float(found))
            for name, seconds, found in (line.split(";") for line in lines)}


def compare(program: Path, matrix: str, folder: Path) -> None:
    a = MATRICES[matrix]()
    n = a.shape[0]
    shapes = {"v": (n,), "narrow": (n, 4), "wide": (n, 32), "rows": (8, n)}
    dense = {name: np.random.default_rng(2).random(shape) for name, shape in shapes.items()}
    np.savez(folder / "operands.npz", values=a.data, columns=a.indices, pointers=a.indptr, **dense)
    scipy.io.mmwrite(folder / "a.mtx", a, symmetry="general")
    rounds = [(time_ndx(program, folder), time_scipy(a, dense, folder)) for _ in range(ROUNDS)]

    print(f"\n{matrix}: {n} rows, {a.nnz} entries, {a.indices.dtype} indices in SciPy")
    print(f"{'':16}{'ndx, ms':>10}{'SciPy, ms':>11}{'ratio':>7}")
    for name in rounds[0][1]:
        ours, theirs = (min(timings[name] for timings in side) for side in zip(*rounds))
        assert math.isclose(ours[1], theirs[1], rel_tol=1e-10), (name, ours, theirs)
        print(f"{name:16}{ours[0] * 1e3:10.3f}{theirs[0] * 1e3:11.3f}{theirs[0] / ours[0]:7.1f}",
              flush=True)


def main(arguments: list[str]) -> int:
    if not arguments or not set(arguments[1:]) <= MATRICES.keys():
        print(__doc__)
        return 0 if "--help" in arguments else 2
    print(f"SciPy {scipy.__version__}; a ratio above 1 means that ndx is faster")
    with tempfile.TemporaryDirectory() as folder:
        for matrix in arguments[1:] or MATRICES:
            compare(Path(arguments[0]) / "bench_sparse", matrix, Path(folder))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
