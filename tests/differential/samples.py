"""Seeded random shapes, values, layouts and arguments."""
import math
import random
from typing import Any, Optional, Sequence

import numpy as np

Array = np.ndarray[Any, Any]
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float16", "float32", "float64"]
REALS = ["bool"] + INTEGERS + FLOATS
DTYPES = REALS + ["complex64", "complex128"]
rng = random.Random()


def chance(p: float) -> bool:
    return rng.random() < p


def some_shape(least_rank: int = 0, least_size: int = 0) -> list[int]:
    shape = [max(least_size, rng.choice([0] + [1, 2, 3, 4, 5] * 4))
             for _ in range(rng.randint(least_rank, 3))]
    if shape and chance(0.15):
        shape[rng.randrange(len(shape))] = rng.choice([17, 33, 70] + [300] * (len(shape) < 3))
    return shape


def some_float(dtype: Any, special: bool) -> float:
    if special and chance(0.3):
        info = np.finfo(dtype)
        edges = [0.0, 1.0, 0.5, 2.5, math.inf, math.nan, info.max, info.smallest_subnormal, 300.0]
        return float(rng.choice(edges)) * rng.choice([1, -1])
    return rng.choice([rng.uniform(-1, 1), rng.gauss(0, 20), float(rng.randint(-4, 4))])


def some_values(shape: Sequence[int], dtype: str, special: bool = True) -> Array:
    special = special and chance(0.6)
    count = math.prod(shape)
    values: list[Any]
    if dtype == "bool":
        values = [chance(0.5) for _ in range(count)]
    elif dtype in INTEGERS:
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        values = [rng.choice([low, high, rng.randint(low, high), 64]) if special and chance(0.3)
                  else rng.randint(max(low, -3), 9) for _ in range(count)]
    elif dtype in FLOATS:
        values = [some_float(dtype, special) for _ in range(count)]
    else:
        values = [complex(some_float(dtype, special), some_float(dtype, special))
                  for _ in range(count)]
    return np.array(values, dtype).reshape(shape)


def laid_out(values: Array) -> Array:
    """The same values, permuted, stepped, reversed and offset in a buffer of their own."""
    plain = chance(0.3)
    order = list(range(values.ndim)) if plain else rng.sample(range(values.ndim), values.ndim)
    steps = [1 if plain else rng.choice([1, 1, 1, -1, 2, -2]) for _ in order]
    margins = [0 if plain else rng.choice([0, 0, 1]) for _ in order]
    sizes = [values.shape[axis] * abs(s) + m for axis, s, m in zip(order, steps, margins)]
    view = np.ones(math.prod(sizes), values.dtype).reshape(sizes)
    view = view[(*(slice(m, None) for m in margins), ...)]
    view = view[(*(slice(None, None, s) for s in steps), ...)].transpose(np.argsort(order).tolist())
    view[...] = values
    return view


def some_array(shape: Optional[Sequence[int]] = None, dtypes: Sequence[str] = DTYPES,
               special: bool = True) -> Array:
    shape = some_shape() if shape is None else shape
    if all(shape) and chance(0.08):
        small = [rng.choice([1, size]) for size in shape]
        return np.broadcast_to(laid_out(some_values(small, rng.choice(dtypes), special)), shape)
    return laid_out(some_values(shape, rng.choice(dtypes), special))


def partner_shape(shape: Sequence[int]) -> list[int]:
    """Nearly always one that broadcasts to `shape`."""
    tail = shape[rng.choice([0, 0, rng.randint(0, len(shape))]):]
    return [size + 2 if chance(0.01) else 1 if chance(0.15) else size for size in tail]


def some_number() -> Any:
    return rng.choice([True, 0, 1, 2, 3, -1, -7, 200, 70000, 2**40, 0.5, -2.5, 0.1, 2.0,
                       math.inf, math.nan, 1.5 - 2j])


def some_axis(rank: int) -> int:
    return rng.choice([rank, -rank - 1]) if rank == 0 or chance(0.03) else rng.randrange(
        -rank, rank)


def some_axes(rank: int) -> Optional[tuple[int, ...]]:
    if rank == 0 or chance(0.25):
        return None
    if chance(0.05):
        return some_axis(rank), some_axis(rank)
    return tuple(a - rank * chance(0.3) for a in rng.sample(range(rank), rng.randint(1, rank)))


def some_indices(shape: Sequence[int], size: int) -> Array:
    reach = size + chance(0.05)
    values = [rng.randrange(-reach, reach) if reach else 0 for _ in range(math.prod(shape))]
    return laid_out(np.array(values, rng.choice(["int16", "int32", "int64"])).reshape(shape))
