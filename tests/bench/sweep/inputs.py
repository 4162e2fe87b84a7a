"""The kinds of input that the table names. Every contender loads them from the same files."""

import math
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from .table.row import Row

Shape = tuple[int, ...]
# The least and greatest of real floats, and then of integers.
RANGES = {"any": (-1, 1, -100, 100), "wide": (-100, 100, -10_000, 10_000),
          "positive": (0.5, 2, 1, 100), "above_one": (1.1, 3, 2, 100), "small": (0, 7, 0, 7),
          "spread": (-1000, 1000, -2**30, 2**30), "one": (1, 1, 1, 1), "zero": (0, 0, 0, 0)}


def uniform(rng: Any, kind: str, shape: Shape, dtype: np.dtype) -> np.ndarray:
    low, high, least, greatest = RANGES[kind]
    if dtype.kind == "b":
        return rng.integers(max(least, 0), min(greatest, 1), shape, endpoint=True)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return rng.integers(max(least, limits.min), min(greatest, limits.max), shape, dtype, True)
    values = rng.uniform(low, high, shape)
    return values + 1j * rng.uniform(low, high, shape) if dtype.kind == "c" else values


def of_fixed_dtype(rng: Any, kind: str, shape: Shape, n: int, m: int) -> np.ndarray | None:
    """Masks and indices."""
    limits = {"row": n, "column": m, "position": n * m, "count": 3}
    if kind in limits:
        return rng.integers(0, limits[kind], shape)
    if kind == "mask":
        return rng.random(shape) < 0.5
    if kind == "shuffled":
        return rng.permutation(math.prod(shape)).reshape(shape)
    if kind == "pointers":
        return np.arange(n + 1) * m
    if kind == "pattern":  # m ascending columns for each of n rows
        return (rng.integers(0, n // m, (n, m)) + np.arange(m) * (n // m)).ravel()
    return None


def of_row_dtype(rng: Any, kind: str, shape: Shape, dtype: np.dtype, n: int) -> np.ndarray:
    if kind in RANGES:
        return uniform(rng, kind, shape, dtype)
    if kind == "sign":  # repeated products neither overflow nor vanish
        return rng.integers(0, 2, shape) * 2 - 1
    if kind == "labels":
        return rng.integers(0, 1000, shape)
    if kind == "ascending":
        return np.sort(uniform(rng, "spread", shape, dtype))
    if kind in ("gaps", "sign_gaps"):  # one in 23 is NaN
        values = of_row_dtype(rng, "any" if kind == "gaps" else "sign", shape, dtype, n)
        return np.where(rng.integers(0, 23, shape) == 0, np.nan, values)
    # Matrices, which are all well conditioned.
    values = uniform(rng, "any", shape, dtype)
    if kind == "band":  # the lower one
        values /= 4 * shape[0]
        values[0] = 1
        return values
    if kind == "packed":  # the lower triangle
        values /= 4 * math.sqrt(n)
        values[np.cumsum(np.r_[0, n:1:-1])] = 1
        return values
    values /= 4 * math.sqrt(shape[-1])
    values = {"regular": values, "definite": (values + values.conj().mT) / 2}[kind]
    return values + np.eye(shape[-1])


class Inputs:
    """A folder of .npy files, each made when it is first wanted."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def files(self, row: Row, dtype: str, n: int, m: int) -> list[tuple[str, str, Path]]:
        """Each input's name, dtype and file. The file of a bfloat16 input holds float32."""
        stored = np.dtype("float32" if dtype == "bfloat16" else dtype)
        found = []
        for nth, (name, kind, sizes) in enumerate(row.inputs()):
            shape = eval(f"({sizes},)", {"n": n, "m": m})
            key = f"{nth} {kind} {shape} {n} {m} {dtype} {row.order}"
            path = self.folder / f"{key}.npy"
            if not path.exists():
                rng = np.random.default_rng(zlib.crc32(key.encode()))
                values = of_fixed_dtype(rng, kind, shape, n, m)
                if values is None:
                    values = of_row_dtype(rng, kind, shape, stored, n).astype(stored)
                np.save(path, np.asarray(values, order=row.order))
            held = np.load(path, mmap_mode="r").dtype
            found.append((name, dtype if held == stored else held.name, path))
        return found

    def bytes(self) -> int:
        return sum(path.stat().st_size for path in self.folder.iterdir())

    def clear(self) -> None:
        for path in self.folder.iterdir():
            path.unlink()
