"""Rows for reductions, scans, sorting and statistics."""

import re
from typing import Any

from .row import COSTLY, FLOATS, INEXACT, NARROW, NUMBERS, ORDERED, PRODUCT, REAL, Row, scale


def along(title: str, numpy: str, torch: str, ndx: str = "", axes: str = "all 0 1",
          **more: Any) -> list[Row]:
    """A row for each axis. To reduce over all of them, the argument with AXIS is left out."""
    ndx = ndx or f"{title.split()[0]}(a, AXIS)"

    def spell(text: str, axis: str) -> str:
        if axis == "all":
            return re.sub(r"(, )?(\w+=)?AXIS", "", text)
        return text.replace("AXIS", axis)

    return [Row(f"{title} axis {axis}", *(spell(text, axis) for text in (ndx, numpy, torch)),
                **more) for axis in axes.split()]


def on_views(name: str, numpy: str, torch: str, ndx: str = "") -> list[Row]:
    """The operation on `v`: n rows of m that are a broadcast vector, or its windows."""
    views = {"broadcast": ("broadcast_to(a, {n, m})", "np.broadcast_to(a, (n, m))",
                           "a.expand(n, m)", "a[m]"),
             "windows": ("sliding_window_view(a, {m})",
                         "np.lib.stride_tricks.sliding_window_view(a, m)", "a.unfold(0, m, 1)",
                         "a[n+m-1]")}
    return [Row(f"{name} of {kind}", f"auto v = {ours} ;; {ndx or name + '(v, 1)'}",
                f"v = {numpys} ;; {numpy}", torch and f"v = {torchs} ;; {torch}", on=on + " x[m]",
                dtypes="float64", scale=COSTLY, on_view=True)
            for kind, (ours, numpys, torchs, on) in views.items()]


REDUCTIONS = [
    *along("sum", "a.sum(AXIS)", "a.sum(AXIS)", dtypes=NUMBERS + " bool"),
    *along("sum of narrow rows", "a.sum(AXIS)", "a.sum(AXIS)", axes="0 1", scale=NARROW),
    Row("sum of a middle axis", "sum(a, 1)", "a.sum(1)", "a.sum(1)", on="a[n,m//2,2]"),
    *along("prod", "a.prod(AXIS)", "a.prod(AXIS)", on="a:sign", dtypes=INEXACT + " int64"),
    *along("mean", "a.mean(AXIS)", "a.mean(AXIS)", on="a:positive", dtypes=FLOATS + " complex128"),
    *along("mean of integers", "a.mean(AXIS)", "a.mean(dtype=torch.float64, dim=AXIS)",
           dtypes="int32 uint8"),
    *along("var", "a.var(AXIS)", "torch.var(a, AXIS, correction=0)", dtypes=INEXACT + " bfloat16"),
    *along("stddev", "a.std(AXIS)", "torch.std(a, AXIS, correction=0)"),
    *along("max", "a.max(AXIS)", "a.amax(AXIS)", dtypes=ORDERED),
    *along("max of narrow rows", "a.max(AXIS)", "a.amax(AXIS)", axes="0 1", scale=NARROW),
    *along("min", "a.min(AXIS)", "a.amin(AXIS)"),
    *along("argmax", "a.argmax(AXIS)", "a.argmax(AXIS)", dtypes=FLOATS + " int32 uint8"),
    *along("argmin", "a.argmin(AXIS)", "a.argmin(AXIS)"),
    *along("argmin of narrow rows", "a.argmin(AXIS)", "a.argmin(AXIS)", axes="1", scale=NARROW),
    *along("all_of", "a.all(AXIS)", "a.all(AXIS)", on="a:one", dtypes="bool float32"),
    *along("any_of", "a.any(AXIS)", "a.any(AXIS)", on="a:zero", dtypes="bool float32"),
    *along("count_nonzero", "np.count_nonzero(a, AXIS)", "a.count_nonzero(AXIS)",
           dtypes="bool float32 int64"),
    *along("logsumexp", "scipy.special.logsumexp(a, AXIS)", "a.logsumexp(AXIS)", axes="0 1"),
    Row("logsumexp axis all", "logsumexp(a)", "scipy.special.logsumexp(a)", "a.logsumexp((0, 1))"),
    *along("nansum", "np.nansum(a, AXIS)", "a.nansum(AXIS)", on="a:gaps"),
    *along("nanmean", "np.nanmean(a, AXIS)", "a.nanmean(AXIS)", on="a:gaps"),
    *along("nanprod", "np.nanprod(a, AXIS)", "", on="a:sign_gaps"),
    *along("nanstddev", "np.nanstd(a, AXIS)", "", on="a:gaps", dtypes="float64"),
    *(row for name in ("nanvar", "nanmin", "nanmax", "nanargmin", "nanargmax")
      for row in along(name, f"np.{name}(a, AXIS)", "", on="a:gaps")),
    *along("linalg::norm", "np.linalg.norm(a, axis=AXIS)", "torch.linalg.norm(a, dim=AXIS)",
           "linalg::norm(a, {}, AXIS)", "0 1", dtypes=INEXACT),
    Row("linalg::norm axis all", "linalg::norm(a)", "np.linalg.norm(a)", "torch.linalg.norm(a)",
        dtypes=INEXACT),
    *along("linalg::vector_norm 1", "np.linalg.vector_norm(a, ord=1, axis=AXIS)",
           "torch.linalg.vector_norm(a, 1, AXIS)", "linalg::vector_norm(a, AXIS, 1)", "0 1"),
    Row("linalg::matrix_norm 1", "linalg::matrix_norm(a, 1)", "np.linalg.matrix_norm(a, ord=1)",
        "torch.linalg.matrix_norm(a, 1)"),
]

