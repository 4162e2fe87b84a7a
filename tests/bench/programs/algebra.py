"""Linear algebra and graphs."""

import numpy

from .program import program


def definite(random, n):
    a = random.standard_normal((n, n))
    return (a + a.T) / (3 * n ** 0.5) + numpy.eye(n)


@program(lambda r, n, steps: (definite(r, n), r.random(n), steps),
         small=(12, 4), large=(1000, 60), tolerance=1e-9)
def conjugate_gradients(np, a, b, steps):
    x = np.zeros_like(b)
    r = b.copy()
    p = b.copy()
    error = r @ r
    for _ in range(steps):
        ap = a @ p
        alpha = error / (p @ ap)
        x += alpha * p
        r -= alpha * ap
        previous = error
        error = r @ r
        p = r + error / previous * p
    return x


@program(lambda r, m, n: (r.random((m, n)), r.random(n)),
         small=(7, 9), large=(3000, 4000), tolerance=1e-13)
def there_and_back(np, a, x):
    return (a @ x) @ a


@program(lambda r, m, n: (r.standard_normal((m, n)),),
         small=(9, 5), large=(200, 100), tolerance=1e-12)
def gram_schmidt(np, a):
    q = a.copy()
    n = a.shape[1]
    r = np.zeros((n, n))
    for k in range(n):
        r[k, k] = np.linalg.norm(q[:, k])
        q[:, k] /= r[k, k]
        for j in range(k + 1, n):
            r[k, j] = q[:, k] @ q[:, j]
            q[:, j] -= r[k, j] * q[:, k]
    return q, r


@program(lambda r, n: (definite(r, n),), small=(8,), large=(350,), tolerance=1e-12)
def elimination(np, a):
    lu = a.copy()
    for k in range(a.shape[0] - 1):
        lu[k + 1:, k] /= lu[k, k]
        lu[k + 1:, k + 1:] -= np.outer(lu[k + 1:, k], lu[k, k + 1:])
    return lu


@program(lambda r, n, width: (r.standard_normal((n, width)) @ r.random((width, width)),),
         small=(30, 5), large=(10000, 150), tolerance=1e-10)
def principal_components(np, data):
    scaled = (data - np.mean(data, 0)) / np.std(data, 0)
    values, vectors = np.linalg.eigh(scaled.T @ scaled / data.shape[0])
    return values, np.abs(scaled @ vectors[:, -2:])


@program(lambda r, n: (r.integers(1, 1000, (n, n), "int32"),),
         small=(9,), large=(350,), tolerance=0)
def floyd_warshall(np, lengths):
    paths = lengths
    for k in range(lengths.shape[0]):
        paths = np.minimum(paths, paths[:, k, None] + paths[k])
    return paths


@program(lambda r, n, steps: (*r.integers(0, n, (2, 10 * n)), n, steps),
         small=(12, 3), large=(50000, 15), tolerance=1e-13)
def pagerank(np, sources, targets, n, steps):
    degree = np.maximum(np.bincount(sources, minlength=n), 1)
    rank = np.full(n, 1 / n)
    for _ in range(steps):
        flow = np.bincount(targets, weights=(rank / degree)[sources], minlength=n)
        rank = 0.85 * flow + (1 - 0.85 * np.sum(flow)) / n
    return rank
