"""Discrete Fourier transforms of any length."""

from ._core._fft import *  # noqa: F401, F403
