"""Cases of creating, viewing, joining and indexing."""
from typing import Any

import numpy as np

from answers import Case, Near
from samples import (Array, chance, laid_out, partner_shape, rng, some_array, some_axes, some_axis,
                     some_indices, some_shape)


def assigned(x: Array, key: Any, values: Array) -> Array:
    result = x.copy()
    result[key] = values
    return result


def put_along_last_axis(x: Array, indices: Array, values: Array) -> Array:
    result = x.copy()
    np.put_along_axis(result, indices, values, -1)
    return result


def creation_case() -> Case:
    whole = [rng.randint(-20, 20) for _ in range(3)]
    real = [rng.choice([n, n / 10, n / 4]) for n in whole]
    count = rng.randint(-1, 12)
    return rng.choice([
        Case("arange", [*real[:2], real[2] or 1], np.arange),
        Case("linspace", [*real[:2], count, chance(0.5)], lambda *a: Near(np.linspace(*a))),
        Case("eye", [count, abs(whole[0]), whole[1] // 2], np.eye),
    ])


def shape_case() -> Case:
    x = some_array(some_shape(1))
    rank = x.ndim
    axis, second, axes = some_axis(rank), some_axis(rank), some_axes(rank)
    good = rng.randrange(rank)
    small = tuple(rng.randint(0, 3) for _ in range(rng.randint(1, 3)))
    k = rng.randint(-3, 3)
    twins = [x, some_array(x.shape if chance(0.9) else None)]
    mask = some_array(x.shape[:rng.randint(1, rank)], ["bool"])
    solid = some_array(some_shape(1, 1))
    pads = ["constant", "edge", "reflect", "symmetric", "wrap"]
    ends = (rng.randint(-6, 6), rng.randint(-6, 6), rng.choice([-3, -1, 0, 1, 1, 2]))
    return rng.choice([
        Case("reshape", [x, tuple(rng.sample([*x.shape[1:], -1], rank)), chance(0.5)],
             lambda a, shape, f: a.reshape(shape, order="F" if f else "C")),
        Case("permute", [x, tuple(rng.sample(range(rank), rank))], np.transpose),
        Case("range", [x, ends], lambda a, r: a[..., slice(*r)]),
        Case("squeeze", [x], np.squeeze),
        Case("expand_dims", [x, axes or (0,)], np.expand_dims),
        Case("swapaxes", [x, axis, second], np.swapaxes),
        Case("moveaxis", [x, axis, second], np.moveaxis),
        Case("flip", [x, axes], np.flip),
        Case("rot90", [x, k], np.rot90),
        Case("diagonal", [x, k, axis, second], np.diagonal),
        Case("diag", [x, k], np.diag),
        Case("tril", [x, k], np.tril),
        Case("triu", [x, k], np.triu),
        Case("broadcast_to", [some_array(partner_shape(x.shape)), x.shape], np.broadcast_to),
        Case("sliding_window_view", [x, (rng.randint(1, 3),), (axis,)],
             np.lib.stride_tricks.sliding_window_view),
        Case("repeat", [x, abs(k), axis], np.repeat),
        Case("tile", [x, small], np.tile),
        Case("roll", [x, (k * 3,), (axis,)], np.roll),
        Case("pad", [solid, abs(k), rng.randint(0, 7), rng.randrange(5)],
             lambda a, before, after, mode: np.pad(a, (before, after), pads[mode])),
        Case("concat", [*twins, axis], lambda a, b, n: np.concat([a, b], axis=n)),
        Case("stack", [*twins, axis], lambda a, b, n: np.stack([a, b], axis=n)),
        Case("hstack", twins, lambda *a: np.hstack(a)),
        Case("vstack", twins, lambda *a: np.vstack(a)),
        Case("split", [x, rng.randint(1, 3), good], np.split),
        Case("array_split", [x, rng.randint(1, 3), good], np.array_split),
        Case("meshgrid", [some_array([3]), some_array([abs(k)])], lambda *a: list(np.meshgrid(*a))),
        Case("take", [solid, some_indices(small, solid.shape[-1]), -1], np.take),
        Case("take_along_axis", [solid, some_indices([*solid.shape[:-1], 2], solid.shape[-1]), -1],
             np.take_along_axis),
        Case("take_flat", [solid, some_indices(small, solid.size)], np.take),
        Case("put_along_axis",
             [laid_out(solid), some_indices([*solid.shape[:-1], 1], solid.shape[-1]),
              some_array([], [solid.dtype.name])], put_along_last_axis),
        Case("unravel_index", [laid_out(abs(some_indices(small, solid.size)) // 2), solid.shape],
             lambda i, shape: list(np.unravel_index(i, shape))),
        Case("flatten", [x, chance(0.5)], lambda a, f: a.flatten("F" if f else "C")),
        Case("repeat_each", [x, np.abs(some_indices([x.shape[good]], 3)), good], np.repeat),
        Case("column_stack", twins, lambda *a: np.column_stack(a)),
        Case("unstack", [solid, some_axis(solid.ndim)], lambda a, n: list(np.unstack(a, axis=n))),
        Case("flatnonzero", [x], np.flatnonzero),
        Case("nonzero", [x], lambda a: list(np.nonzero(a))),
        Case("argwhere", [x], np.argwhere),
        Case("select", [x, mask], lambda a, key: a[key]),
        Case("select", [solid, some_indices(small, solid.shape[0])], lambda a, key: a[key]),
        Case("select_ends", [x, some_indices([2], x.shape[0]), some_indices([3, 1], x.shape[-1])],
             lambda a, i, j: a[i, ..., j]) if x.size else Case("squeeze", [x], np.squeeze),
        Case("put", [laid_out(x), mask, some_array([], [x.dtype.name])], assigned),
    ])
