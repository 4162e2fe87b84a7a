"""Cases of element-wise functions and conversions."""
import math
from typing import Any

import numpy as np

from answers import Case, Near, real_formula, rounded, wide
from samples import (Array, DTYPES, FLOATS, INTEGERS, REALS, chance, laid_out, partner_shape, rng,
                     some_array, some_number, some_shape, some_values)

EXACT = """add subtract multiply divide floor_divide remainder fmod maximum minimum fmax fmin
    copysign nextafter equal not_equal less less_equal greater greater_equal logical_and logical_or
    logical_xor bitwise_and bitwise_or bitwise_xor left_shift right_shift negative positive abs
    sign square reciprocal floor ceil trunc conj logical_not invert isnan isinf isfinite signbit
    sqrt""".split()
ROUNDED = """power hypot logaddexp arctan2 cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan
    arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh""".split()
COMPARISONS = "equal not_equal less less_equal greater greater_equal".split()
ROUNDED_IF_COMPLEX = "multiply divide abs sign square reciprocal sqrt".split()


def ufunc_answer(name: str, *operands: Any) -> Any:
    function = getattr(np, name)
    result = np.asarray(function(*operands))
    is_complex = any(np.iscomplexobj(x) for x in operands)
    # Rule: a number that float16 cannot hold keeps its value, where NumPy makes it infinite.
    is_widened = result.dtype == np.float16 and name != "nextafter" and any(
        isinstance(x, int) and x > 65504 for x in operands)
    if is_widened:
        result = np.asarray(function(*(np.asarray(x, np.float64) for x in operands)), np.float16)
    if result.dtype.kind in "fc" and (name in ROUNDED or is_complex and name in ROUNDED_IF_COMPLEX):
        # Rule: these are measured against NumPy's long double, not against its own rounding.
        read = np.result_type(result, 1j) if is_complex else result.dtype
        inputs = [wide(np.asarray(x).astype(np.float64 if is_widened else read)) for x in operands]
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
    if name in COMPARISONS and sorted(np.asarray(x).dtype.kind for x in operands) in (
            ["f", "i"], ["f", "u"]):
        # Rule: integers and floats compare exactly, where NumPy rounds the integers first.
        return np.asarray(function(*map(wide, operands)))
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


def close(a: Array, b: Array) -> Any:
    """Rule: the tolerance is worked out in the common dtype, and at least in float32. NumPy's has
    the dtype of b, and in float16 the default atol is 0."""
    dtype = np.result_type(a, b, np.float32)
    return np.isclose(a.astype(dtype), b.astype(dtype))


def elementwise_case() -> Case:
    x = some_array()
    real = some_array(x.shape, REALS)
    number = some_array(x.shape, INTEGERS + FLOATS)
    other = some_array(partner_shape(x.shape)) if chance(0.7) else rng.choice([1, 2.5, 1j, True])
    floats = some_array(x.shape, FLOATS)
    nudged = laid_out(np.asarray(floats * (1 + 1e-6 * some_values(x.shape, "float32"))))
    limits = [some_array(partner_shape(x.shape), REALS) if chance(0.5) else rng.choice([1, 2.5])
              for _ in range(2)]
    return rng.choice([
        Case("where", [some_array(partner_shape(x.shape)), x, other], np.where),
        Case("clip", [real, *limits], lambda *a: Near(np.asarray(np.clip(*a)))),
        Case("clip_below", [number, limits[0]], lambda a, b: Near(np.asarray(np.clip(a, b, None)))),
        Case("clip_above", [number, limits[1]], lambda a, b: Near(np.asarray(np.clip(a, None, b)))),
        Case("isclose", [floats, some_array(x.shape, FLOATS)], close),
        Case("isclose", [floats, nudged], close),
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


def converted(x: Array, dtype: Any) -> Array:
    """Rule: floats saturate into integers and NaN gives 0, where NumPy leaves both undefined."""
    if x.dtype.kind not in "fc" or np.dtype(dtype).kind not in "iu":
        return x.astype(dtype)
    info = np.iinfo(dtype)
    return np.asarray(np.clip(np.nan_to_num(wide(x.real), nan=0), info.min, info.max)).astype(dtype)


def conversion_case() -> Case:
    x = some_array()
    target = laid_out(some_values(x.shape, rng.choice(DTYPES)))
    return rng.choice([
        Case("astype", [x, target], lambda a, b: converted(a, b.dtype)),
        Case("assign", [target, some_array(partner_shape(x.shape))],
             lambda a, b: np.broadcast_to(converted(b, a.dtype), a.shape)),
        Case("to_string", [x if x.ndim else x.reshape(1)], str),
    ])
