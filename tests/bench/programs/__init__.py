"""Whole programs in NumPy. Each has a twin of the same name in the C++ file beside its own."""

from . import algebra, grids, learning, sequences, simulations  # noqa: F401
from .program import PROGRAMS, Program  # noqa: F401
