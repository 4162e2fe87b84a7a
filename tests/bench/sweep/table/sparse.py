"""Rows for sparse matrices: `s` and `t` are n x n, with m entries in each row."""

import re
from typing import Any

from .row import REAL, Row, scale

ENTRIES = scale((4, 2), (1000, 10), (10_000, 10), (100_000, 10))
WITH_DENSE = scale((4, 2), (200, 10), (632, 10), (2000, 10))
PARTS = "u:positive[n*m] v:positive[n*m] i:pattern[n*m] j:pattern[n*m] p:pointers[n+1] "


def sparse(title: str, ndx: str, scipy: str, torch: str = "", on: str = "", coo: bool = False,
           **more: Any) -> Row:
    def spell(text: str, form: str) -> str:
        made = [form.format(name, values, columns)
                for name, values, columns in [("s", "u", "i"), ("t", "v", "j")]
                if re.search(rf"\b{name}\b(?<!\.t)", text)]
        if not made:
            return text
        return "; ".join(made) + ("; " if " ;; " in text else " ;; ") + text

    return Row(f"sparse::{title}",
               spell(ndx, "auto {} = sparse::Csr({}, {}, p, {{n, n}})" + ".to_coo()" * coo),
               spell(scipy, "{} = scipy.sparse.csr_array(({}, {}.astype(np.int32), "
                            "p.astype(np.int32)), (n, n))" + ".tocoo()" * coo),
               spell(torch, "{0} = torch.sparse_csr_tensor(p, {2}, {1}, (n, n))"),
               on=PARTS + on, **{"dtypes": "float64", "scale": ENTRIES} | more)


def members(name: str) -> list[Row]:
    """What both formats have."""
    coo = name == "Coo"
    # A transposed coo_array is unsorted, where a Coo is always in order.
    return [
        sparse(f"{name}::{name} from dense", f"auto d = s.to_dense() ;; sparse::{name}(d)",
               f"d = s.toarray() ;; scipy.sparse.{name.lower()}_array(d)", scale=WITH_DENSE),
        sparse(f"{name}::to_dense", "s.to_dense()", "s.toarray()", coo=coo, scale=WITH_DENSE),
        sparse(f"{name}::transpose", "s.transpose()", "s.T.tocsr()", coo=coo),
        sparse(f"{name}::astype", "s.astype(DType::float32)", "s.astype(np.float32)", coo=coo),
        sparse(f"{name}::without_zeros", "s.without_zeros()",
               "r = s.copy(); r.eliminate_zeros(); r", coo=coo),
        sparse(f"{name}::operator() of rows", "s(range(1, n / 2))", "s[1:n // 2]", coo=coo),
        sparse(f"{name}::operator() of columns", "s(all, range(1, n / 2))", "s[:, 1:n // 2]",
               coo=coo),
        *(sparse(f"operator{symbol} of two {name}", f"s {symbol} t", f"s {symbol} t", coo=coo)
          for symbol in "+-*"),
        sparse(f"operator* of a {name} and a number", "s * 3", "s * 3", coo=coo),
        sparse(f"operator/ of a {name}", "s / 3", "s / 3", coo=coo),
        *(sparse(f"sum of a {name} axis {axis}", f"sum(s, {axis})",
                 f"s.sum({axis.replace('all', '')})", coo=coo) for axis in ("all", "0", "1")),
        sparse(f"diagonal of a {name}", "diagonal(s)", "s.diagonal()", coo=coo),
        sparse(f"matmul of a {name} by a vector", "matmul(s, x)", "s @ x", "" if coo else "s @ x",
               "x[n]", coo, dtypes=REAL),
    ]


SPARSE = [
    *members("Csr"),
    *members("Coo"),
    sparse("Coo::Coo from entries", "auto c = stack({i, j}, 1) ;; sparse::Coo(u, c, {n, n})",
           "scipy.sparse.coo_array((u, (i, j)), (n, n)).tocsr()"),
    sparse("Coo::permute", "s.permute({1, 0})", "s.T.tocsr()", coo=True),
    sparse("Coo::to_csr", "s.to_csr()", "s.tocsr()", coo=True),
    sparse("Csr::to_coo", "s.to_coo()", "s.tocoo(copy=False)"),
    sparse("operator+ with a dense matrix", "s + a", "s + a", on="a[n,n]", scale=WITH_DENSE),
    sparse("matmul by a matrix", "matmul(s, x)", "s @ x", "s @ x", "x[n,16]", dtypes=REAL),
    sparse("matmul of a vector", "matmul(x, s)", "x @ s", on="x[n]"),
    sparse("matmul of a matrix", "matmul(x, s)", "x @ s", on="x[16,n]"),
    sparse("matmul of two Csr", "matmul(s, t)", "s @ t",
           scale=scale((4, 2), (300, 10), (2000, 10), (20_000, 10))),
]

FAMILIES = {"sparse": SPARSE}
