"""Rows for random numbers. The libraries' streams differ, so distributions are compared."""

from typing import Any

from .row import COSTLY, FACTOR, REAL, Row


def draw(title: str, ndx: str, numpy: str, torch: str = "", on: str = "", **more: Any) -> Row:
    return Row(title, ndx, numpy, torch, on=on, compare="distribution", **{"scale": COSTLY} | more)


def both(name: str, arguments: str, numpy: str, torch: str, dtypes: str) -> list[Row]:
    """The form that returns an array and the one that fills it. `torch` fills `w`."""
    fresh = torch and f"w = torch.empty((n, m), dtype=dtype); {torch}"
    return [draw(f"Random::{name}", f"rng.{name}({{n, m}}{arguments}, dtype)", numpy, fresh,
                 dtypes=dtypes),
            draw(f"Random::fill_{name}", f"rng.fill_{name}(w{arguments}); w", numpy, torch, "w",
                 dtypes=dtypes.split()[0])]


UNIFORM = "rng.random((n, m), dtype)"
NORMAL = "rng.standard_normal((n, m), dtype)"
ORTHOGONAL = ("np.linalg.qr(rng.standard_normal((n, m), dtype)).Q", "torch.nn.init.orthogonal_(w)")
RANDOM = [
    *both("uniform", ", 0, 1", UNIFORM, "w.uniform_()", REAL + " bfloat16"),
    *both("normal", ", 0, 1", NORMAL, "w.normal_()", REAL + " bfloat16"),
    *both("truncated_normal", ", 0, 1", "", "torch.nn.init.trunc_normal_(w)", REAL),
    *both("lognormal", ", 0, 1", "rng.lognormal(size=(n, m))", "w.log_normal_(0, 1)", REAL),
    *both("bernoulli", ", 0.3", "rng.random((n, m), np.float32) < 0.3", "w.bernoulli_(0.3)",
          "bool float32"),
    *both("binomial", ", 20, 0.3", "rng.binomial(20, 0.3, (n, m))", "", "int64"),
    *both("integers", ", 0, 100", "rng.integers(0, 100, (n, m), dtype)", "w.random_(0, 100)",
          "int64 int32 uint8"),
    *both("bits", "", "rng.integers(0, 2**32, (n, m), dtype)", "", "uint32"),
    *(draw(f"Random::{name}", f"rng.{name}({{n, m}}, {arguments})",
           f"rng.{name}({arguments}, (n, m))", dtypes="int64" if name == "poisson" else "float64")
      for name, arguments in [("gamma", "2.5, 1"), ("exponential", "2"), ("beta", "2, 3"),
                              ("chisquare", "4"), ("standard_t", "5"), ("poisson", "12")]),
    draw("Random::multivariate_normal", "rng.multivariate_normal({n * m / 4}, a, b)",
         "rng.multivariate_normal(a, b, n * m // 4)", on="a[4] b:definite[4,4]", dtypes="float64"),
    draw("rand", "rand({n, m}, dtype)", UNIFORM, "torch.rand((n, m), dtype=dtype)",
         dtypes="float64"),
    draw("randn", "randn({n, m}, dtype)", NORMAL, "torch.randn((n, m), dtype=dtype)",
         dtypes="float64"),
    draw("Random::choice", "rng.choice(a, {n, m})", "rng.choice(a, (n, m))", on="a[m]"),
    draw("Random::choice with weights", "rng.choice(m, {n * m}, {.p = p})",
         "q = p / p.sum() ;; rng.choice(m, n * m, p=q)", "p.multinomial(n * m, True)",
         "p:positive[m]", dtypes="float64"),
    draw("Random::choice without repeats", "rng.choice(n * m, {n * m / 4}, {.replace = false})",
         "rng.choice(n * m, n * m // 4, replace=False)", dtypes="int64"),
    draw("Random::fill_choice", "rng.fill_choice(w, a); w", "rng.choice(a, (n, m))", on="w a[m]",
         dtypes="float64"),
    draw("Random::permutation", "rng.permutation(n * m)", "rng.permutation(n * m)",
         "torch.randperm(n * m)", dtypes="int64"),
    draw("Random::fill_permutation", "rng.fill_permutation(w); w", "rng.permutation(n * m)",
         "torch.randperm(n * m, out=w)", "w[n*m]", dtypes="int64"),
    *(draw(f"Random::shuffle of {title}", "rng.shuffle(w); w", "rng.shuffle(w); w",
           "w[torch.randperm(len(w))]", on) for title, on in [("rows", "w"), ("items", "w[n*m]")]),
    draw("Random::orthogonal", "rng.orthogonal({n, m}, 1, dtype)", *ORTHOGONAL, "w", scale=FACTOR),
    draw("Random::fill_orthogonal", "rng.fill_orthogonal(w); w", *ORTHOGONAL, "w", scale=FACTOR,
         dtypes="float32"),
]

FAMILIES = {"random": RANDOM}
