"""Cases of transforms, filters and layers. What NumPy lacks is written out by its definition."""
import math
from typing import Any, Optional, Sequence

import numpy as np

from answers import Case, Near, rounded, wide
from samples import (Array, DTYPES, INTEGERS, REALS, chance, laid_out, rng, some_array, some_axis,
                     some_shape, some_values)

NORMS = ["backward", "ortho", "forward"]
LENGTHS = [*range(1, 40), 49, 64, 97, 100, 121, 128, 210, 243, 256, 257, 625, 1009, 1024, 1386]
INEXACT = ["float32", "float64", "complex64", "complex128"]


def transformed(name: str, x: Array, *arguments: Any) -> Near:
    """Rule: the error of a transform is relative to its root mean square and its peak, and halves
    are transformed in single precision."""
    function = getattr(np.fft, name)
    exact = function(wide(x), *arguments)
    is_single = x.dtype.name in ("float16", "float32", "complex64")
    dtype = np.dtype(f"{exact.dtype.kind}{(4 if is_single else 8) * (1 + np.iscomplexobj(exact))}")
    sizes = np.abs(exact)
    return rounded(exact, dtype, 12, sizes + np.sqrt(np.mean(sizes**2)) + sizes.max() / 12)


def transform_case() -> Case:
    name = rng.choice(["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"])
    dtypes = REALS if name in ("rfft", "ihfft") and chance(0.95) else DTYPES + INEXACT * 2
    shape = [min(size, 17) for size in some_shape(1, 1)]
    axis = rng.randrange(-len(shape), len(shape))
    if name in ("hfft", "ihfft") or chance(0.5):
        shape[axis] = rng.choice(LENGTHS if math.prod(shape) < 100 else LENGTHS[:40])
        length = rng.choice([None] * 20 + [max(1, shape[axis] + rng.randint(-3, 3))] * 10 + [0])
        return Case(name, [some_array(shape, dtypes, False), length,
                           some_axis(len(shape)) if chance(0.1) else axis, rng.randrange(3)],
                    lambda x, n, k, norm: transformed(name, x, n, k, NORMS[norm]))
    name += rng.choice("2n")
    shape = [size + 1 for size in shape]
    axes = tuple(rng.sample(range(len(shape)), rng.randint(1, len(shape)))) if chance(0.6) else None
    sizes = tuple(rng.randint(1, 12) for _ in axes) if axes and chance(0.4) else None
    return Case(name, [some_array(shape, dtypes, False), sizes, axes, rng.randrange(3)],
                lambda x, s, k, norm: transformed(
                    name, x, s, (-2, -1) if k is None and "2" in name else k, NORMS[norm]))


def full_convolution(a: Array, b: Array) -> Array:
    result = np.zeros([i + j - 1 for i, j in zip(a.shape, b.shape)], a.dtype)
    small, large = sorted([a, b], key=np.size)
    for place in np.ndindex(small.shape):
        result[tuple(slice(i, i + n) for i, n in zip(place, large.shape))] += small[place] * large
    return result


