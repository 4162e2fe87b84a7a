"""Writes seeded random calls and NumPy 2's answers, for replay_test.cpp.

Usage: cases.py SEED COUNT FILE. Answers are exact unless a function here states a rule.
"""
import math
import random
import sys
import warnings
from dataclasses import dataclass
from typing import Any, Callable, Optional, Sequence

import numpy as np

Array = np.ndarray[Any, Any]
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float16", "float32", "float64"]
REALS = ["bool"] + INTEGERS + FLOATS
DTYPES = REALS + ["complex64", "complex128"]
REFUSALS = (TypeError, ValueError, IndexError, OverflowError)
rng = random.Random()


@dataclass
class Near:
    """An answer from which each element may lie `bound` away. A zero may have either sign."""
    value: Array
    bound: Any = 0.0


@dataclass
class Case:
    """A call, the function that answers it, and the output of its out form."""
    name: str
    arguments: list[Any]
    answer: Callable[..., Any]
    out: Optional[Array] = None


def chance(p: float) -> bool:
    return rng.random() < p


def some_shape(least_rank: int = 0, least_size: int = 0) -> list[int]:
    shape = [max(least_size, rng.choice([0] + [1, 2, 3, 4, 5] * 4))
             for _ in range(rng.randint(least_rank, 3))]
    if shape and chance(0.15):
        shape[rng.randrange(len(shape))] = rng.choice([17, 33, 70] + [300] * (len(shape) < 3))
    return shape


def some_float(dtype: Any, special: bool) -> float:
    if special and chance(0.3):
        info = np.finfo(dtype)
        edges = [0.0, 1.0, 0.5, 2.5, math.inf, math.nan, info.max, info.smallest_subnormal, 300.0]
        return float(rng.choice(edges)) * rng.choice([1, -1])
    return rng.choice([rng.uniform(-1, 1), rng.gauss(0, 20), float(rng.randint(-4, 4))])


def some_values(shape: Sequence[int], dtype: str, special: bool = True) -> Array:
    special = special and chance(0.6)
    count = math.prod(shape)
    values: list[Any]
    if dtype == "bool":
        values = [chance(0.5) for _ in range(count)]
    elif dtype in INTEGERS:
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        values = [rng.choice([low, high, rng.randint(low, high), 64]) if special and chance(0.3)
                  else rng.randint(max(low, -3), 9) for _ in range(count)]
    elif dtype in FLOATS:
        values = [some_float(dtype, special) for _ in range(count)]
    else:
        values = [complex(some_float(dtype, special), some_float(dtype, special))
                  for _ in range(count)]
    return np.array(values, dtype).reshape(shape)


def laid_out(values: Array) -> Array:
    """The same values, permuted, stepped, reversed and offset in a buffer of their own."""
    plain = chance(0.3)
    order = list(range(values.ndim)) if plain else rng.sample(range(values.ndim), values.ndim)
    steps = [1 if plain else rng.choice([1, 1, 1, -1, 2, -2]) for _ in order]
    margins = [0 if plain else rng.choice([0, 0, 1]) for _ in order]
    sizes = [values.shape[axis] * abs(s) + m for axis, s, m in zip(order, steps, margins)]
    view = np.ones(math.prod(sizes), values.dtype).reshape(sizes)
    view = view[(*(slice(m, None) for m in margins), ...)]
    view = view[(*(slice(None, None, s) for s in steps), ...)].transpose(np.argsort(order).tolist())
    view[...] = values
    return view


def some_array(shape: Optional[Sequence[int]] = None, dtypes: Sequence[str] = DTYPES,
               special: bool = True) -> Array:
    shape = some_shape() if shape is None else shape
    if all(shape) and chance(0.08):
        small = [rng.choice([1, size]) for size in shape]
        return np.broadcast_to(laid_out(some_values(small, rng.choice(dtypes), special)), shape)
    return laid_out(some_values(shape, rng.choice(dtypes), special))


def partner_shape(shape: Sequence[int]) -> list[int]:
    """Nearly always one that broadcasts to `shape`."""
    tail = shape[rng.choice([0, 0, rng.randint(0, len(shape))]):]
    return [size + 2 if chance(0.01) else 1 if chance(0.15) else size for size in tail]


