"""The entries of NumPy, PyTorch and numexpr in arrays.py. They measure as contender.hpp does."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numexpr
import numpy as np
import torch

Cases = dict[str, Callable[[], Any]]


def numpy_cases(a: Any, b: Any, c: Any, turned: Any, rows: Any) -> Cases:
    def softmax() -> Any:
        terms = np.exp(a - a.max(axis=1, keepdims=True))
        terms /= terms.sum(axis=1, keepdims=True)
        return terms

    row = b[0]
    generator = np.random.default_rng(1)
    return {
        "add": lambda: a + b,
        "add_into": lambda: np.add(a, b, out=c),
        "add_transposed": lambda: a + turned.T,
        "fused": lambda: a * b + c * 2,
        "add_row": lambda: a + row,
        "exp": lambda: np.exp(a),
        "tanh": lambda: np.tanh(a),
        "softmax": softmax,
        "sum": a.sum,
        "sum_axis0": lambda: a.sum(axis=0),
        "sum_axis1": lambda: a.sum(axis=1),
        "var_axis0": lambda: a.var(axis=0),
        "argmax_axis0": lambda: a.argmax(axis=0),
        "argmax_axis1": lambda: a.argmax(axis=1),
        "transpose": lambda: a.T.copy(),
        "channels_last": lambda: a.transpose(0, 2, 3, 1).copy(),
        "concat": lambda: np.concatenate([a, b], axis=1),
        "take": lambda: a[rows],
        "to_float16": lambda: a.astype(np.float16),
        "sort": lambda: np.sort(a),
        "normal": lambda: generator.standard_normal(a.shape, dtype=a.dtype),
        "matmul": lambda: a @ b,
    }


def torch_cases(*arrays: Any) -> Cases:
    a, b, c, turned, rows = map(torch.from_numpy, arrays)
    row = b[0]
    return {
        "add": lambda: a + b,
        "add_into": lambda: torch.add(a, b, out=c),
        "add_transposed": lambda: a + turned.T,
        "fused": lambda: a * b + c * 2,
        "add_row": lambda: a + row,
        "exp": a.exp,
        "tanh": a.tanh,
        "softmax": lambda: a.softmax(1),
        "sum": a.sum,
        "sum_axis0": lambda: a.sum(0),
        "sum_axis1": lambda: a.sum(1),
        "var_axis0": lambda: a.var(0, correction=0),
        "argmax_axis0": lambda: a.argmax(0),
        "argmax_axis1": lambda: a.argmax(1),
        "transpose": lambda: a.T.contiguous(),
        "channels_last": lambda: a.permute(0, 2, 3, 1).contiguous(),
        "concat": lambda: torch.cat([a, b], 1),
        "take": lambda: a.index_select(0, rows),
        "to_float16": a.half,
        "sort": lambda: a.sort().values,
        "normal": lambda: torch.randn(a.shape, dtype=a.dtype),
        "matmul": lambda: a @ b,
    }


def numexpr_cases(a: Any, b: Any, c: Any, turned: Any, _: Any) -> Cases:
    names = {"a": a, "b": b, "c": c, "t": turned.T, "row": b[0]}
    formulas = {"add": "a + b", "add_transposed": "a + t", "fused": "a * b + c * 2",
                "add_row": "a + row", "exp": "exp(a)", "tanh": "tanh(a)"}
    cases: Cases = {name: lambda formula=formula: numexpr.evaluate(formula, names)
                    for name, formula in formulas.items()}
    return cases | {"add_into": lambda: numexpr.evaluate("a + b", names, out=c)}


LIBRARIES = {"NumPy": numpy_cases, "PyTorch": torch_cases, "numexpr": numexpr_cases}


def status_bytes(field: str) -> int:
    words = Path("/proc/self/status").read_text().split()
    return int(words[words.index(field) + 1]) * 1024


def seconds_per_call(compute: Callable[[], Any], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        compute()
    return (time.perf_counter() - start) / calls


def report(library: str, pool: Path, name: str, dtype: str, shape: tuple[int, ...]) -> str:
    """The line that a contender prints; empty if the library cannot do the case."""
    count = math.prod(shape)
    a, b, c = (np.fromfile(pool, dtype, count, offset=nth * 1001 * np.dtype(dtype).itemsize)
               .reshape(shape) for nth in range(3))
    rows = (np.arange(shape[0]) * 1543 + 7) % shape[0]
    compute = LIBRARIES[library](a, b, c, b.reshape(shape[::-1]), rows).get(name)
    if compute is None:
        return ""
    Path("/proc/self/clear_refs").write_text("5")
    resident = status_bytes("VmRSS:")
    first = seconds_per_call(compute, 1)
    times: list[float] = []
    calls, spent = 1, 0.0
    while spent < 0.15 or len(times) < 2:
        times.append(seconds_per_call(compute, calls))
        spent += times[-1] * calls
        calls *= 2 if times[-1] * calls < 2e-4 else 1
    peak = status_bytes("VmHWM:") - resident
    values = np.asarray(compute()).ravel()
    samples = values[::values.size // 2000 | 1].tolist()
    return " ".join(map(str, [first, min(times), peak, *samples]))
