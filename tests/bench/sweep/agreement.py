"""Whether two contenders computed the same thing."""

from dataclasses import dataclass

import numpy as np

HALVES = ("float16", "bfloat16")
# Relative to an element plus the mean magnitude. Some peers add up long runs one term at a time.
TOLERANCES = {"bfloat16": 3e-2, "float16": 4e-3, "float32": 2e-4, "complex64": 2e-4}


@dataclass
class Result:
    shape: tuple[int, ...]
    sample: np.ndarray  # every so many elements, some thousands in all


def elements(ours: np.ndarray, theirs: np.ndarray, dtype: str) -> bool:
    if ours.dtype.kind in "biu" and theirs.dtype.kind in "biu":
        return bool((ours == theirs).all())
    tolerance = max(TOLERANCES.get(name, 1e-10) for name in (dtype, ours.dtype.name))
    ours, theirs = ours.astype(complex), theirs.astype(complex)
    finite = abs(theirs[np.isfinite(theirs)])
    typical = finite.mean() if finite.size else 0
    return np.allclose(ours, theirs, tolerance, tolerance * typical, equal_nan=True)


def magnitudes(ours: np.ndarray, theirs: np.ndarray, dtype: str) -> bool:
    """For factors whose signs are a matter of choice."""
    return elements(abs(ours), abs(theirs), dtype)


def spectrum(ours: np.ndarray, theirs: np.ndarray, dtype: str) -> bool:
    """For eigenvalues in any order."""
    return elements(np.sort(abs(ours)), np.sort(abs(theirs)), dtype)


def distribution(ours: np.ndarray, theirs: np.ndarray, _: str) -> bool:
    """Kolmogorov and Smirnov's test, which fails by chance once in a million times."""
    ours, theirs = np.sort(ours.astype(float)), np.sort(theirs.astype(float))
    points = np.concatenate([ours, theirs])
    gaps = ours.searchsorted(points, "right") - theirs.searchsorted(points, "right")
    return bool(abs(gaps).max() <= 3.81 * np.sqrt(ours.size))


def agree(comparison: str, dtype: str, ours: Result, theirs: Result) -> bool:
    compare = {f.__name__: f for f in (elements, magnitudes, spectrum, distribution)}[comparison]
    return ours.shape == theirs.shape and compare(ours.sample, theirs.sample, dtype)
