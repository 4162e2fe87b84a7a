"""What the array API standard lets a program ask about dtypes and devices."""

from typing import Any

from . import _core
from ._core import DType, NDArray
from .typing import DTypeLike

Kind = DType | str | tuple[DType | str, ...]

_LETTERS = {"bool": "b", "signed integer": "i", "unsigned integer": "u", "integral": "iu",
            "real floating": "f", "complex floating": "c", "numeric": "iufc"}
_STANDARD_DTYPES = ("bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 "
                    "complex64 complex128").split()


def isdtype(dtype: DTypeLike, kind: Kind) -> bool:
    """Whether it is that dtype, of that kind, such as "real floating", or one of a tuple."""
    dtype = _core.dtype(dtype)
    if isinstance(kind, tuple):
        return any([isdtype(dtype, each) for each in kind])
    if not isinstance(kind, str):
        return dtype is _core.dtype(kind)
    if kind not in _LETTERS:
        raise ValueError(f"isdtype: there is no kind {kind!r}; give a dtype or one of "
                         + ", ".join(map(repr, _LETTERS)))
    return dtype.kind in _LETTERS[kind]


def result_type(*arrays_and_dtypes: NDArray | DTypeLike | complex) -> DType:
    """The dtype to which arrays, dtypes and Python numbers promote together."""
    dtypes: list[Any] = []
    numbers: list[Any] = []
    for given in arrays_and_dtypes:
        if type(given) in (bool, int, float, complex):
            numbers.append(given)
        else:
            dtypes.append(given if isinstance(given, type) else getattr(given, "dtype", given))
    return _core._result_type(dtypes, numbers)


class Info:
    """Every device has the same dtypes, but `device` must name one."""

    def capabilities(self) -> dict[str, bool | int]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> str:
        """Where new arrays go, which depends on the current backend."""
        return _core.empty(0).device

    def devices(self) -> tuple[str, ...]:
        """The host, and the devices that have been loaded."""
        return tuple(_core.device_names())

    def default_dtypes(self, *, device: str | None = None) -> dict[str, DType]:
        _core.empty(0, device=device)
        return {"real floating": _core.float64, "complex floating": _core.complex128,
                "integral": _core.int64, "indexing": _core.int64}

    def dtypes(self, *, device: str | None = None, kind: Kind | None = None) -> dict[str, DType]:
        """Those of the standard, and so neither float16 nor bfloat16."""
        _core.empty(0, device=device)
        return {name: _core.dtype(name) for name in _STANDARD_DTYPES
                if kind is None or isdtype(name, kind)}


def __array_namespace_info__() -> Info:
    """The standard's inspection functions."""
    return Info()
