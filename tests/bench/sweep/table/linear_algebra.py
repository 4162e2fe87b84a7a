"""Rows for products and for ndx::linalg."""

from typing import Any

from .row import (BATCH, FACTOR, INEXACT, ITERATED, MATRIX, NARROW, PRODUCT, REAL, Row, scale,
                  squares)

MATMUL = ("matmul(a, b)", "a @ b", "a @ b")
SLIM = scale((4, 4), (1000, 16), (20_000, 16), (200_000, 16))
STACK = scale((2, 4), (16, 32), (50, 64), (500, 64))


def einsum(subscripts: str, on: str, **more: Any) -> Row:
    operands = ", ".join(word[0] for word in on.split())
    many = ", optimize=True" if subscripts.count(",") > 1 or more.get("scale") else ""
    return Row(f"einsum {subscripts}", f'einsum("{subscripts}", {operands})',
               f"np.einsum('{subscripts}', {operands}{many})",
               f"torch.einsum('{subscripts}', {operands})", on=on, **more)


PRODUCTS = [
    Row("matmul", *MATMUL, on="a b", dtypes=INEXACT + " complex64", scale=PRODUCT),
    Row("matmul of halves", "matmul(a, b)", "", "a @ b", on="a b", dtypes="bfloat16 float16",
        scale=squares(4, 64, 186, 400)),
    *(Row(f"matmul of {title} halves", f"matmul(a, {ours})", "", f"a @ {theirs}", on=on,
          dtypes="bfloat16", scale=sizes)
      for title, ours, theirs, on, sizes in [
          ("large", "b", "b", "a b", squares(4, 128, 464, 1000)),
          ("transposed", "b.transpose()", "b.T", "a b", squares(4, 128, 464, 1000)),
          ("a few rows of", "b.transpose()", "b.T", "a[8,m] b", MATRIX),
          ("slim rows of", "b", "b", "a b[m,m]", SLIM),
          ("a vector of", "b", "b", "a[n] b", MATRIX),
          ("a stack of", "b", "b", "a[n,m,m] b[n,m,m]", STACK)]),
    Row("matmul of integers", *MATMUL, on="a b", dtypes="int32 int64 int8", scale=ITERATED),
    *(Row(f"matmul of {title} integers", *MATMUL, on=on, dtypes="int64 int32", scale=sizes)
      for title, on, sizes in [("a vector of", "a[n] b", MATRIX),
                               ("narrow rows of", "a b[m,m]", NARROW),
                               ("tiny matrices of", "a[n,m,m] b[n,m,m]", BATCH)]),
    Row("matmul by a vector", *MATMUL, on="a b[m]", dtypes=INEXACT + " bfloat16 int32",
        scale=MATRIX),
    Row("matmul of a vector", *MATMUL, on="a[n] b", dtypes=INEXACT, scale=MATRIX),
    Row("matmul of narrow rows", *MATMUL, on="a b[m,m]", scale=NARROW),
    Row("matmul of slim rows", *MATMUL, on="a b[m,m]", scale=SLIM),
    *(Row(f"matmul of a {title} transpose by itself", "matmul(a.transpose(), a)", "a.T @ a",
          "a.T @ a", scale=sizes)
      for title, sizes in [("narrow", NARROW), ("slim", SLIM), ("square", PRODUCT)]),
    Row("matmul of tiny matrices", *MATMUL, on="a[n,m,m] b[n,m,m]", dtypes=INEXACT, scale=BATCH),
    Row("matmul of a stack", *MATMUL, on="a[n,m,m] b[n,m,m]", scale=STACK),
    Row("dot", "dot(a, b)", "a.dot(b)", "a.dot(b)", on="a:positive[n*m] b:positive[n*m]",
        dtypes=INEXACT + " int64"),
    Row("inner", "inner(a, b)", "np.inner(a, b)", "a.inner(b)", on="a b", scale=PRODUCT),
    Row("vdot", "vdot(a, b)", "np.vdot(a, b)", "a.vdot(b)", on="a:positive[n*m] b:positive[n*m]",
        dtypes="complex128 complex64"),
    *(Row(f"vecdot axis {axis}", f"vecdot(a, b, {axis})", f"np.vecdot(a, b, axis={axis})",
          f"torch.linalg.vecdot(a, b, dim={axis})", on="a b", dtypes=INEXACT) for axis in (0, 1)),
    Row("outer", "outer(a, b)", "np.outer(a, b)", "a.outer(b)", on="a[n] b[m]", dtypes=INEXACT),
    Row("kron", "kron(a, b)", "np.kron(a, b)", "a.kron(b)", on="a[n//2,m//2] b[2,2]"),
    Row("tensordot", "tensordot(a, b)", "np.tensordot(a, b)", "torch.tensordot(a, b)",
        on="a[n,m//4,4] b[m//4,4,n]", scale=PRODUCT),
    Row("trace", "trace(a)", "a.trace()", "a.trace()", on="a:positive", scale=MATRIX),
    Row("linalg::trace", "linalg::trace(a)", "np.linalg.trace(a)", "a.diagonal(0, 1, 2).sum(1)",
        on="a[n,m,m]", scale=BATCH),
    einsum("ij,ij->i", "a b"),
    einsum("ij->j", "a"),
    einsum("ij,jk,kl->il", "a b c", scale=PRODUCT),
    einsum("bij,bkj->bik", "a[n,m,m] b[n,m,m]", scale=STACK),
    Row("bilinear_products", "bilinear_products(a, x)", "a @ x @ x", "a @ x @ x",
        on="a[n,m,m] x[m]", scale=STACK),
]


