"""Runs a program on several sides, which read their inputs from one file and must agree.

A side is a command, which takes the last four arguments of bench_programs and ends its output with
the same two times. Sides run in turns, in processes that end before the next begins.
"""

import argparse
import math
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .program import PROGRAMS

Command = Sequence[str | Path]


def load(path: Path | str) -> list[Any]:
    with np.load(path) as stored:
        return [stored[f"arr_{k}"] for k in range(len(stored))]


def arguments_in(path: Path | str) -> list[Any]:
    return [array if array.ndim else int(array) for array in load(path)]


def serve(call: Callable[[], Any], results: Path | str, seconds: float) -> str:
    """Does what bench_programs does, and returns the times."""
    start = time.perf_counter()
    found = call()
    first = time.perf_counter() - start
    np.savez(results, *(found if isinstance(found, tuple) else [found]))
    del found
    best = math.inf
    while seconds > 0:
        start = time.perf_counter()
        call()
        taken = time.perf_counter() - start
        best, seconds = min(best, taken), seconds - taken
    return f"{first} {best}"


def require_agreement(name: str, side: str, folder: Path) -> None:
    """With the side "NumPy"."""
    tolerance = PROGRAMS[name].tolerance
    for got, wanted in zip(load(folder / f"{side}.npz"), load(folder / "NumPy.npz"), strict=True):
        if (got.dtype, got.shape) != (wanted.dtype, wanted.shape):
            sys.exit(f"{name}: {side} gave {got.dtype}{got.shape}, "
                     f"not {wanted.dtype}{wanted.shape}")
        error = np.max(np.abs(got.astype(float) - wanted)) / np.max(np.abs(wanted))
        if not error <= tolerance:
            sys.exit(f"{name}: {side} is off by {error:.3g}, beyond {tolerance}")


@dataclass
class Times:
    """The least seconds of any turn."""
    first: float = math.inf
    best: float = math.inf


def contest(name: str, sizes: tuple[int, ...], sides: dict[str, Command], folder: Path,
            rounds: int, seconds: float) -> dict[str, Times]:
    inputs = folder / "inputs.npz"
    np.savez(inputs, *PROGRAMS[name].inputs(sizes))
    times = {side: Times() for side in sides}
    for side in [*sides] * rounds:
        output = subprocess.check_output(
            [*sides[side], name, inputs, folder / f"{side}.npz", str(seconds)], text=True)
        first, best = map(float, output.split()[-2:])
        times[side] = Times(min(times[side].first, first), min(times[side].best, best))
    for side in sides:
        require_agreement(name, side, folder)
    return times


def contest_parser(name: str, description: str | None, picked: str) -> argparse.ArgumentParser:
    """With the options that every benchmark of the programs has."""
    parser = argparse.ArgumentParser(prog=f"scripts/bench {name}", description=description)
    parser.add_argument("bin", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--only", nargs="+", default=[""], metavar="PART",
                        help=f"the {picked} whose names hold one of these")
    parser.add_argument("--rounds", type=int, default=3, help="turns of each side")
    parser.add_argument("--seconds", type=float, default=0.25, help="the length of a turn")
    return parser
