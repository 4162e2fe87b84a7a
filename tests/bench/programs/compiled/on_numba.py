"""Loops over the elements, on all threads, and free to reorder their sums."""

import numba
import numpy as np

compiled = numba.njit(parallel=True, fastmath=True)


@compiled
def jacobi_2d(start, steps):
    u, v = start.copy(), start.copy()
    for _ in range(steps):
        for i in numba.prange(u.shape[0] - 2):
            above, row, below, new = u[i], u[i + 1], u[i + 2], v[i + 1]
            for j in range(u.shape[1] - 2):
                new[j + 1] = 0.2 * (row[j + 1] + row[j] + row[j + 2] + above[j + 1] + below[j + 1])
        u, v = v, u
    return u


@compiled
def heat_3d(start, steps):
    u, v = start.copy(), start.copy()
    for _ in range(steps):
        for i in numba.prange(u.shape[0] - 2):
            for j in range(u.shape[1] - 2):
                for k in range(u.shape[2] - 2):
                    centre = u[i + 1, j + 1, k + 1]
                    v[i + 1, j + 1, k + 1] = centre + 0.1 * (
                        u[i + 2, j + 1, k + 1] + u[i, j + 1, k + 1]
                        + u[i + 1, j + 2, k + 1] + u[i + 1, j, k + 1]
                        + u[i + 1, j + 1, k + 2] + u[i + 1, j + 1, k] - 6 * centre)
        u, v = v, u
    return u


@compiled
def layer_norm_gelu(x, gain, bias):
    out = np.empty_like(x)
    f32, width = np.float32, x.shape[1]
    for i in numba.prange(x.shape[0]):
        total = squares = 0.0
        for j in range(width):
            total += x[i, j]
        mean = f32(total / width)
        for j in range(width):
            squares += (x[i, j] - mean) * (x[i, j] - mean)
        scale = f32(1 / np.sqrt(squares / width + 1e-5))
        for j in range(width):
            y = (x[i, j] - mean) * scale * gain[j] + bias[j]
            inner = f32(0.7978845608) * (y + f32(0.044715) * y * y * y)
            out[i, j] = f32(0.5) * y * (f32(1) + np.tanh(inner))
    return out


@compiled
def softmax_by_hand(x):
    out = np.empty_like(x)
    for i in numba.prange(x.shape[0]):
        top, total = x[i, 0], 0.0
        for j in range(x.shape[1]):
            top = max(top, x[i, j])
        for j in range(x.shape[1]):
            out[i, j] = np.exp(x[i, j] - top)
            total += out[i, j]
        scale = np.float32(1 / total)
        for j in range(x.shape[1]):
            out[i, j] *= scale
    return out


def prepared(name, arguments):
    """The call to time."""
    return lambda: globals()[name](*arguments)
