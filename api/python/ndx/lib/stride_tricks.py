"""It lacks as_strided, whose strides count bytes in NumPy and elements in ndx."""

from .._core import sliding_window_view as sliding_window_view  # noqa: F401
