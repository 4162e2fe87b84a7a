"""NumPy's forms with any number of arguments or several kinds of result, and its shorthands."""

from functools import reduce
from typing import Any, Literal, overload

from . import _core
from ._core import NDArray
from .typing import ArrayLike, DTypeLike, Sizes

__all__ = ["append", "ascontiguousarray", "atleast_1d", "atleast_2d", "average", "broadcast_arrays",
           "broadcast_shapes", "einsum", "fliplr", "flipud", "gradient", "identity", "ix_",
           "meshgrid", "nanpercentile", "ndim", "percentile", "shape", "size", "unique", "where"]

_Method = Literal["linear", "lower", "higher", "nearest", "midpoint"]


def broadcast_arrays(*arrays: ArrayLike) -> tuple[NDArray, ...]:
    """Read-only views of the arrays, all of the shape to which they broadcast."""
    return _core._broadcast_arrays(arrays)


def broadcast_shapes(*shapes: Sizes) -> tuple[int, ...]:
    """The shape to which they all broadcast."""
    return reduce(_core._broadcast_shapes, shapes, ())


def meshgrid(*arrays: ArrayLike, indexing: Literal["xy", "ij"] = "xy") -> tuple[NDArray, ...]:
    """For each vector, its value at every point of the grid that the vectors span."""
    return _core._meshgrid(arrays, indexing)


def ix_(*vectors: ArrayLike) -> tuple[NDArray, ...]:
    """Index arrays that select every combination of the vectors' indices."""
    return _core._ix(vectors)


def einsum(subscripts: str, *operands: ArrayLike, optimize: Any = True) -> NDArray:
    """Einstein summation, such as "ij,jk->ik". It finds a good order whatever `optimize` says."""
    return _core._einsum(subscripts, operands)


@overload
def where(condition: ArrayLike, /) -> tuple[NDArray, ...]: ...
@overload
def where(condition: ArrayLike, x1: ArrayLike, x2: ArrayLike, /) -> NDArray: ...


def where(condition: ArrayLike, x1: Any = None, x2: Any = None, /) -> Any:
    """x1 where the condition holds, and x2 elsewhere. With the condition alone, nonzero."""
    if x1 is None and x2 is None:
        return _core.nonzero(condition)
    return _core._where(condition, x1, x2)


def unique(x: ArrayLike, return_index: bool = False, return_inverse: bool = False,
           return_counts: bool = False) -> Any:
    """The distinct values, ascending, with at most one NaN; and then what else is asked for."""
    wanted = (return_index, return_inverse, return_counts)
    if not any(wanted):
        return _core._unique(x)
    values, *extras = _core.unique_all(x)
    nans = int(_core.count_nonzero(_core.isnan(values))) if values.dtype.kind in "fc" else 0
    if nans > 1:
        kept = values.size - nans + 1
        indices, inverse, counts = extras
        counts[kept - 1] = nans
        values = values[:kept]
        extras = [indices[:kept], _core.minimum(inverse, kept - 1), counts[:kept]]
    return values, *(extra for extra, is_wanted in zip(extras, wanted) if is_wanted)


def percentile(x: ArrayLike, q: ArrayLike, axis: Sizes | None = None, *,
               method: _Method = "linear", keepdims: bool = False) -> NDArray:
    """The quantile, for q from 0 to 100."""
    return _core.quantile(x, _core.divide(q, 100), axis, method, keepdims)


def nanpercentile(x: ArrayLike, q: ArrayLike, axis: Sizes | None = None, *,
                  method: _Method = "linear", keepdims: bool = False) -> NDArray:
    """The percentile, skipping NaN."""
    return _core.nanquantile(x, _core.divide(q, 100), axis, method, keepdims)


def average(x: ArrayLike, axis: Sizes | None = None, weights: ArrayLike | None = None, *,
            keepdims: bool = False) -> NDArray:
    """The weighted mean, as NumPy's. C++'s average of a list is `average(arrays, 0)`."""
    if weights is None:
        return _core.mean(x, axis, keepdims=keepdims)
    x, w = _core.asarray(x), _core.asarray(weights)
    if w.shape != x.shape:
        if axis is None:
            raise TypeError(f"average: the weights have shape {w.shape} and x {x.shape}; "
                            "give the axis that they lie along")
        w = _core.broadcast_to(_core.align(w, x, axis), x.shape)
    if x.dtype.kind in "biu":
        x = x.astype(_core.float64)
    total = _core.sum(w, axis, keepdims=keepdims)
    if not _core.all(total):
        raise ZeroDivisionError("average: the weights sum to 0; give others")
    return _core.sum(x * w, axis, keepdims=keepdims) / total


def gradient(y: ArrayLike, *spacings: ArrayLike, axis: Sizes | None = None,
             edge_order: int = 1) -> Any:
    """The derivative along an axis, or a tuple of those along several, by central differences.

    A spacing is a number or the samples' positions. There is one for all axes, or one for each.
    """
    y = _core.asarray(y)
    axes = range(y.ndim) if axis is None else _core.ravel(axis).tolist()  # type: ignore[arg-type]
    steps = [*map(_core.asarray, spacings or [1])]
    if len(steps) not in (1, len(axes)):
        raise TypeError(f"gradient: {len(steps)} spacings for {len(axes)} axes; give one for each")
    found = tuple(_core._gradient(y, x if x.ndim else None, 1 if x.ndim else x, each, edge_order)
                  for each, x in zip(axes, steps * len(axes)))
    return found[0] if len(found) == 1 else found


def append(x: ArrayLike, values: ArrayLike, axis: int | None = None) -> NDArray:
    """The two joined along an axis, or with None their elements."""
    return _core.concat([x, values], axis)


def ascontiguousarray(x: ArrayLike, dtype: DTypeLike | None = None) -> NDArray:
    """The array, or a copy if it is not contiguous in C order."""
    x = atleast_1d(_core.asarray(x, dtype))
    return x if x.is_contiguous() else x.copy()


def flipud(x: ArrayLike) -> NDArray:
    """The view with the rows in reverse order."""
    return _core.flip(x, 0)


def fliplr(x: ArrayLike) -> NDArray:
    """The view with the columns in reverse order."""
    return _core.flip(x, 1)


def identity(n: int, dtype: DTypeLike | None = None) -> NDArray:
    """The identity matrix."""
    return _core.eye(n, dtype=dtype)


def atleast_1d(x: ArrayLike) -> NDArray:
    """The array, or a view of it as a vector if it has no axes."""
    x = _core.asarray(x)
    return x if x.ndim >= 1 else x[None]


def atleast_2d(x: ArrayLike) -> NDArray:
    """The array, or a view of it as one row if it has fewer than two axes."""
    x = atleast_1d(x)
    return x if x.ndim >= 2 else x[None]


def shape(x: ArrayLike) -> tuple[int, ...]:
    """The size of each axis."""
    return _core.asarray(x).shape


def ndim(x: ArrayLike) -> int:
    """The number of axes."""
    return _core.asarray(x).ndim


def size(x: ArrayLike, axis: int | None = None) -> int:
    """The number of elements, or the size of an axis."""
    return _core.asarray(x).size if axis is None else shape(x)[axis]
