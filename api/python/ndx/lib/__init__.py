"""Where NumPy has sliding_window_view."""

from . import stride_tricks as stride_tricks  # noqa: F401