SCANS = [
    *along("cumsum", "a.cumsum(AXIS)", "a.cumsum(AXIS)", axes="0 1",
           dtypes=INEXACT + " int32 int64"),
    Row("cumsum axis all", "cumsum(a)", "a.cumsum()", "a.ravel().cumsum(0)",
        dtypes="float64 float32 int64"),
    *along("cumprod", "a.cumprod(AXIS)", "a.cumprod(AXIS)", axes="0 1", on="a:sign"),
    *along("nancumsum", "np.nancumsum(a, AXIS)", "", on="a:gaps", dtypes="float64"),
    *along("nancumprod", "np.nancumprod(a, AXIS)", "", on="a:sign_gaps", dtypes="float64"),
    *along("diff", "np.diff(a, 1, AXIS)", "a.diff(1, AXIS)", "diff(a, 1, AXIS)", "0 1",
           dtypes=REAL + " int32"),
]

FLAT = {"on": "a:spread[n*m]", "scale": COSTLY}
KEYS = REAL + " int32 int64"
SORTING = [
    *along("sort", "np.sort(a, AXIS)", "a.sort(AXIS).values", axes="0 1", on="a:spread",
           dtypes=KEYS, scale=COSTLY),
    Row("sort of a vector", "sort(a)", "np.sort(a)", "a.sort().values", dtypes=ORDERED, **FLAT),
    Row("sort of narrow rows", "sort(a)", "np.sort(a)", "a.sort().values", scale=NARROW),
    *along("argsort", "a.argsort(AXIS, stable=True)", "a.argsort(dim=AXIS, stable=True)",
           axes="0 1", scale=COSTLY),
    Row("argsort of a vector", "argsort(a)", "a.argsort(stable=True)", "a.argsort(stable=True)",
        dtypes=KEYS + " uint8", **FLAT),
    Row("sort_in_place", "w.assign(a); sort_in_place(w, 1); w", "w[...] = a; w.sort(); w",
        on="a w", scale=COSTLY),
    *along("top_k", "np.flip(np.sort(np.partition(a, -3, AXIS).take([-3, -2, -1], AXIS), AXIS), "
           "AXIS)", "a.topk(3, AXIS).values", "top_k(a, 3, AXIS).values", "0 1", scale=COSTLY),
    Row("top_k of a vector", "top_k(a, n).values", "np.sort(np.partition(a, -n)[-n:])[::-1]",
        "a.topk(n).values", **FLAT),
    *(Row(f"searchsorted in {title}", "searchsorted(s, a)", "s.searchsorted(a)",
          "torch.searchsorted(s, a)", on=f"s:ascending[{length}] a:spread", scale=COSTLY,
          dtypes=REAL + " int64") for title, length in [("few", "m"), ("many", "n*m")]),
    *(Row(f"isin of {kind}", "isin(a, b)", "np.isin(a, b)", on=f"a:{kind} b:{kind}[m]",
          dtypes=dtypes, scale=COSTLY)
      for kind, dtypes in [("labels", "int64 int32 float64"), ("spread", "int64")]),
    Row("isin among three", "isin(a, b)", "np.isin(a, b)", "torch.isin(a, b)", on="a b[3]",
        dtypes="int64", scale=COSTLY),
    Row("unique", "unique(a)", "np.unique(a)", "a.unique()", dtypes=REAL, **FLAT),
    Row("unique of labels", "unique(a)", "np.unique(a)", "a.unique()", on="a:labels",
        dtypes="int64 int32", scale=COSTLY),
    Row("unique_counts", "unique_counts(a).counts", "np.unique_counts(a).counts",
        "a.unique(return_counts=True)[1]", on="a:labels", dtypes="int64 float32", scale=COSTLY),
    Row("unique_all", "unique_all(a).inverse_indices", "np.unique_all(a).inverse_indices",
        on="a:labels", dtypes="int64 float32", scale=COSTLY),
]

