"""Rows for interpolation, calculus on samples, polynomials, sets and bins."""

from typing import Any

from .row import COSTLY, ITERATED, NARROW, Row


def alike(name: str, arguments: str, on: str = "a", has_torch: bool = False, **more: Any) -> Row:
    """For a call that is spelt the same everywhere."""
    call = f"{name}({arguments})"
    return Row(name, call, "np." + call, "torch." + call if has_torch else "", on=on,
               **{"dtypes": "float64"} | more)


NUMERIC = [
    alike("interp", "a, b, c", "a:spread b:ascending[m] c[m]", scale=COSTLY),
    Row("gradient", "gradient(a, {.axis = 1})", "np.gradient(a, axis=1)",
        "torch.gradient(a, dim=1)"),
    alike("trapezoid", "a", has_torch=True),
    alike("unwrap", "a", "a:wide", scale=COSTLY),
    alike("polyfit", "a, b, 3", "a[n*m] b[n*m]", scale=COSTLY),
    alike("polyval", "b, a", "a b[6]"),
    *(alike(name, "a", "a[n*m]") for name in ("polyder", "polyint")),
    alike("roots", "a", "a:positive[n]", scale=ITERATED, compare="spectrum"),
    alike("vander", "a, 8", "a[n]", True, scale=NARROW),
    Row("cross", "cross(a, b)", "np.cross(a, b)", "torch.linalg.cross(a, b)", on="a b",
        scale=NARROW),
    alike("ptp", "a"),
    *(alike(name, "1, 3, n * m", "", scale=COSTLY) for name in ("logspace", "geomspace")),
    *(alike(name, "a", has_torch=True) for name in ("deg2rad", "rad2deg", "sinc")),
    alike("heaviside", "a, b", "a b", True),
]

SETS = [
    *(alike(name, "a, b", "a:wide[n*m] b:wide[n*m]", dtypes="int64 float64", scale=COSTLY)
      for name in ("union1d", "intersect1d", "setdiff1d", "setxor1d")),
    Row("lexsort", "lexsort({a, b})", "np.lexsort((a, b))", on="a[n*m] b:labels[n*m]",
        dtypes="float64", scale=COSTLY),
    alike("digitize", "a, b", "a:spread b:ascending[m]", scale=COSTLY),
    Row("histogram2d", "histogram2d(a, b, 50).counts", "np.histogram2d(a, b, 50)[0]",
        on="a[n*m] b[n*m]", dtypes="float64", scale=COSTLY),
]

FAMILIES = {"numeric": NUMERIC, "sets and bins": SETS}
