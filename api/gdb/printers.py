"""Shows ndx's arrays and shapes in gdb. It only reads memory, so it serves for core files too."""

import struct
from typing import Any

import gdb  # type: ignore
import gdb.printing  # type: ignore

# In the order of ndx::DType, with the codes of the module struct.
DTYPES = [("bool", "?"), ("int8", "b"), ("int16", "h"), ("int32", "i"), ("int64", "q"),
          ("uint8", "B"), ("uint16", "H"), ("uint32", "I"), ("uint64", "Q"), ("float16", "e"),
          ("bfloat16", "H"), ("float32", "f"), ("float64", "d"), ("complex64", "ff"),
          ("complex128", "dd")]
# In ndx::detail::Buffer, which a program's debug information lacks.
START, PENDING_WRITERS = 8, 60
MOST_ELEMENTS, EDGE = 200, 3


def read(address: int, code: str) -> tuple[Any, ...]:
    return struct.unpack(code, gdb.selected_inferior().read_memory(address, struct.calcsize(code)))


def sizes_of(shape: Any) -> tuple[int, ...]:
    rank = int(shape["size_"])
    if rank > 32:
        raise gdb.error("it has not been constructed")
    values = shape["storage_"]["heap" if rank > 6 else "local"]
    return tuple(int(values[axis]) for axis in range(rank))


class ShapePrinter:
    def __init__(self, value: Any) -> None:
        self._value = value

    def to_string(self) -> str:
        try:
            return str(sizes_of(self._value))
        except gdb.error as error:
            return f"<{error}>"


class ArrayPrinter:
    def __init__(self, value: Any) -> None:
        self._value = value

    def to_string(self) -> str:
        try:
            name, code = DTYPES[int(self._value["dtype_"])]
            shape = sizes_of(self._value["shape_"])
            return f"{name} {shape} {self._elements(name, code, shape)}"
        except (gdb.error, IndexError, OverflowError) as error:
            return f"<{error}>"

    def _elements(self, name: str, code: str, shape: tuple[int, ...]) -> str:
        if 0 in shape:
            return "[]"
        buffer = int(self._value["buffer_"])
        start, = read(buffer + START, "Q")
        if start == 0 or read(buffer + PENDING_WRITERS, "H")[0] > 0:
            return "<on a device, or not computed yet>"
        steps = [stride * struct.calcsize(code) for stride in sizes_of(self._value["strides_"])]
        is_abridged, shown = int(self._value["size_"]) > MOST_ELEMENTS, 0

        def text(address: int, axis: int) -> str:
            nonlocal shown
            if axis == len(shape):
                shown += 1
                return number(name, read(address, code))
            size = shape[axis]
            places = (range(size) if size <= 2 * EDGE or not is_abridged
                      else [*range(EDGE), -1, *range(size - EDGE, size)])
            return "[" + ", ".join("..." if i < 0 or shown > MOST_ELEMENTS
                                   else text(address + i * steps[axis], axis + 1)
                                   for i in places) + "]"

        return text(start + int(self._value["offset_"]), 0)


def number(dtype: str, parts: tuple[Any, ...]) -> str:
    if dtype == "bfloat16":
        parts = struct.unpack("f", struct.pack("I", parts[0] << 16))
    if isinstance(parts[0], int):
        return str(parts[0]).lower()
    digits = 15 if dtype in ("float64", "complex128") else 7 if dtype[-2:] != "16" else 4
    return f"{complex(*parts) if len(parts) == 2 else parts[0]:.{digits}g}"


printers = gdb.printing.RegexpCollectionPrettyPrinter("ndx")
printers.add_printer("NDArray", "^ndx::NDArray$", ArrayPrinter)
printers.add_printer("Shape", "^ndx::Shape$", ShapePrinter)
gdb.printing.register_pretty_printer(gdb.current_objfile(), printers, replace=True)