def some_number() -> Any:
    return rng.choice([True, 0, 1, 2, 3, -1, -7, 200, 70000, 2**40, 0.5, -2.5, 0.1, 2.0,
                       math.inf, math.nan, 1.5 - 2j])


def some_axis(rank: int) -> int:
    return rng.choice([rank, -rank - 1]) if rank == 0 or chance(0.03) else rng.randrange(
        -rank, rank)


def some_axes(rank: int) -> Optional[tuple[int, ...]]:
    if rank == 0 or chance(0.25):
        return None
    if chance(0.05):
        return some_axis(rank), some_axis(rank)
    return tuple(a - rank * chance(0.3) for a in rng.sample(range(rank), rng.randint(1, rank)))


def some_indices(shape: Sequence[int], size: int) -> Array:
    reach = size + chance(0.05)
    values = [rng.randrange(-reach, reach) if reach else 0 for _ in range(math.prod(shape))]
    return laid_out(np.array(values, rng.choice(["int16", "int32", "int64"])).reshape(shape))


def wide(x: Any) -> Array:
    return np.asarray(x).astype(np.clongdouble if np.iscomplexobj(x) else np.longdouble)


def rounded(exact: Any, dtype: Any, ulps: float, scale: Any = None) -> Near:
    """Rule: within some units in the last place, of the answer or of the terms that make it."""
    value = np.asarray(exact).astype(dtype)
    info = np.finfo(dtype)
    size = np.abs(wide(exact)) if scale is None else scale
    return Near(value, np.nan_to_num(ulps * (size * info.eps + info.smallest_subnormal),
                                     nan=0, posinf=0))


def converted(x: Array, dtype: Any) -> Array:
    """Rule: floats saturate into integers and NaN gives 0, where NumPy leaves both undefined."""
    if x.dtype.kind not in "fc" or np.dtype(dtype).kind not in "iu":
        return x.astype(dtype)
    info = np.iinfo(dtype)
    return np.asarray(np.clip(np.nan_to_num(wide(x.real), nan=0), info.min, info.max)).astype(dtype)


EXACT = """add subtract multiply divide floor_divide remainder fmod maximum minimum fmax fmin
    copysign nextafter equal not_equal less less_equal greater greater_equal logical_and logical_or
    logical_xor bitwise_and bitwise_or bitwise_xor left_shift right_shift negative positive abs
    sign square reciprocal floor ceil trunc conj logical_not invert isnan isinf isfinite signbit
    sqrt""".split()
ROUNDED = """power hypot logaddexp arctan2 cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan
    arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh""".split()
ROUNDED_IF_COMPLEX = "multiply divide abs sign square reciprocal sqrt".split()


def ufunc_answer(name: str, *operands: Any) -> Any:
    function = getattr(np, name)
    result = np.asarray(function(*operands))
    is_complex = any(np.iscomplexobj(x) for x in operands)
    if result.dtype.kind in "fc" and (name in ROUNDED or is_complex and name in ROUNDED_IF_COMPLEX):
        # Rule: these are measured against NumPy's long double, not against its own rounding.
        read = np.result_type(result, 1j) if is_complex else result.dtype
        inputs = [wide(np.asarray(x).astype(read)) for x in operands]
        exact = function(*inputs)
        scale = np.abs(exact)
        if name == "logaddexp" or is_complex and name in ("log1p", "expm1"):
            scale = np.maximum(scale, 1)
        if is_complex and name in ("power", "exp2"):
            base = inputs[0] if name == "power" else 2
            scale = scale * (1 + np.nan_to_num(np.abs(inputs[-1] * np.log(base))))
        near = rounded(exact, result.dtype, 6 if is_complex else 2.5, scale)
        if is_complex:
            # Rule: which parts of a complex overflow or pole are inf or NaN is not specified.
            near.bound = np.where(np.isfinite(near.value), near.bound, np.inf)
        return near
    if name == "reciprocal" and result.dtype.kind in "iu":
        return np.where(operands[0] == 0, 0, result)  # Rule: an integer divided by 0 gives 0.
    return Near(result) if name in ("maximum", "minimum", "fmax", "fmin") else result


