"""Passes arrays on a real GPU both ways between ndx and PyTorch and CuPy, in one process.

usage: NDX_BACKEND=cuda exchange.py PATH/TO/libnumpy_bridge.so
"""

import ctypes
import sys
from ctypes import c_char_p, c_void_p, py_object, pythonapi

import cupy
import torch

NAME, USED_NAME = b"dltensor", b"used_dltensor"
SIZE = 1 << 28  # so that work which is not ordered would still be running

bridge = ctypes.PyDLL(sys.argv[1])
bridge.give.restype = pythonapi.PyCapsule_GetPointer.restype = c_void_p
pythonapi.PyCapsule_New.restype = py_object


class Held:
    def __dlpack__(self, **_):
        return pythonapi.PyCapsule_New(c_void_p(bridge.give(False)), c_char_p(NAME), None)

    def __dlpack_device__(self):
        return (2, 0)


def check(xp, array, address_of):
    array += 1
    capsule = py_object(array[::2].__dlpack__())
    bridge.receive(c_void_p(pythonapi.PyCapsule_GetPointer(capsule, NAME)), False)
    pythonapi.PyCapsule_SetName(capsule, c_char_p(USED_NAME))
    bridge.fill(0)
    back = xp.from_dlpack(Held())
    assert address_of(back) == address_of(array)
    assert not back.any() and int(array.sum()) == SIZE // 2
    bridge.drop()


check(torch, torch.zeros(SIZE, dtype=torch.int32, device="cuda"), torch.Tensor.data_ptr)
check(cupy, cupy.zeros(SIZE, cupy.int32), lambda array: array.data.ptr)
