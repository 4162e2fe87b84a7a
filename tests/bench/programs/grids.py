"""Stencils and images."""

from .program import program


@program(lambda r, n, steps: (r.random(n), steps),
         small=(50, 4), large=(4000, 2000), tolerance=1e-14)
def jacobi_1d(np, start, steps):
    u = start.copy()
    for _ in range(steps):
        u[1:-1] = (u[:-2] + u[1:-1] + u[2:]) / 3
    return u


@program(lambda r, n, steps: (r.random((n, n)), steps),
         small=(13, 3), large=(500, 30), tolerance=1e-14)
def jacobi_2d(np, start, steps):
    u = start.copy()
    for _ in range(steps):
        u[1:-1, 1:-1] = 0.2 * (u[1:-1, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
                               + u[:-2, 1:-1] + u[2:, 1:-1])
    return u


@program(lambda r, n, steps: (r.random((n, n, n)), steps),
         small=(7, 3), large=(50, 30), tolerance=1e-14)
def heat_3d(np, start, steps):
    u = start.copy()
    for _ in range(steps):
        centre = u[1:-1, 1:-1, 1:-1]
        centre += 0.1 * (u[2:, 1:-1, 1:-1] + u[:-2, 1:-1, 1:-1]
                         + u[1:-1, 2:, 1:-1] + u[1:-1, :-2, 1:-1]
                         + u[1:-1, 1:-1, 2:] + u[1:-1, 1:-1, :-2] - 6 * centre)
    return u


@program(lambda r, n, steps: (r.random((n, n + 20), "float32"), steps),
         small=(9, 4), large=(200, 150), tolerance=1e-6)
def maxwell_2d(np, start, steps):
    hz = start.copy()
    ex = np.zeros_like(hz)
    ey = np.zeros_like(hz)
    for step in range(steps):
        ey[0] = step % 7
        ey[1:] -= 0.5 * (hz[1:] - hz[:-1])
        ex[:, 1:] -= 0.5 * (hz[:, 1:] - hz[:, :-1])
        hz[:-1, :-1] -= 0.7 * (ex[:-1, 1:] - ex[:-1, :-1] + ey[1:, :-1] - ey[:-1, :-1])
    return hz, ex, ey


@program(lambda r, n, steps: (r.standard_normal((n, n)), steps),
         small=(9, 5), large=(41, 1500), tolerance=1e-14)
def pressure_poisson(np, source, steps):
    p = np.zeros_like(source)
    for _ in range(steps):
        old = p.copy()
        p[1:-1, 1:-1] = ((old[1:-1, 2:] + old[1:-1, :-2]) * 0.3
                         + (old[2:, 1:-1] + old[:-2, 1:-1]) * 0.2 - 0.01 * source[1:-1, 1:-1])
        p[:, -1] = p[:, -2]
        p[:, 0] = p[:, 1]
        p[0] = p[1]
        p[-1] = 0
    return p


@program(lambda r, n, steps: (r.integers(0, 2, (n, n), "uint8"), steps),
         small=(12, 3), large=(512, 60), tolerance=0)
def game_of_life(np, start, steps):
    board = start
    for _ in range(steps):
        rows = board + np.roll(board, 1, 0) + np.roll(board, -1, 0)
        neighbours = rows + np.roll(rows, 1, 1) + np.roll(rows, -1, 1) - board
        board = ((neighbours == 3) | ((board == 1) & (neighbours == 2))).astype(np.uint8)
    return board


@program(lambda r, rows, columns: (r.integers(0, 256, (rows, columns, 3), "uint8"),),
         small=(11, 14), large=(1080, 1920), tolerance=1e-6)
def sobel_edges(np, image):
    rgb = image.astype(np.float32) / 255
    grey = 0.299 * rgb[..., 0] + 0.587 * rgb[..., 1] + 0.114 * rgb[..., 2]
    g = np.pad(grey, 1, "edge")
    across = g[:, 2:] - g[:, :-2]
    down = g[2:] - g[:-2]
    gx = across[:-2] + 2 * across[1:-1] + across[2:]
    gy = down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]
    return np.clip(np.sqrt(gx ** 2 + gy ** 2), 0, 1)


@program(lambda r, n: (r.binomial(255, 0.4, (n, n)).astype("uint8"),),
         small=(20,), large=(1500,), tolerance=0)
def equalize_histogram(np, image):
    counts = np.bincount(image.ravel(), minlength=256)
    below = np.cumsum(counts)
    table = np.round((below - below.min()) * 255 / (below.max() - below.min())).astype(np.uint8)
    return table[image]


@program(lambda r, n, bins: (r.random((n, n)), bins),
         small=(20, 4), large=(1000, 200), tolerance=1e-11)
def radial_profile(np, image, bins):
    axis = np.linspace(-1, 1, image.shape[0])
    radius = np.hypot(axis[:, None] - 0.013, axis + 0.027)
    totals = np.histogram(radius, bins, weights=image)[0]
    counts = np.histogram(radius, bins)[0]
    return totals / counts