OBSERVED = scale((3, 8), (8, 5000), (8, 50_000), (8, 500_000))
STATISTICS = [
    *along("median", "np.median(a, AXIS)", "", on="a:positive", dtypes=REAL + " int32",
           scale=COSTLY),
    *along("nanmedian", "np.nanmedian(a, AXIS)", "", on="a:gaps", dtypes="float64", scale=COSTLY),
    *along("quantile", "np.quantile(a, [0.1, 0.9], AXIS)", "",
           "quantile(a, {0.1, 0.9}, AXIS)", scale=COSTLY),
    *along("nanquantile", "np.nanquantile(a, 0.9, AXIS)", "a.nanquantile(0.9, AXIS)",
           "nanquantile(a, 0.9, AXIS)", on="a:gaps", dtypes="float64", scale=COSTLY),
    Row("histogram", "histogram(a, 64, {.range = {{0, 1024}}}).counts",
        "np.histogram(a, 64, (0, 1024))[0]", "a.histc(64, 0, 1024)", on="a:labels"),
    Row("histogram with edges", "histogram(a, e).counts", "np.histogram(a, e)[0]",
        "a.histogram(e).hist", on="a:spread e:ascending[m]", dtypes="float64", scale=COSTLY),
    Row("bincount", "bincount(a)", "np.bincount(a)", "a.bincount()", on="a:labels[n*m]",
        dtypes="int64 int32 uint8"),
    Row("bincount with weights", "bincount(i, {.weights = a})", "np.bincount(i, a)",
        "i.bincount(a)", on="i:row[n*m] a[n*m]", dtypes="float64"),
    Row("cov", "cov(a)", "np.cov(a, dtype=dtype)", "a.cov()", scale=PRODUCT),
    Row("cov of few variables", "cov(a)", "np.cov(a, dtype=dtype)", "a.cov()", scale=OBSERVED),
    Row("corrcoef", "corrcoef(a)", "np.corrcoef(a, dtype=dtype)", "a.corrcoef()", scale=PRODUCT),
]

VIEWS = [
    *on_views("sum", "v.sum(1)", "v.sum(1)"),
    *on_views("max", "v.max(1)", "v.amax(1)"),
    *on_views("argmax", "v.argmax(1)", "v.argmax(1)"),
    *on_views("var", "v.var(1)", "v.var(1, correction=0)"),
    *on_views("nanmean", "np.nanmean(v, 1)", "v.nanmean(1)"),
    *on_views("logsumexp", "scipy.special.logsumexp(v, 1)", "v.logsumexp(1)"),
    *on_views("median", "np.median(v, 1)", ""),
    *on_views("top_k", "np.sort(v)[:, :-3:-1]", "v.topk(2).values", "top_k(v, 2).values"),
    *on_views("cumsum", "v.cumsum(1)", "v.cumsum(1)"),
    *on_views("operator+", "v + x", "v + x", "v + x"),
    *on_views("take", "v[[0, 2]]", "v[[0, 2]]", "take(v, array<Index>({0, 2}), 0)"),
    *on_views("matmul", "v @ x", "v @ x", "matmul(v, x)"),
    *on_views("vecdot", "np.vecdot(v, x)", "torch.linalg.vecdot(v, x)", "vecdot(v, x)"),
    *on_views("einsum", "np.einsum('ij,j', v, x)", "torch.einsum('ij,j', v, x)",
              'einsum("ij,j", v, x)'),
    *on_views("histogram", "np.histogram(v)[0]", "", "histogram(v).counts"),
    *on_views("linalg::vector_norm", "np.linalg.vector_norm(v, axis=1)", "v.norm(dim=1)"),
]

FAMILIES = {"reductions": REDUCTIONS, "scans": SCANS, "sorting": SORTING,
            "statistics": STATISTICS, "on views": VIEWS}
