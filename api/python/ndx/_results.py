"""The named tuples that functions return."""

from typing import NamedTuple

from ._core import DType, NDArray


class FloatInfo(NamedTuple):
    """The limits of a floating dtype."""
    dtype: DType
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float

    @property
    def tiny(self) -> float:
        """NumPy's name for smallest_normal."""
        return self.smallest_normal


class IntegerInfo(NamedTuple):
    """The limits of an integer dtype."""
    dtype: DType
    bits: int
    max: int
    min: int


class MemoryStats(NamedTuple):
    """What the allocator has taken from the system, in the whole process."""
    held_bytes: int
    peak_held_bytes: int
    cached_bytes: int
    cache_limit: int
    system_allocations: int


class TopK(NamedTuple):
    """The best values first, and where they are."""
    values: NDArray
    indices: NDArray


class UniqueCountsResult(NamedTuple):
    """The distinct values, and how often each occurs."""
    values: NDArray
    counts: NDArray


class UniqueInverseResult(NamedTuple):
    """The distinct values, and for each element the index of its own."""
    values: NDArray
    inverse_indices: NDArray


class UniqueAllResult(NamedTuple):
    """Both of those, and where each value first occurs."""
    values: NDArray
    indices: NDArray
    inverse_indices: NDArray
    counts: NDArray


class CsvTable(NamedTuple):
    """A matrix, and the names of its columns if it has a header."""
    values: NDArray
    names: list[str]


class SlogdetResult(NamedTuple):
    """The determinant is sign * exp(logabsdet)."""
    sign: NDArray
    logabsdet: NDArray


class LUResult(NamedTuple):
    """The matrix is P @ L @ U."""
    P: NDArray
    L: NDArray
    U: NDArray


class QRResult(NamedTuple):
    """The matrix is Q @ R."""
    Q: NDArray
    R: NDArray


class SVDResult(NamedTuple):
    """The matrix is U * S @ Vh, if U and Vh are thin."""
    U: NDArray
    S: NDArray
    Vh: NDArray


class EigResult(NamedTuple):
    """The eigenvectors are columns."""
    eigenvalues: NDArray
    eigenvectors: NDArray


class LstsqResult(NamedTuple):
    """As NumPy's. There are residuals only for a tall matrix of full rank."""
    x: NDArray
    residuals: NDArray
    rank: int
    singular_values: NDArray
