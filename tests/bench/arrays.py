"""Times ndx against NumPy, PyTorch, numexpr, Eigen and xtensor; see docs/benchmarks.md."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

import numpy as np

import python_peers
import report
from cases import CASES, TINY, Case, Shape
from report import Row, Timing

PROGRAMS = {"ndx": "bench_arrays", "Eigen": "peer_eigen", "xtensor": "peer_xtensor",
            "plain": "peer_plain"}
PEERS = ["NumPy", "PyTorch", "numexpr", "Eigen", "xtensor"]
VARIANTS = {"float32": ("large", "float32"), "float64": ("large", "float64"),
            "odd": ("odd", "float32"), "cached": ("cached", "float32")}


class Arena:
    """Runs each contender in a process of its own, on the same inputs."""

    def __init__(self, programs: Path, folder: Path, rounds: int) -> None:
        self.programs, self.folder, self.rounds = programs, folder, rounds
        values = np.random.default_rng(1).uniform(-1, 1, 4096 * 4096 + 3003)
        for dtype in ("float32", "float64"):
            values.astype(dtype).tofile(folder / dtype)

    def line(self, contender: str, name: str, dtype: str, shape: Shape) -> str:
        pool = self.folder / dtype
        if contender in PROGRAMS:
            command = [self.programs / PROGRAMS[contender], pool, name, dtype, *map(str, shape)]
            return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        answer = self.folder / "answer"
        if os.fork() == 0:  # a child has the libraries loaded, but cold memory and no threads
            try:
                answer.write_text(python_peers.report(contender, pool, name, dtype, shape))
                os._exit(0)
            finally:
                traceback.print_exc()
                os._exit(1)
        if os.wait()[1] != 0:
            sys.exit(f"{contender} failed on {name}")
        return answer.read_text()

    def time(self, contenders: dict[str, str], dtype: str, shape: Shape) -> dict[str, Timing]:
        """Later rounds leave out the peers that are far behind the best one."""
        timings: dict[str, Timing] = {}
        for _ in range(self.rounds):
            for contender, name in contenders.items():
                if numbers := list(map(float, self.line(contender, name, dtype, shape).split())):
                    timing = Timing(numbers[0], numbers[1], numbers[2], np.array(numbers[3:]))
                    timings[contender] = timing.best_with(timings.get(contender, timing))
            lead = min((timings[peer].best for peer in PEERS if peer in timings), default=0)
            contenders = {who: name for who, name in contenders.items()
                          if who in timings
                          and (who not in PEERS or timings[who].best < 1.5 * lead)}
        return timings


def agree(name: str, dtype: str, ours: np.ndarray, theirs: np.ndarray) -> bool:
    if ours.shape != theirs.shape:
        return False
    if name == "normal":  # other generators: five standard errors of 2000 samples
        return all(abs(x.mean()) < 0.11 and abs(x.std() - 1) < 0.08 for x in (ours, theirs))
    # Some peers add up millions of terms one by one, in the arrays' own precision.
    terms = 20_000 if re.match("sum|var", name) else 100
    return bool(abs(ours - theirs).max() <= terms * np.finfo(dtype).eps * abs(theirs).max())


def measure(arena: Arena, case: Case, variant: str, peers: list[str]) -> Row:
    size, dtype = VARIANTS[variant]
    contenders = dict.fromkeys(["ndx", *peers], case.name)
    if case.plain and variant == "float32":
        contenders["plain"] = case.plain
    timings = arena.time(contenders, dtype, getattr(case.shapes, size))
    ours, plain = timings.pop("ndx"), timings.pop("plain", None)
    for peer, timing in timings.items():
        if not agree(case.name, dtype, ours.samples, timing.samples):
            sys.exit(f"{case.title}, {variant}: ndx and {peer} disagree")
    row = Row(case.title, variant, ours, timings, plain and plain.best * case.traffic / ours.best)
    if variant == "float32":
        row.tenth = arena.time({"ndx": case.name}, dtype, case.shapes.tenth)["ndx"]
    return row


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench arrays", description=__doc__)
    parser.add_argument("programs", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--only", default="", help="run the cases whose title matches this pattern")
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    parser.add_argument("--rounds", type=int, default=4, help="times that each contender is run")
    parser.add_argument("--chart", type=Path, help="draw the ratios into this SVG file")
    options = parser.parse_args()
    # The only other threads are the libraries' idle ones.
    warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)

    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as folder:
        arena = Arena(options.programs, Path(folder), options.rounds)
        report.print_heading(PEERS)
        for case in CASES:
            for variant in options.variants if re.search(options.only, case.title) else []:
                rows.append(measure(arena, case, variant, options.peers))
                report.print_row(rows[-1], PEERS)
        for title, name, peer in TINY:
            if re.search(options.only, title):
                tiny = arena.time({"ndx": name, peer: name}, "float32", (4, 4))
                if not agree(name, "float32", tiny["ndx"].samples, tiny[peer].samples):
                    sys.exit(f"{title}: ndx and {peer} disagree")
                print(f"{title}: ndx {tiny['ndx'].best * 1e9:.0f} ns, "
                      f"{peer} {tiny[peer].best * 1e9:.0f} ns")
    report.print_summary(rows)
    if options.chart:
        options.chart.write_text(report.chart(rows))


if __name__ == "__main__":
    main()
