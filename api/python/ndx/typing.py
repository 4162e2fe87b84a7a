"""What ndx's functions take, for annotations."""

from collections.abc import Sequence
from os import PathLike
from types import EllipsisType
from typing import Any, Protocol, SupportsComplex, SupportsFloat, SupportsIndex, Union

from ._core import DType, NDArray


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


class SupportsArray(Protocol):
    def __array__(self) -> Any: ...


class SupportsBuffer(Protocol):
    def __buffer__(self, flags: int, /) -> memoryview: ...


class HasName(Protocol):
    @property
    def name(self) -> str: ...


Shareable = Union[NDArray, SupportsDLPack, SupportsBuffer]
"""What ndx can write in place."""
ArrayLike = Union[Shareable, SupportsArray, complex, Sequence["ArrayLike"]]
"""What asarray takes."""
Number = Union[complex, SupportsFloat, SupportsComplex]
DTypeLike = Union[DType, str, type, HasName]
Sizes = Union[SupportsIndex, Sequence[SupportsIndex]]
"""A shape or a list of axes."""
Path = Union[str, bytes, PathLike[str], PathLike[bytes]]
Subscript = Union[SupportsIndex, slice, EllipsisType, None, ArrayLike]
Key = Union[Subscript, tuple[Subscript, ...]]
