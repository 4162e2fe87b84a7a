"""Writes seeded random calls and NumPy 2's answers, for replay_test.cpp.

Usage: cases.py SEED COUNT FILE. Answers are exact unless a comment in this folder states a rule.
"""
import sys
import warnings
from typing import Any, Sequence

import numpy as np

from answers import Case, Near, rounded
from elementwise import conversion_case, elementwise_case, ufunc_case
from everyday import calculus_case, set_case
from ordering import order_case, statistics_case
from samples import Array, DTYPES, chance, laid_out, rng
from shaping import creation_case, shape_case
from signals import filter_case, layer_case, transform_case
from totals import reduction_case, scan_case

REFUSALS = (TypeError, ValueError, IndexError, OverflowError)
FAMILIES = [ufunc_case] * 14 + [reduction_case] * 6 + [shape_case] * 5 + [creation_case] + [
    elementwise_case, conversion_case, scan_case, order_case, statistics_case] * 2 + [
    transform_case, calculus_case] * 3 + [filter_case, layer_case, set_case] * 2


def add_output(case: Case, result: Any) -> Any:
    """Turns the call into its out form, sometimes overlapping an input; returns the new answer."""
    value = np.asarray(result.value if isinstance(result, Near) else result)
    first = case.arguments[0]
    if (isinstance(first, np.ndarray) and first.shape == value.shape and first.flags.writeable
            and chance(0.5)):
        case.out = first[::-1] if first.ndim and chance(0.5) else first
    else:
        dtype = value.dtype.name if chance(0.7) else rng.choice(DTYPES)
        case.out = laid_out(np.zeros(value.shape, dtype))
    # Rule: every out form converts as a ufunc's does, and rounds to the result's dtype first.
    stored = value.astype(case.out.dtype, casting="same_kind")
    if not isinstance(result, Near):
        return stored
    if stored.dtype.kind in "iub" or stored.dtype == value.dtype:
        return Near(stored, result.bound)
    slack = rounded(value, stored.dtype, 1).bound
    return Near(stored, np.where(np.asarray(result.bound) > 0, result.bound + slack, 0))


def listed(numbers: Sequence[int]) -> str:
    return " ".join(str(n) for n in [len(numbers), *numbers])


def hexed(data: bytes) -> str:
    return "x" + data.hex()


def argument_text(x: Any, buffers: list[Array]) -> str:
    if x is None:
        return "all"
    if isinstance(x, tuple):
        return "list " + listed(x)
    if not isinstance(x, np.ndarray):
        return f"number {np.asarray(x).dtype} {hexed(np.asarray(x).tobytes())}"
    owner = x if x.base is None else x.base
    place = next((i for i, known in enumerate(buffers) if known is owner), len(buffers))
    data = "x" if place < len(buffers) else hexed(owner.tobytes("A"))
    buffers[place:place + 1] = [owner]
    offset = (x.ctypes.data - owner.ctypes.data) // x.itemsize if x.size else 0
    strides = [stride // x.itemsize for stride in x.strides]
    return f"array {x.dtype} {data} {place} {listed(x.shape)} {listed(strides)} {offset}"


def answer_text(result: Any) -> str:
    if isinstance(result, str):
        return "text " + hexed(result.encode())
    value = np.asarray(result.value if isinstance(result, Near) else result)
    bound = np.broadcast_to(result.bound, value.shape) if isinstance(result, Near) else np.zeros(0)
    return (f"value {value.dtype} {hexed(value.tobytes())} {listed(value.shape)} "
            f"{hexed(bound.astype(float).tobytes())}")


def case_text(seed: int, number: int) -> str:
    """One line: the number, the name, the arguments, any output, and the answers."""
    rng.seed(f"{seed} {number}")
    family = rng.choice(FAMILIES)
    case = family()
    try:
        result = case.answer(*case.arguments)
        has_out_form = family in (ufunc_case, elementwise_case, reduction_case, scan_case)
        if (has_out_form or "median" in case.name or "quantile" in case.name) and chance(0.3):
            result = add_output(case, result)
        answers = [answer_text(r) for r in (result if isinstance(result, list) else [result])]
    except REFUSALS:
        answers = ["refused"]
    buffers: list[Array] = []
    words = [str(number), case.name] + [argument_text(x, buffers) for x in case.arguments]
    if case.out is not None:
        words += ["out", argument_text(case.out, buffers)]
    return " ".join(words + ["gives"] + answers)


def main() -> None:
    seed, count = int(sys.argv[1]), int(sys.argv[2])
    warnings.simplefilter("ignore")
    with open(sys.argv[3], "w", encoding="ascii") as file:
        for number in range(count):
            print(case_text(seed, number), file=file)


if __name__ == "__main__":
    main()