def linalg(name: str, on: str, ours: str = "", theirs: str = "", arguments: str = "a",
           batched: bool = False, **more: Any) -> list[Row]:
    """A function that the libraries name alike; `ours` and `theirs` pick from its result."""
    text = f"{name}({arguments})"
    more = {"ndx": f"linalg::{text}{ours}", "numpy": f"np.linalg.{text}{theirs}",
            "torch": f"torch.linalg.{text}{theirs}", "dtypes": "float64 float32 complex128",
            "scale": FACTOR} | more
    rows = [Row(f"linalg::{name}", on=on, **more)]
    if batched:
        rows.append(Row(f"linalg::{name} of tiny matrices",
                        on=" ".join(word + "[n,m,m]" for word in on.split()),
                        **more | {"dtypes": REAL, "scale": BATCH}))
    return rows


LINALG = [
    *linalg("solve", "a:regular b", arguments="a, b", batched=True),
    Row("linalg::solve for a vector", "linalg::solve(a, b)", "np.linalg.solve(a, b)",
        "torch.linalg.solve(a, b)", on="a:regular b[n]", scale=FACTOR),
    Row("linalg::solve_triangular", "linalg::solve_triangular(a, b, Uplo::upper)",
        "scipy.linalg.solve_triangular(a, b)", "torch.linalg.solve_triangular(a, b, upper=True)",
        on="a:regular b", scale=FACTOR),
    *linalg("lstsq", "a[2*n,n] b[2*n,2]", ".x", "[0]", "a, b", scale=ITERATED,
            torch="torch.linalg.lstsq(a, b, driver='gelsd')[0]"),
    *linalg("inv", "a:regular", batched=True),
    *linalg("pinv", "a:regular", scale=ITERATED),
    *linalg("det", "a:regular", batched=True),
    *linalg("slogdet", "a:definite", ".logabsdet", "[1]", batched=True),
    *linalg("matrix_power", "a:regular", arguments="a, 5"),
    *linalg("lu", "a:regular", ".u", "[2]", numpy="scipy.linalg.lu(a)[2]"),
    *linalg("qr", "a:regular", ".r", "[1]", batched=True, compare="magnitudes"),
    *linalg("cholesky", "a:definite", batched=True),
    *linalg("svd", "a", ".s", "[1]", batched=True, scale=ITERATED),
    *linalg("svdvals", "a", scale=ITERATED),
    *linalg("eigh", "a:definite", ".values", "[0]", batched=True, scale=ITERATED),
    *linalg("eigvalsh", "a:definite", batched=True, scale=ITERATED),
    *linalg("eig", "a", ".values", "[0]", scale=ITERATED, compare="spectrum"),
    *linalg("eigvals", "a", scale=ITERATED, compare="spectrum"),
    *linalg("matrix_rank", "a:regular", scale=ITERATED, dtypes="float64"),
    *linalg("cond", "a:regular", scale=ITERATED, dtypes="float64"),
]

FAMILIES = {"products": PRODUCTS, "linalg": LINALG}
