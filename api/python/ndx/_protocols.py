"""How NumPy, pickle and inspect see ndx's objects."""

from typing import Any, Literal

from . import _core
from ._core import DType, NDArray

_UFUNC_NAMES = {"absolute": "abs", "conjugate": "conj"}


def _restore(data: bytes, dtype: str, shape: tuple[int, ...], order: Literal["C", "F"]) -> NDArray:
    """Stored pickles call this as ndx._restore, so its name and parameters must stay."""
    return _core._from_bytes(data, dtype, shape, order)


def _to_numpy(self: NDArray, dtype: Any = None, copy: bool | None = None) -> Any:
    """For what the buffer protocol cannot give: a copy from a device, or the reason."""
    numpy = __import__("numpy")
    if copy is False and self.device != "cpu":
        raise ValueError(f"__array__: copy is False, but the array is on {self.device}")
    host: Any = self.to_host()
    return numpy.array(memoryview(host), dtype=dtype, copy=copy)


def _apply_ufunc(self: NDArray, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
    """`numpy_array @ x` and `numpy.sin(x)` stay in ndx. All else is NumPy's, on views."""
    numpy = __import__("numpy")

    def is_plain(given: Any) -> bool:
        if type(given) is numpy.ndarray or isinstance(given, numpy.generic):
            return given.dtype.char in "?bhilqBHILQefdFD"
        return type(given) in (NDArray, bool, int, float, complex)

    def in_numpy(given: Any) -> Any:
        if isinstance(given, tuple):
            return tuple(map(in_numpy, given))
        return _to_numpy(given) if isinstance(given, NDArray) else given

    name = ufunc.__name__
    own = getattr(_core, _UFUNC_NAMES.get(name, name), None)
    if (own and method == "__call__" and not options and getattr(numpy, name, None) is ufunc
            and all(map(is_plain, inputs))):
        return own(*inputs)
    if any(isinstance(out, NDArray) and out.device != "cpu"
           for out in options.get("out", inputs[:1] if method == "at" else ())):
        raise TypeError(f"{name}: NumPy cannot write an array on a device; use ndx's functions")
    return getattr(ufunc, method)(*in_numpy(inputs),
                                  **{key: in_numpy(value) for key, value in options.items()})


def _numpy_dtype(self: DType) -> Any:
    """NumPy's dtype of the same name."""
    return __import__("numpy").dtype(self.name)


def _numpy_type(self: DType) -> Any:
    """NumPy's scalar type of the same name, for which SciPy asks."""
    return _numpy_dtype(self).type


def _set_real(self: NDArray, value: Any) -> None:
    _core.real(self)[...] = value


def _set_imag(self: NDArray, value: Any) -> None:
    _core.imag(self)[...] = value


def _signature(function: Any) -> Any:
    from inspect import signature
    namespace: dict[str, Any] = {}
    exec(f"from __future__ import annotations\n{function.__nb_signature__[0][0]}: ...", namespace)
    return signature(namespace[function.__name__])


def _bound_signature(method: Any) -> Any:
    whole = _signature(method.__func__)
    return whole.replace(parameters=[*whole.parameters.values()][1:])


def install() -> None:
    _restore.__module__ = "ndx"
    function: Any = type(_core.sin)
    for owner, name, value in [
        (NDArray, "__array__", _to_numpy),
        (NDArray, "__array_ufunc__", _apply_ufunc),
        (NDArray, "real", vars(NDArray)["real"].setter(_set_real)),
        (NDArray, "imag", vars(NDArray)["imag"].setter(_set_imag)),
        (DType, "__numpy_dtype__", property(_numpy_dtype)),
        (DType, "type", property(_numpy_type)),
        (function, "__reduce__", lambda self: self.__qualname__),
        (function, "__signature__", property(_signature)),
        (type(NDArray.sum), "__signature__", property(_signature)),
        (type(_core.float64.__call__), "__signature__", property(_bound_signature)),
    ]:
        _core._extend(owner, name, value)
