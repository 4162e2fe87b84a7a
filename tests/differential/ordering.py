"""Cases of sorting, searching and statistics."""
from typing import Any

import numpy as np

from answers import Case, Near, rounded, wide
from samples import (Array, DTYPES, FLOATS, INTEGERS, REALS, chance, laid_out, rng, some_array,
                     some_axes, some_axis, some_shape, some_values)


def stable_order(x: Array, axis: int, descending: bool) -> Array:
    if not descending:
        return np.argsort(x, axis, stable=True)
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, stable=True), axis)


def top_k(x: Array, k: int, axis: int, largest: bool) -> list[Array]:
    order = stable_order(x, axis, largest).take(range(k), axis)
    return [np.take_along_axis(x, order, axis), order]


def exactly(a: Array, b: Array) -> tuple[Array, Array]:
    """Rule: searches compare exactly, where NumPy may round 64-bit integers to float64."""
    return wide(a), wide(b)


def order_case() -> Case:
    x = some_array(some_shape(1))
    axis = rng.randrange(-x.ndim, x.ndim)
    real = some_array(dtypes=REALS)
    haystack = laid_out(np.sort(some_array([rng.randint(0, 40)])))
    return rng.choice([
        Case("sort", [x, some_axis(x.ndim), chance(0.4)],
             lambda a, k, down: Near(np.flip(np.sort(a, k), k) if down else np.sort(a, k))),
        Case("argsort", [x, some_axis(x.ndim), chance(0.4)], stable_order),
        Case("top_k", [x, rng.randint(0, x.shape[axis]), axis, chance(0.5)], top_k),
        Case("sort_in_place", [laid_out(x), axis], lambda a, k: Near(np.sort(a, k))),
        Case("searchsorted", [haystack, x, chance(0.5)],
             lambda a, v, right: np.searchsorted(*exactly(a, v), "right" if right else "left")),
        Case("isin", [real, some_array(dtypes=[real.dtype.name, "int8", "float64"])],
             lambda a, b: np.isin(*exactly(a, b))),
        Case("unique", [real], lambda a: Near(np.sort(np.unique(a)))),
        Case("unique_counts", [real], lambda a: [Near(r) for r in np.unique_counts(a)]),
        Case("unique_all", [real], lambda a: [Near(r) for r in np.unique_all(a)]),
    ])


METHODS = ["linear", "lower", "higher", "nearest", "midpoint"]


def quantile_answer(name: str, x: Array, *q: Any, **options: Any) -> Any:
    """Rule: the result has the dtype of the mean, or of x if nothing is interpolated, whatever
    the type of q."""
    function = getattr(np, name)
    if options.get("method") in METHODS[1:4]:
        return Near(np.asarray(function(x, *q, **options)).astype(x.dtype))
    exact = function(x.astype(float), *q, **options)
    size = np.abs(np.nan_to_num(x.astype(float))).max()
    dtype = np.dtype(x.dtype if x.dtype.kind == "f" else float)
    return rounded(exact, dtype, 1, np.abs(exact) + 4 * size * 2.0**-52 / np.finfo(dtype).eps)


def statistics_case() -> Case:
    x = np.array(some_array(some_shape(1, 1), INTEGERS + FLOATS, False))
    clean = laid_out(x)
    if x.dtype.kind == "f" and chance(0.5):
        x[np.array(some_values(x.shape, "bool")) & some_values(x.shape, "bool")] = np.nan
    x = laid_out(x)
    prefix = rng.choice(["", "nan"])
    q = np.array([rng.choice([0, 1, 0.5, 0.25, rng.random()]) for _ in range(3)], float)
    q = np.array(1.5) if chance(0.02) else rng.choice([q, np.array(q[0])])
    axes = some_axes(x.ndim)
    counts = some_array([rng.randint(0, 30)], INTEGERS[:7], False)
    table = some_array([rng.randint(2, 5), rng.randint(3, 40)], DTYPES[-5:], False).copy()
    table[:, 0] += 1
    table[0] += 1

    def moments(name: str, a: Array, rowvar: bool) -> Near:
        result = getattr(np, name)(a, rowvar=rowvar)
        return rounded(result, result.dtype, 4 * max(a.shape), np.nanmax(np.abs(result)))
    return rng.choice([
        Case(prefix + "median", [x, axes, chance(0.3)], lambda a, k, keep: quantile_answer(
            prefix + "median", a, axis=k, keepdims=keep)),
        *[Case(prefix + "quantile", [x, q, axes, rng.randrange(5), chance(0.3)],
               lambda a, f, k, method, keep: quantile_answer(
                   prefix + "quantile", a, f, axis=k, method=METHODS[method], keepdims=keep))] * 2,
        Case("histogram", [some_array(x.shape, INTEGERS + ["float64"], False), rng.randint(0, 12)],
             lambda a, bins: [Near(r) for r in np.histogram(a, bins)]),
        Case("histogram_edges", [clean, np.sort(some_values([5], "float64", False))],
             lambda a, edges: list(np.histogram(a, edges))),
        Case("histogram_weights", [clean, np.arange(-3.0, 4), some_array(x.shape, ["int8"], False)],
             lambda a, edges, w: list(np.histogram(a, edges, weights=w.astype(float)))),
        Case("bincount", [counts, rng.randint(0, 12)], lambda a, n: np.bincount(a, minlength=n)),
        Case("cov", [laid_out(table), chance(0.5)], lambda *a: moments("cov", *a)),
        Case("corrcoef", [laid_out(table), True], lambda *a: moments("corrcoef", *a)),
    ])