def ufunc_case() -> Case:
    name = rng.choice(EXACT + ROUNDED)
    shape = some_shape()
    operands: list[Any] = [some_array(shape)]
    if getattr(np, name).nin == 2:
        dtypes = [operands[0].dtype.name] if chance(0.4) else DTYPES
        operands.append(some_number() if chance(0.25) else some_array(partner_shape(shape), dtypes))
        rng.shuffle(operands)
    if name in ROUNDED + ROUNDED_IF_COMPLEX and any(np.iscomplexobj(x) for x in operands):
        operands = [some_array(x.shape, [x.dtype.name], False) if isinstance(x, np.ndarray)
                    else x if isinstance(x, complex) else 2 for x in operands]
    return Case(name, operands, lambda *x: ufunc_answer(name, *x))


def real_formula(x: Array, formula: Callable[[Array], Any], scale: Any = None) -> Near:
    """For the functions that NumPy lacks, which take its dtypes of cbrt."""
    exact = formula(wide(x))
    return rounded(exact, np.cbrt(x).dtype, 4, scale and scale(exact))


def elementwise_case() -> Case:
    x = some_array()
    real = some_array(x.shape, REALS)
    number = some_array(x.shape, INTEGERS + FLOATS)
    other = some_array(partner_shape(x.shape)) if chance(0.7) else rng.choice([1, 2.5, 1j, True])
    floats = some_array(x.shape, FLOATS)
    limits = [some_array(partner_shape(x.shape), REALS) if chance(0.5) else rng.choice([1, 2.5])
              for _ in range(2)]
    return rng.choice([
        Case("where", [some_array(partner_shape(x.shape)), x, other], np.where),
        Case("clip", [real, *limits], lambda *a: Near(np.asarray(np.clip(*a)))),
        Case("isclose", [floats, some_array(x.shape, FLOATS)], np.isclose),
        Case("round", [some_array(x.shape, INTEGERS + FLOATS[1:], False), rng.randint(-1, 2)],
             lambda a, decimals: np.round(a, decimals)),
        Case("angle", [some_array(x.shape, DTYPES[-5:])],
             lambda a: rounded(np.angle(wide(a)), np.angle(a).dtype, 2.5)),
        Case("relu", [number], lambda a: Near(np.asarray(np.maximum(a, 0)))),
        Case("sigmoid", [real], lambda a: real_formula(a, lambda w: 1 / (1 + np.exp(-w)))),
        *(Case(name, [real], lambda a, f=getattr(math, name): real_formula(
            a, lambda w: np.vectorize(f, otypes=[float])(w))) for name in ("erf", "erfc")),
        *(Case(name, [x], getattr(np, name))
          for name in ("real", "imag", "nan_to_num", "isposinf", "isneginf")),
    ])


def conversion_case() -> Case:
    x = some_array()
    target = laid_out(some_values(x.shape, rng.choice(DTYPES)))
    return rng.choice([
        Case("astype", [x, target], lambda a, b: converted(a, b.dtype)),
        Case("assign", [target, some_array(partner_shape(x.shape))],
             lambda a, b: np.broadcast_to(converted(b, a.dtype), a.shape)),
        Case("to_string", [x if x.ndim else x.reshape(1)], str),
    ])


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


def stable_order(x: Array, axis: int, descending: bool) -> Array:
    if not descending:
        return np.argsort(x, axis, stable=True)
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, stable=True), axis)


def top_k(x: Array, k: int, axis: int, largest: bool) -> list[Array]:
    order = stable_order(x, axis, largest).take(range(k), axis)
    return [np.take_along_axis(x, order, axis), order]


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
        Case("searchsorted", [haystack, x, chance(0.5)],
             lambda a, v, right: np.searchsorted(a, v, "right" if right else "left")),
        Case("isin", [real, some_array(dtypes=[real.dtype.name, "int8", "float64"])], np.isin),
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
        Case("bincount", [counts, rng.randint(0, 12)], lambda a, n: np.bincount(a, minlength=n)),
        Case("cov", [laid_out(table), chance(0.5)], lambda *a: moments("cov", *a)),
        Case("corrcoef", [laid_out(table), True], lambda *a: moments("corrcoef", *a)),
    ])


