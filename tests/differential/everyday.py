"""Cases of interpolation, calculus on samples, polynomials, sets and bins."""
from typing import Any

import numpy as np

from answers import Case, Near, rounded, wide
from samples import (Array, INTEGERS, REALS, chance, laid_out, rng, some_array, some_axes,
                     some_shape)


def near(value: Any, *inputs: Any) -> Near:
    """Rule: a formula of a few steps errs by some units of its largest term."""
    value = np.asarray(value)
    if value.dtype.kind in "biu":
        return Near(value)
    return rounded(value, value.dtype, 16, max(np.abs(wide(x)).max(initial=0)
                                               for x in (value, *inputs)))


def rising(count: int) -> Array:
    return laid_out(np.cumsum([rng.uniform(0.5, 3) for _ in range(count)]) - 4)


def calculus_case() -> Case:
    y = some_array(some_shape(1, 3), ["float32", "float64", "complex128", "int16"], False)
    axis = rng.randrange(-y.ndim, y.ndim)
    places, points = rising(y.shape[axis]), rng.randint(1, 9)
    doubles = some_array(y.shape, ["float64"], False)
    values = some_array([points], ["float64", "complex128"], False)
    table = [some_array(None, ["float64", "int32"], values.dtype.kind == "f"), rising(points),
             values]
    terms = some_array([rng.randint(2, 5)], ["float64"], False).copy()
    terms[0] = 1 + abs(terms[0])
    triples = [some_array([rng.choice([1, 4]), 3], ["float64", "int32"], False) for _ in "ab"]
    fit = [rising(12), some_array([12], ["float64"], False), rng.randint(0, 3)]
    return rng.choice([
        Case("interp", table, lambda x, xp, fp: near(np.interp(x, xp, fp), fp)),
        Case("interp_periodic", [doubles, *table[1:], 37.5],
             lambda x, xp, fp, period: near(np.interp(x, xp, fp, period=period), 100 * fp)),
        Case("gradient", [y, 0.5, axis, rng.randint(1, 2)],
             lambda a, dx, k, order: near(np.gradient(a, dx, axis=k, edge_order=order), 4 * a)),
        Case("gradient_at", [doubles, places, axis, rng.randint(1, 2)],
             lambda a, x, k, order: near(np.gradient(a, x, axis=k, edge_order=order), 4 * a)),
        Case("trapezoid", [y, 0.5, axis],
             lambda a, dx, k: near(np.trapezoid(a, dx=dx, axis=k), np.abs(a).sum(k))),
        Case("trapezoid_at", [doubles, places, axis],
             lambda a, x, k: near(np.trapezoid(a, x, axis=k), np.abs(a).sum(k))),
        Case("unwrap", [doubles, axis, rng.choice([2 * np.pi, 4.0, 36.0])],
             lambda a, k, period: near(np.unwrap(a, axis=k, period=period), np.abs(a).sum(k))),
        Case("polyfit", fit, lambda x, a, degree: near(np.polyfit(x, a, degree), 100 * a)),
        Case("polyval", [terms, doubles],
             lambda p, x: near(np.polyval(p, x), np.polyval(abs(p), abs(x)))),
        Case("polyder", [terms], lambda p: near(np.polyder(p))),
        Case("polyint", [terms], lambda p: near(np.polyint(p))),
        Case("vander", [terms, rng.randint(0, 5)], lambda x, n: near(np.vander(x, n))),
        Case("cross", triples, lambda a, b: near(np.cross(a, b), abs(a).max() * abs(b).max())),
        Case("logspace", [rng.uniform(-3, 3), rng.uniform(-3, 3), points],
             lambda *a: near(np.logspace(*a))),
        Case("geomspace", [rng.uniform(0.1, 3), rng.uniform(1, 90), points],
             lambda *a: near(np.geomspace(*a))),
        *[Case(name, [doubles], lambda a, f=getattr(np, name): near(f(a), 1))
          for name in ("deg2rad", "rad2deg", "sinc")],
        Case("heaviside", [some_array(dtypes=["float32", "float64"]), 0.5], np.heaviside),
    ])


def set_case() -> Case:
    dtypes = [rng.choice(REALS)]
    a, b = (some_array(dtypes=dtypes, special=dtypes[0] in INTEGERS) for _ in "ab")
    keys = [some_array(shape, ["int8", "bool", "float32"]) for shape in [some_shape(1)] * 3]
    edges = rising(rng.randint(0, 6))
    x, y = (some_array([count], ["float64", "int16"], False) for count in [rng.randint(1, 60)] * 2)
    whole = some_array(some_shape(1, 1), INTEGERS + ["float64"])
    return rng.choice([
        *[Case(name, [a, b], lambda p, q, f=getattr(np, name): Near(np.sort(f(p, q))))
          for name in ("union1d", "intersect1d", "setdiff1d", "setxor1d")],
        Case("lexsort", [*keys, rng.randrange(keys[0].ndim)], lambda *k: np.lexsort(k[:3], k[3])),
        Case("digitize", [some_array(dtypes=["float64", "int8"]),
                          edges.round()[::rng.choice([1, -1])].copy(), chance(0.5)], np.digitize),
        Case("histogram2d", [x, y, (rng.randint(1, 5), rng.randint(1, 5))], lambda *arguments: [
            Near(r if k else r.astype(np.int64))
            for k, r in enumerate(np.histogram2d(*arguments))]),
        Case("ptp", [whole, some_axes(whole.ndim)], lambda v, axes: Near(np.ptp(v, axes))),
        Case("fftshift", [whole, some_axes(whole.ndim) if chance(0.1) else None], np.fft.fftshift),
        Case("ifftshift", [whole, (0,)], np.fft.ifftshift),
        *[Case(name, [rng.randint(1, 9), 0.3], lambda *n, f=getattr(np.fft, name): near(f(*n)))
          for name in ("fftfreq", "rfftfreq")],
    ])
