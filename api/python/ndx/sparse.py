"""Sparse arrays, and Matrix Market files."""

from ._core._sparse import *  # noqa: F401, F403