def assigned(x: Array, key: Any, values: Array) -> Array:
    result = x.copy()
    result[key] = values
    return result


def shape_case() -> Case:
    x = some_array(some_shape(1))
    rank = x.ndim
    axis, second, axes = some_axis(rank), some_axis(rank), some_axes(rank)
    good = rng.randrange(rank)
    small = tuple(rng.randint(0, 3) for _ in range(rng.randint(1, 3)))
    k = rng.randint(-3, 3)
    twins = [x, some_array(x.shape if chance(0.9) else None)]
    mask = some_array(x.shape[:rng.randint(1, rank)], ["bool"])
    solid = some_array(some_shape(1, 1))
    pads = ["constant", "edge", "reflect", "symmetric", "wrap"]
    ends = (rng.randint(-6, 6), rng.randint(-6, 6), rng.choice([-3, -1, 0, 1, 1, 2]))
    return rng.choice([
        Case("reshape", [x, tuple(rng.sample([*x.shape[1:], -1], rank)), chance(0.5)],
             lambda a, shape, f: a.reshape(shape, order="F" if f else "C")),
        Case("permute", [x, tuple(rng.sample(range(rank), rank))], np.transpose),
        Case("range", [x, ends], lambda a, r: a[..., slice(*r)]),
        Case("squeeze", [x], np.squeeze),
        Case("expand_dims", [x, axes or (0,)], np.expand_dims),
        Case("swapaxes", [x, axis, second], np.swapaxes),
        Case("moveaxis", [x, axis, second], np.moveaxis),
        Case("flip", [x, axes], np.flip),
        Case("rot90", [x, k], np.rot90),
        Case("diagonal", [x, k, axis, second], np.diagonal),
        Case("diag", [x, k], np.diag),
        Case("tril", [x, k], np.tril),
        Case("triu", [x, k], np.triu),
        Case("broadcast_to", [some_array(partner_shape(x.shape)), x.shape], np.broadcast_to),
        Case("sliding_window_view", [x, (rng.randint(1, 3),), (axis,)],
             np.lib.stride_tricks.sliding_window_view),
        Case("repeat", [x, abs(k), axis], np.repeat),
        Case("tile", [x, small], np.tile),
        Case("roll", [x, (k * 3,), (axis,)], np.roll),
        Case("pad", [solid, abs(k), rng.randint(0, 7), rng.randrange(5)],
             lambda a, before, after, mode: np.pad(a, (before, after), pads[mode])),
        Case("concat", [*twins, axis], lambda a, b, n: np.concat([a, b], axis=n)),
        Case("stack", [*twins, axis], lambda a, b, n: np.stack([a, b], axis=n)),
        Case("hstack", twins, lambda *a: np.hstack(a)),
        Case("vstack", twins, lambda *a: np.vstack(a)),
        Case("split", [x, rng.randint(1, 3), good], np.split),
        Case("array_split", [x, rng.randint(1, 3), good], np.array_split),
        Case("meshgrid", [some_array([3]), some_array([abs(k)])], lambda *a: list(np.meshgrid(*a))),
        Case("take", [solid, some_indices(small, solid.shape[-1]), -1], np.take),
        Case("take_along_axis", [solid, some_indices([*solid.shape[:-1], 2], solid.shape[-1]), -1],
             np.take_along_axis),
        Case("nonzero", [x], lambda a: list(np.nonzero(a))),
        Case("argwhere", [x], np.argwhere),
        Case("select", [x, mask], lambda a, key: a[key]),
        Case("select", [solid, some_indices(small, solid.shape[0])], lambda a, key: a[key]),
        Case("select_ends", [x, some_indices([2], x.shape[0]), some_indices([3, 1], x.shape[-1])],
             lambda a, i, j: a[i, ..., j]) if x.size else Case("squeeze", [x], np.squeeze),
        Case("put", [laid_out(x), mask, some_array([], [x.dtype.name])], assigned),
    ])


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
    family = rng.choice([ufunc_case] * 7 + [reduction_case] * 3 + [shape_case] * 2 + [
        elementwise_case, conversion_case, scan_case, order_case, statistics_case])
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