def convolved(a: Array, b: Array, mode: int) -> Any:
    """Rule: the error is relative to the largest sum of magnitudes, as a transform's is."""
    dtype = np.result_type(a, b)
    if mode == 2 and len({i > j for i, j in zip(a.shape, b.shape) if i != j}) > 1:
        raise ValueError("neither lies within the other")
    sizes = [[i + j - 1, i, abs(i - j) + 1][mode] for i, j in zip(a.shape, b.shape)]
    part = tuple(slice((i + j - 1 - n) // 2, (i + j - 1 - n) // 2 + n)
                 for i, j, n in zip(a.shape, b.shape, sizes))
    a, b = a.astype(dtype), b.astype(dtype)
    if dtype.kind in "biu":
        return full_convolution(a, b)[part]
    terms = full_convolution(*(np.abs(np.nan_to_num(wide(x), posinf=0, neginf=0)) for x in (a, b)))
    return rounded(full_convolution(wide(a), wide(b))[part], dtype, 8, terms.max())


def filter_case() -> Case:
    rank = rng.choice([1, 1, 2, 2, 3, 4])
    most = [0, 900, 40, 9, 4][rank] if chance(0.3) else 5
    dtype = rng.choice(DTYPES + INEXACT)
    a, b = (some_values([rng.randint(1, most) for _ in range(rank)], own, own in INTEGERS)
            for own in [dtype, dtype if chance(0.8) else rng.choice(DTYPES[:-2])])
    if a.dtype.kind == "f" and b.dtype.kind != "c" and chance(0.3):
        a.flat[rng.randrange(a.size)] = rng.choice([math.nan, math.inf])
    arguments = [laid_out(a), laid_out(b), rng.randrange(3)]
    points, beta = rng.randint(0, 40), rng.uniform(0, 14)
    name = rng.choice(["hanning", "hamming", "blackman", "bartlett"])
    return rng.choice([
        *[Case("convolve", arguments, convolved)] * 4,
        *[Case("correlate", arguments, lambda x, y, mode: convolved(
            x, np.flip(y.conj() if np.iscomplexobj(y) else y), mode))] * 3,
        *[Case(name, [points], lambda n: Near(getattr(np, name)(n), 1e-15))] * 2,
        Case("kaiser", [points, beta], lambda n, shape: Near(np.kaiser(n, shape), 1e-14)),
    ])


def windows(x: Array, taps: Sequence[int], stride: Sequence[int], padding: Sequence[int],
            dilation: Sequence[int], fill: float) -> Array:
    """(batch, channels, positions..., taps...)"""
    padded = np.pad(x, [(0, 0)] * 2 + [(p, p) for p in padding], constant_values=fill)
    spans = [(n - 1) * d + 1 for n, d in zip(taps, dilation)]
    view = np.lib.stride_tricks.sliding_window_view(padded, spans, range(2, x.ndim))  # type: ignore
    return view[(..., *(slice(None, None, step) for step in [*stride, *dilation]))]


def responses(x: Array, w: Array, stride: Sequence[int], padding: Sequence[int],
              dilation: Sequence[int], groups: int, bias: Optional[Array]) -> Near:
    def of(images: Array, filters: Array) -> Array:
        places, taps = "pqr"[:w.ndim - 2], "tuv"[:w.ndim - 2]
        pairs = zip(np.split(windows(images, w.shape[2:], stride, padding, dilation, 0), groups, 1),
                    np.split(filters, groups))
        return np.concat([np.einsum(f"bc{places}{taps},fc{taps}->bf{places}", *pair)
                          for pair in pairs], 1)
    added = wide(bias).reshape(-1, *[1] * (w.ndim - 2))
    return rounded(of(wide(x), wide(w)) + added, x.dtype, 8,
                   of(np.abs(wide(x)), np.abs(wide(w))) + np.abs(added))


def normalised(x: Array) -> Near:
    exact = (wide(x) - wide(x).mean(-1, keepdims=True)) / np.sqrt(
        wide(x).var(-1, keepdims=True) + 1e-5)
    return rounded(exact, x.dtype, 8, np.abs(exact) + np.abs(wide(x)).max(-1, keepdims=True)
                   / np.sqrt(wide(x).var(-1, keepdims=True) + 1e-5))


def layer_case() -> Case:
    rank, groups, dtype = rng.randint(1, 3), rng.choice([1, 1, 2, 3]), [rng.choice(INEXACT[:2])]

    def each(least: int, most: int) -> tuple[int, ...]:
        return tuple(rng.randint(least, most) for _ in range(rank))
    channels, filters, taps = rng.randint(1, 5), groups * rng.randint(1, 9), each(1, 3)
    x = some_array([rng.randint(1, 3), groups * channels, *each(3, [40, 12, 5][rank - 1])], dtype,
                   False)
    pooling = [x, taps, each(1, 3), tuple(rng.randint(0, n // 2) for n in taps)]
    last = tuple(range(-rank, 0))
    return rng.choice([
        *[Case("conv", [x, some_array([filters, channels, *taps], dtype, False), each(1, 2),
                        each(0, 2), each(1, 2), groups, some_array([filters], dtype, False)],
               responses)] * 4,
        Case("max_pool", pooling, lambda *a: Near(windows(*a, [1] * rank, -math.inf).max(last))),
        Case("avg_pool", pooling, lambda a, *more: rounded(
            windows(wide(a), *more, [1] * rank, 0).mean(last), a.dtype, 8, np.abs(a).max())),
        Case("gelu", [x], lambda a: rounded(
            a * np.vectorize(math.erfc)(-a.astype(float) / math.sqrt(2)) / 2, a.dtype, 4, abs(a))),
        Case("layer_norm", [x], normalised),
    ])
