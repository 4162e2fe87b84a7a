"""Physics and finance."""

from .program import program


@program(lambda r, n, steps: (r.standard_normal((n, 3)), r.standard_normal((n, 3)), r.random(n),
                              steps),
         small=(9, 3), large=(300, 8), tolerance=1e-12)
def n_body(np, start, start_velocity, mass, steps):
    position = start.copy()
    velocity = start_velocity.copy()
    for _ in range(steps):
        apart = position[None] - position[:, None]
        pull = mass * (np.sum(apart * apart, 2) + 0.01) ** -1.5
        velocity += 0.001 * np.sum(apart * pull[..., None], 1)
        position += 0.001 * velocity
    return position, velocity


@program(lambda r, n, steps: (r.uniform(-2, 0.6, n), r.uniform(-1.2, 1.2, n), steps),
         small=(12, 8), large=(300, 40), tolerance=0)
def mandelbrot(np, x, y, steps):
    c = x + y[:, None] * 1j
    z = np.zeros_like(c)
    counts = np.zeros(c.shape, np.int64)
    for step in range(steps):
        inside = np.abs(z) < 2
        counts[inside] = step
        z[inside] = z[inside] ** 2 + c[inside]
    return counts


@program(lambda r, paths, days: (r.standard_normal((paths, days)),),
         small=(40, 6), large=(20000, 100), tolerance=1e-12)
def monte_carlo_option(np, shocks):
    prices = 100 * np.exp(np.cumsum(0.0003 + 0.02 * shocks, 1))
    payoff = np.maximum(np.mean(prices, 1) - 100, 0)
    payoff = np.where(np.max(prices, 1) < 140, payoff, 0) * 0.95
    return np.mean(payoff), np.std(payoff)


def normal_cdf(np, x):
    k = 1 / (1 + 0.2316419 * np.abs(x))
    series = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978
                                                                           + k * 1.330274429))))
    beyond = 0.3989422804 * np.exp(-0.5 * x * x) * series
    return np.where(x > 0, 1 - beyond, beyond)


@program(lambda r, n: (r.uniform(10, 50, n), r.uniform(10, 50, n), r.uniform(0.2, 2, n)),
         small=(50,), large=(500000,), tolerance=1e-13)
def black_scholes(np, price, strike, years):
    spread = 0.3 * np.sqrt(years)
    d1 = (np.log(price / strike) + 0.065 * years) / spread
    discounted = strike * np.exp(-0.02 * years)
    call = price * normal_cdf(np, d1) - discounted * normal_cdf(np, d1 - spread)
    return call, call - price + discounted


def pendulum_rates(np, state):
    return np.stack([state[1], -np.sin(state[0]) - 0.1 * state[1]])


@program(lambda r, n, steps: (r.standard_normal((2, n)), steps),
         small=(3, 4), large=(16, 1000), tolerance=1e-12)
def runge_kutta(np, start, steps):
    state = start
    for _ in range(steps):
        k1 = pendulum_rates(np, state)
        k2 = pendulum_rates(np, state + 0.005 * k1)
        k3 = pendulum_rates(np, state + 0.005 * k2)
        k4 = pendulum_rates(np, state + 0.01 * k3)
        state = state + 0.01 / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
    return state


@program(lambda r, n: tuple(r.uniform(-1.5, 1.5, (4, n))),
         small=(50,), large=(500000,), tolerance=1e-11)
def great_circles(np, lat1, lon1, lat2, lon2):
    a = (np.sin((lat2 - lat1) / 2) ** 2
         + np.cos(lat1) * np.cos(lat2) * np.sin((lon2 - lon1) / 2) ** 2)
    return 12742 * np.arctan2(np.sqrt(a), np.sqrt(1 - a))
