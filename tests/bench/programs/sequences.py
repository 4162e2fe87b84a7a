"""Recurrences, dynamic programming, and series of data."""

from .program import program


@program(lambda r, n: (r.random(n), 3 + r.random(n), r.random(n), r.random(n)),
         small=(9,), large=(20000,), tolerance=1e-14)
def tridiagonal_solve(np, lower, diagonal, upper, right):
    d = diagonal.copy()
    x = right.copy()
    n = x.shape[0]
    for i in range(1, n):
        factor = lower[i] / d[i - 1]
        d[i] -= factor * upper[i - 1]
        x[i] -= factor * x[i - 1]
    x[-1] /= d[-1]
    for i in range(n - 2, -1, -1):
        x[i] = (x[i] - upper[i] * x[i + 1]) / d[i]
    return x


@program(lambda r, n, steps: (r.random((n, n)), steps),
         small=(5, 2), large=(60, 8), tolerance=1e-14)
def gauss_seidel(np, start, steps):
    u = start.copy()
    n = u.shape[0]
    for _ in range(steps):
        for i in range(1, n - 1):
            for j in range(1, n - 1):
                u[i, j] = 0.25 * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1])
    return u


@program(lambda r, n: tuple(r.integers(0, 4, (2, n))), small=(6,), large=(160,), tolerance=0)
def common_subsequence(np, a, b):
    table = np.zeros((a.shape[0] + 1, b.shape[0] + 1), np.int32)
    for i in range(a.shape[0]):
        for j in range(b.shape[0]):
            if a[i] == b[j]:
                table[i + 1, j + 1] = table[i, j] + 1
            else:
                table[i + 1, j + 1] = max(table[i, j + 1], table[i + 1, j])
    return table


@program(lambda r, n, room: (r.integers(1, room // 10, n), r.integers(1, 1000, n), room),
         small=(12, 50), large=(2000, 10000), tolerance=0)
def knapsack(np, weights, values, room):
    best = np.zeros(room + 1, np.int64)
    for i in range(weights.shape[0]):
        w = int(weights[i])
        best[w:] = np.maximum(best[w:], best[:-w] + values[i])
    return best


@program(lambda r, states, n: (r.random((states, states)), r.random((states, 8)),
                               r.integers(0, 8, n)),
         small=(4, 6), large=(24, 3000), tolerance=1e-13)
def viterbi(np, transitions, emissions, seen):
    moves = np.log(transitions)
    signs = np.log(emissions)
    score = np.zeros(moves.shape[0])
    origins = np.zeros((seen.shape[0], moves.shape[0]), np.int64)
    for t in range(seen.shape[0]):
        candidates = score[:, None] + moves
        origins[t] = np.argmax(candidates, 0)
        score = np.max(candidates, 0) + signs[:, int(seen[t])]
    return score, origins


@program(lambda r, n, width: (100 + r.standard_normal(n).cumsum(), width),
         small=(40, 5), large=(100000, 50), tolerance=1e-11)
def rolling_scores(np, series, width):
    windows = np.lib.stride_tricks.sliding_window_view(series, width)
    latest = series[width - 1:]
    scores = (latest - np.mean(windows, 1)) / np.std(windows, 1)
    return scores, np.max(windows, 1) - latest


@program(lambda r, n, keys: (r.integers(0, keys, n) * 7919, r.lognormal(size=n)),
         small=(60, 5), large=(500000, 5000), tolerance=1e-13)
def group_means(np, keys, amounts):
    usual = amounts < np.quantile(amounts, 0.99)
    names, groups, counts = np.unique(keys[usual], return_inverse=True, return_counts=True)
    return names, np.bincount(groups, weights=amounts[usual]) / counts
