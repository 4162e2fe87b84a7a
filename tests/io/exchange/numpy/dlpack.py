"""Passes arrays both ways between NumPy's DLPack and ndx's, in one process.

usage: dlpack.py PATH/TO/libnumpy_bridge.so
"""

import ctypes
import io
import itertools
import sys
import weakref
from collections.abc import Callable
from ctypes import c_bool, c_char_p, c_size_t, c_void_p, py_object, pythonapi

import numpy as np

# In the order of ndx::DType; NumPy has no bfloat16.
DTYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", None, "f4", "f8", "c8", "c16"]
VIEWS: list[Callable[[np.ndarray], np.ndarray]] = [
    lambda a: a, lambda a: a.T, lambda a: a[:, ::-1, 1::2], lambda a: a[1, 2, 3, ...],
    lambda a: a[:0]]
# A capsule keeps the address of its name, so the names live as long as the program.
NAMES = {False: b"dltensor", True: b"dltensor_versioned"}
USED_NAMES = {False: b"used_dltensor", True: b"used_dltensor_versioned"}

bridge = ctypes.PyDLL(sys.argv[1])
bridge.give.restype = pythonapi.PyCapsule_GetPointer.restype = c_void_p
bridge.is_memory_alive.restype = bridge.is_writable.restype = c_bool
bridge.save.restype = c_size_t
pythonapi.PyCapsule_New.restype = py_object


class Held:
    """The array that the bridge holds, as NumPy asks for it."""

    def __init__(self, versioned: bool) -> None:
        self.versioned = versioned

    def __dlpack__(self, **_: object) -> object:
        tensor = c_void_p(bridge.give(self.versioned))
        return pythonapi.PyCapsule_New(tensor, c_char_p(NAMES[self.versioned]), None)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (1, 0)


def send(array: np.ndarray, versioned: bool) -> None:
    capsule = py_object(array.__dlpack__(max_version=(1, 0) if versioned else None))
    bridge.receive(c_void_p(pythonapi.PyCapsule_GetPointer(capsule, NAMES[versioned])), versioned)
    pythonapi.PyCapsule_SetName(capsule, c_char_p(USED_NAMES[versioned]))


def held_values() -> np.ndarray:
    room = ctypes.create_string_buffer(4096)
    length = bridge.save(room)
    return np.load(io.BytesIO(room.raw[:length]))


def counting(dtype: str) -> np.ndarray:
    return np.arange(24).reshape(2, 3, 4).astype(dtype)


def check_import(dtype: str, view: int, versioned: bool) -> None:
    base = counting(dtype)
    send(VIEWS[view](base), versioned)
    np.testing.assert_array_equal(held_values(), VIEWS[view](base), strict=True)
    expected = base.copy()
    VIEWS[view](expected)[...] = 1
    bridge.fill(1)
    np.testing.assert_array_equal(base, expected)
    watch = weakref.ref(base)
    del base
    assert watch() is not None
    bridge.drop()
    assert watch() is None


def check_export(dtype: str, view: int, versioned: bool) -> None:
    bridge.make(DTYPES.index(dtype), view)
    array = np.from_dlpack(Held(versioned))
    np.testing.assert_array_equal(array, VIEWS[view](counting(dtype)), strict=True)
    assert array.flags.writeable or not versioned
    bridge.fill(0)
    assert not array.any()
    bridge.drop()
    assert bridge.is_memory_alive()
    del array
    assert not bridge.is_memory_alive()


def check_read_only() -> None:
    frozen = counting("f8")
    frozen.flags.writeable = False
    for array in (frozen, np.broadcast_to(np.arange(3), (2, 3))):
        send(array, True)
        assert not bridge.is_writable()
        np.testing.assert_array_equal(held_values(), array, strict=True)
    bridge.make(DTYPES.index("f8"), 0)
    bridge.make_read_only()
    assert not np.from_dlpack(Held(True)).flags.writeable
    bridge.drop()


if __name__ == "__main__":
    for case in itertools.product(filter(None, DTYPES), range(len(VIEWS)), (True, False)):
        print(*case)
        check_import(*case)
        check_export(*case)
    check_read_only()
