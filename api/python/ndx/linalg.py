"""Linear algebra on the current backend. Axes before the last two are a batch."""

from typing import Literal, overload

from . import _core
from ._core import LinAlgError as LinAlgError  # noqa: F401
from ._core import NDArray
from ._core._linalg import *  # noqa: F401, F403
from ._core._linalg import _lstsq, _qr, _svd, svdvals
from ._results import LstsqResult, QRResult, SVDResult
from .typing import ArrayLike


@overload
def qr(x: ArrayLike, mode: Literal["reduced", "complete"] = ...) -> QRResult: ...
@overload
def qr(x: ArrayLike, mode: Literal["r"]) -> NDArray: ...


def qr(x: ArrayLike, mode: Literal["reduced", "complete", "r"] = "reduced") -> QRResult | NDArray:
    """The QR decomposition: thin, with a square Q, or R alone."""
    found = _qr(x, mode)
    return found.R if mode == "r" else found


@overload
def svd(x: ArrayLike, full_matrices: bool = ..., compute_uv: Literal[True] = ...) -> SVDResult: ...
@overload
def svd(x: ArrayLike, full_matrices: bool = ..., *, compute_uv: Literal[False]) -> NDArray: ...


def svd(x: ArrayLike, full_matrices: bool = True, compute_uv: bool = True) -> SVDResult | NDArray:
    """The singular value decomposition. U and Vh are square by default, unlike in C++."""
    return _svd(x, full_matrices) if compute_uv else svdvals(x)


def lstsq(a: ArrayLike, b: ArrayLike, rcond: float | None = None) -> LstsqResult:
    """The x of least norm that minimises norm(a @ x - b), for any shape and rank of a."""
    a, b = _core.asarray(a), _core.asarray(b)
    x, rank, singular_values = _lstsq(a, b, rcond)
    residuals = _core.empty(0, singular_values.dtype)
    if rank == a.shape[-1] < a.shape[-2]:
        errors = a @ x[..., None] - b[:, None] if b.ndim == 1 else a @ x - b
        residuals = _core.sum(abs(errors) ** 2, -2)
    return LstsqResult(x, residuals, rank, singular_values)
