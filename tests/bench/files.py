"""Times load_npy against np.load, load_csv against np.loadtxt, and load_table against pandas.

usage: scripts/bench files

Every load has a new process, so that neither side reuses memory, and finds its file in the page
cache. The two sides take turns, and the best time of each is reported.
"""

import io
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

ROUNDS = 3
TABLE_BYTES = 200_000_000


class Load(NamedTuple):
    seconds: float
    peak_growth: float
    result_bytes: float
    total: float


def peak_resident_bytes() -> int:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024


def load_with_numpy(path: str) -> None:
    """Prints what bench_files does."""
    before = peak_resident_bytes()
    start = time.perf_counter()
    values = np.load(path) if path.endswith(".npy") else np.loadtxt(path, delimiter=",")
    seconds = time.perf_counter() - start
    print(seconds, peak_resident_bytes() - before, values.nbytes, values.sum())


def load_with_pandas(path: str) -> None:
    """The same. It is told which columns are dates, and to keep text as codes."""
    names = pd.read_csv(path, nrows=0).columns
    before = peak_resident_bytes()
    start = time.perf_counter()
    frame = pd.read_csv(path, dtype={name: "category" for name in names if "text" in name},
                        parse_dates=[name for name in names if "date" in name])
    seconds, growth = time.perf_counter() - start, peak_resident_bytes() - before
    columns = [column.cat.reorder_categories(sorted(column.cat.categories)).cat.codes
               .astype("int64") if "text" in name else
               column.astype("datetime64[s]").astype("int64") if "date" in name else column
               for name, column in frame.items()]
    print(seconds, growth, sum(column.nbytes for column in columns),
          sum(column.astype(float).sum() for column in columns))


def mixed_tables(random: np.random.Generator) -> Iterator[tuple[str, pd.DataFrame]]:
    rows = 1_000_000
    numbers = {"id": np.arange(rows), "count": random.integers(1000, size=rows),
               "price": random.lognormal(3, 1, rows).round(2),
               "share": np.where(random.random(rows) < 0.1, np.nan, random.random(rows))}
    words = np.array([f"label {k}" for k in range(50_000)])
    yield "columns of numbers", pd.DataFrame(numbers)
    yield "with text and booleans", pd.DataFrame(numbers | {
        "text": random.choice(["north", "south", "east, far", "west"], rows),
        "more text": random.choice(words, rows), "flag": random.random(rows) < 0.5})
    yield "with dates", pd.DataFrame(numbers | {
        "date": random.integers(2**31, size=rows).astype("datetime64[s]")})


def cases(folder: Path) -> Iterator[tuple[str, Path]]:
    random = np.random.default_rng(1)
    np.save(folder / "array.npy", random.random(100_000_000))
    yield ".npy, 800 MB", folder / "array.npy"
    for label, spelling, values in (
        ("table, %.18e", "%.18e", random.normal(size=(20_000, 10))),
        ("table, %.6f", "%.6f", random.normal(size=(20_000, 10)) * 100),
        ("table, integers to 255", "%d", random.integers(256, size=(20_000, 64))),
    ):
        rows = io.BytesIO()
        np.savetxt(rows, values, fmt=spelling, delimiter=",")
        (folder / "table.csv").write_bytes(rows.getvalue() * math.ceil(TABLE_BYTES / rows.tell()))
        yield label, folder / "table.csv"
    for label, frame in mixed_tables(random):
        frame.to_csv(folder / "mixed.csv", index=False)
        yield label, folder / "mixed.csv"


def measure(command: list[str]) -> Load:
    return Load(*map(float, subprocess.check_output(command).split()))


def main(program: str) -> None:
    print(f"NumPy {np.__version__}, pandas {pd.__version__}; "
          "peak is the growth of resident memory over the result's size")
    print(f"{'':24}{'ndx':>9}{'peer':>9}{'ratio':>7}{'ndx peak':>10}{'peer peak':>12}")
    with tempfile.TemporaryDirectory() as folder:
        for label, path in cases(Path(folder)):
            os.sync()
            commands = ([program, str(path)], [sys.executable, __file__, "--peer", str(path)])
            rounds = [[measure(command) for command in commands] for _ in range(ROUNDS)]
            ours, theirs = (min(loads) for loads in zip(*rounds))
            assert ours.result_bytes == theirs.result_bytes
            assert math.isclose(ours.total, theirs.total, rel_tol=1e-9), (ours, theirs)
            print(
                f"{label:24}{ours.seconds:8.3f}s{theirs.seconds:8.3f}s"
                f"{theirs.seconds / ours.seconds:7.1f}"
                f"{ours.peak_growth / ours.result_bytes:10.2f}"
                f"{theirs.peak_growth / theirs.result_bytes:12.2f}",
                flush=True,
            )


if __name__ == "__main__":
    if len(sys.argv) == 3 and sys.argv[1] == "--peer":
        (load_with_pandas if Path(sys.argv[2]).stem == "mixed" else load_with_numpy)(sys.argv[2])
    elif len(sys.argv) == 2:
        main(str(Path(sys.argv[1]) / "bench_files"))
    elif sys.argv[2:] == ["--help"]:
        print(__doc__)
    else:
        sys.exit(__doc__)
