"""Machine learning."""

import math

from .program import normal32, program


@program(lambda r, n, k, steps: (r.standard_normal((n, 8)), k, steps),
         small=(40, 3, 2), large=(10000, 10, 5), tolerance=1e-12)
def k_means(np, points, k, steps):
    centres = points[:k].copy()
    for _ in range(steps):
        labels = np.argmin(np.sum((points[:, None] - centres) ** 2, 2), 1)
        for j in range(k):
            centres[j] = np.mean(points[labels == j], 0)
    return centres


@program(lambda r, heads, n, width: tuple(normal32(r, 3, heads, n, width)),
         small=(2, 7, 4), large=(12, 384, 64), tolerance=1e-5)
def attention(np, q, k, v):
    scores = q @ np.swapaxes(k, 1, 2) / math.sqrt(q.shape[2])
    weights = np.exp(scores - np.max(scores, 2, keepdims=True))
    return weights / np.sum(weights, 2, keepdims=True) @ v


@program(lambda r, n, inputs, units: (
             normal32(r, n, inputs), normal32(r, inputs, units, scale=0.05), normal32(r, units),
             normal32(r, units, units, scale=0.05), normal32(r, units),
             normal32(r, units, 10, scale=0.05), normal32(r, 10)),
         small=(6, 9, 5), large=(2048, 784, 256), tolerance=1e-5)
def mlp_forward(np, x, w1, b1, w2, b2, w3, b3):
    hidden = np.maximum(x @ w1 + b1, 0)
    hidden = np.maximum(hidden @ w2 + b2, 0)
    scores = hidden @ w3 + b3
    odds = np.exp(scores - np.max(scores, 1, keepdims=True))
    return odds / np.sum(odds, 1, keepdims=True)


@program(lambda r, n, width: (normal32(r, n, width), normal32(r, width), normal32(r, width)),
         small=(5, 12), large=(2048, 1024), tolerance=1e-5)
def layer_norm_gelu(np, x, gain, bias):
    centred = x - np.mean(x, 1, keepdims=True)
    y = centred / np.sqrt(np.var(x, 1, keepdims=True) + 1e-5) * gain + bias
    return 0.5 * y * (1 + np.tanh(0.7978845608 * (y + 0.044715 * y * y * y)))


@program(lambda r, n, width: (normal32(r, n, width),),
         small=(7, 9), large=(4096, 1000), tolerance=1e-6)
def softmax_by_hand(np, x):
    e = np.exp(x - np.max(x, 1, keepdims=True))
    return e / np.sum(e, 1, keepdims=True)


@program(lambda r, n, width, steps: (r.standard_normal((n, width)), r.integers(0, 2, n) * 1.0,
                                     steps),
         small=(30, 4, 3), large=(5000, 30, 150), tolerance=1e-12)
def logistic_regression(np, x, y, steps):
    w = np.zeros(x.shape[1])
    for _ in range(steps):
        p = 1 / (1 + np.exp(-(x @ w)))
        w -= 0.5 * (x.T @ (p - y) / x.shape[0] + 0.01 * w)
    return w


@program(lambda r, n, queries: (r.standard_normal((n, 16)), r.random(n),
                                r.standard_normal((queries, 16))),
         small=(30, 4), large=(3000, 300), tolerance=1e-14)
def nearest_neighbours(np, known, values, queries):
    distances = np.sum(queries ** 2, 1)[:, None] - 2 * (queries @ known.T) + np.sum(known ** 2, 1)
    nearest = np.argsort(distances, 1)[:, :5]
    return np.mean(values[nearest], 1)
