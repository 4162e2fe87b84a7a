"""Times whole programs, each written line for line in NumPy and in eager ndx.

Both sides read their inputs from one file, and their results must agree. They run in turns, in
processes that end before the next begins. A ratio is NumPy's best time over ndx's.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from programs import PROGRAMS


def load(path: Path | str) -> list[Any]:
    with np.load(path) as stored:
        return [stored[f"arr_{k}"] for k in range(len(stored))]


def run_in_numpy(name: str, inputs: str, results: str, seconds: str) -> float:
    """Does what bench_programs does."""
    function = PROGRAMS[name].function
    arguments = [array if array.ndim else int(array) for array in load(inputs)]
    found = function(np, *arguments)
    np.savez(results, *(found if isinstance(found, tuple) else [found]))
    del found
    best, left = math.inf, float(seconds)
    while left > 0:
        start = time.perf_counter()
        function(np, *arguments)
        taken = time.perf_counter() - start
        best, left = min(best, taken), left - taken
    return best


def require_agreement(name: str, folder: Path) -> None:
    for got, wanted in zip(load(folder / "ndx.npz"), load(folder / "numpy.npz"), strict=True):
        if (got.dtype, got.shape) != (wanted.dtype, wanted.shape):
            sys.exit(f"{name}: ndx gave {got.dtype}{got.shape}, not {wanted.dtype}{wanted.shape}")
        error = np.max(np.abs(got.astype(float) - wanted)) / np.max(np.abs(wanted))
        if not error <= PROGRAMS[name].tolerance:
            sys.exit(f"{name}: ndx is off by {error:.3g}, beyond {PROGRAMS[name].tolerance}")


def check(names: list[str], runner: Path, folder: Path, device: list[str] | None) -> None:
    # Whatever the person who runs the tests has configured must not reach them.
    settings = ("NDX_BACKEND", "NDX_CONFIG", "NDX_BACKEND_PATH", "NDX_PLUGINS")
    environment = {key: value for key, value in os.environ.items() if key not in settings}
    environment["XDG_CONFIG_HOME"] = str(folder)
    if device:
        environment["NDX_BACKEND_PATH"], environment["NDX_BACKEND"] = device
    inputs = f"{folder}/inputs.npz"
    for name in names:
        np.savez(inputs, *PROGRAMS[name].inputs(PROGRAMS[name].small))
        run_in_numpy(name, inputs, f"{folder}/numpy.npz", "0")
        place = subprocess.check_output([runner, name, inputs, folder / "ndx.npz", "0"],
                                        env=environment, text=True).split()[0]
        if place != (device[1] if device else "cpu"):
            sys.exit(f"{name}: the result was made on {place}")
        require_agreement(name, folder)
    print(f"{len(names)} programs agree with NumPy")


def measure(name: str, runner: Path, folder: Path, rounds: int, seconds: float) -> dict[str, Any]:
    inputs = folder / "inputs.npz"
    np.savez(inputs, *PROGRAMS[name].inputs(PROGRAMS[name].large))
    commands = {"ndx": [runner], "numpy": [sys.executable, "-B", __file__, "--peer"]}
    best = dict.fromkeys(commands, math.inf)
    for side in [*commands] * rounds:
        output = subprocess.check_output(
            [*commands[side], name, inputs, folder / f"{side}.npz", str(seconds)], text=True)
        best[side] = min(best[side], float(output.split()[-1]))
    require_agreement(name, folder)
    return {"name": name, **best, "ratio": best["numpy"] / best["ndx"]}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench programs", description=__doc__)
    parser.add_argument("bin", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--only", nargs="+", default=[""], metavar="PART",
                        help="the programs whose names hold one of these")
    parser.add_argument("--rounds", type=int, default=3, help="turns of each side")
    parser.add_argument("--seconds", type=float, default=0.25, help="the length of a turn")
    parser.add_argument("--json", type=Path, help="where to write the times, in seconds")
    parser.add_argument("--check", action="store_true", help="only compare, at small sizes")
    parser.add_argument("--device", nargs=2, metavar=("FOLDER", "NAME"),
                        help="the backend on which to check")
    options = parser.parse_args()
    names = [name for name in PROGRAMS if any(part in name for part in options.only)]
    if not names:
        parser.error(f"--only matches none of {', '.join(PROGRAMS)}")
    if options.rounds < 1 or options.seconds <= 0:
        parser.error("--rounds and --seconds must be positive")
    runner = options.bin / "bench_programs"
    with tempfile.TemporaryDirectory() as folder:
        if options.check:
            return check(names, runner, Path(folder), options.device)
        print(f"{'program':24}{'ndx, ms':>10}{'NumPy, ms':>11}{'ratio':>8}")
        rows = []
        for name in names:
            row = measure(name, runner, Path(folder), options.rounds, options.seconds)
            rows.append(row)
            print(f"{name:24}{row['ndx'] * 1e3:10.2f}{row['numpy'] * 1e3:11.2f}{row['ratio']:8.2f}",
                  flush=True)
    ratios = [row["ratio"] for row in rows]
    mean = statistics.geometric_mean(ratios)
    print(f"{'geometric mean':45}{mean:8.2f}\n{'lowest':45}{min(ratios):8.2f}")
    if options.json:
        report = {"numpy": np.__version__, "geometric_mean": mean, "programs": rows}
        options.json.write_text(json.dumps(report, indent=1) + "\n")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--peer"]:
        print(run_in_numpy(*sys.argv[2:]))
    else:
        main()
