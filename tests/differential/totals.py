"""Cases of reductions and scans."""
import math
from typing import Any

import numpy as np

from answers import Case, Near, real_formula, rounded, wide
from samples import (Array, REALS, chance, laid_out, rng, some_array, some_axes, some_axis,
                     some_shape)


def total_answer(name: str, x: Array, **options: Any) -> Any:
    """Rule: float sums, products and moments are held to the long double answer, in units of the
    size of their terms. NumPy's own are less accurate, and overflow sooner."""
    function = getattr(np, name.replace("stddev", "std"))
    result = np.asarray(function(x, **options))
    if result.dtype.kind not in "fc":
        return result
    exact = function(wide(x), **options)
    if "prod" in name:
        return rounded(exact, result.dtype, 2 + (x.size if x.real.dtype == "float64" else 0))
    if "var" in name or "std" in name:
        size = np.abs(wide(x[np.isfinite(x)])).max(initial=0)
        noise = size * 2.0**-52 / np.finfo(result.dtype).eps
        return rounded(exact, result.dtype, 8, exact + noise ** (2 if "var" in name else 1))
    ulps = 1 + x.size / 2 if "cum" in name and x.real.dtype == "float64" else 4
    return rounded(exact, result.dtype, ulps, function(np.abs(wide(x)), **options))


def with_gaps(x: Array) -> Array:
    """Tame values with a few NaN or infinities, whose totals do not depend on their order."""
    values = np.array(x)
    for _ in range(rng.choice([0, 0, 1, 3]) if x.size and x.dtype.kind == "f" else 0):
        values.flat[rng.randrange(x.size)] = rng.choice([math.nan, math.nan, math.inf, -math.inf])
    return laid_out(values)


def tame_array(name: str, least_rank: int = 0) -> Array:
    shape = some_shape(least_rank)
    while "prod" in name and math.prod(shape) > 60:
        shape = some_shape(least_rank)
    x = some_array(shape, special=False)
    return some_array(shape, [x.dtype.name]) if x.dtype.kind in "iu" else with_gaps(x)


def reduction_case() -> Case:
    name = rng.choice("sum prod mean var stddev min max argmin argmax".split())
    name = rng.choice([name, name, "nan" + name, rng.choice(["all_of", "any_of", "count_nonzero"])])
    is_total = name.removeprefix("nan") in ("sum", "prod", "mean", "var", "stddev")
    x = tame_array(name) if is_total else some_array()
    axes = some_axes(x.ndim)
    if "arg" in name:
        # Rule: nanargmin and nanargmax never point at a NaN, as NumPy's can beside an infinity.
        x = laid_out(np.where(np.isinf(x), 1, x)) if "nan" in name and x.dtype.kind in "fc" else x
        axes = axes and axes[:1]
    extra = {"ddof": rng.randint(0, 1)} if "var" in name or "std" in name else {}

    def answer(a: Array, axis: Any, keepdims: bool, *_: int) -> Any:
        axis = axis[0] if axis and "arg" in name else axis
        if is_total:
            return total_answer(name, a, axis=axis, keepdims=keepdims, **extra)
        function = getattr(np, name.removesuffix("_of"))
        near = Near(np.asarray(function(a, axis=axis, keepdims=keepdims)))
        # Rule: which complex NaN an extreme returns is not specified.
        near.bound = np.where(np.isnan(near.value) & (near.value.dtype.kind == "c"), np.inf, 0)
        return near
    return Case(name, [x, axes, chance(0.3), *extra.values()], answer)


def log_softmax(x: Array, axis: int) -> Any:
    shifted = x - x.max(axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def scan_case() -> Case:
    name = rng.choice(["cumsum", "cumprod", "nancumsum", "nancumprod"])
    x = tame_array(name, 1)
    axis = some_axis(x.ndim)
    logits = some_array([max(size, 1) for size in x.shape], REALS, False)
    spread = 1 + 2 * np.abs(wide(logits)).max()
    return rng.choice([
        *[Case(name, [x, axis], lambda a, k: total_answer(name, a, axis=k))] * 4,
        Case("diff", [some_array(x.shape), rng.randint(1, 3), axis], np.diff),
        Case("softmax", [logits, axis], lambda a, k: real_formula(
            a, lambda w: np.exp(log_softmax(w, k)), lambda y: y * spread)),
        Case("log_softmax", [logits, axis], lambda a, k: real_formula(
            a, lambda w: log_softmax(w, k), lambda y: spread)),
        Case("logsumexp", [logits, (axis,), False], lambda a, k, _: real_formula(
            a, lambda w: np.log(np.exp(w).sum(k)), lambda y: spread)),
    ])
