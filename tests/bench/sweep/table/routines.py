"""Rows for BLAS and LAPACK. Their matrices are in Fortran's order, which spares SciPy a copy."""

from typing import Any

from .row import FACTOR, ITERATED, MATRIX, PRODUCT, REAL, Row, scale

COMPLEX = "complex128"
DOUBLE = "float64"
BAND = scale((8, 3), (5000, 8), (40_000, 8), (400_000, 8))  # n columns of m diagonals
VECTORS = "x:positive[n*m] y:positive[n*m]"
UPDATED = "x[n*m] w[n*m]"


def routine(owner: str, name: str, ours: str, theirs: str, on: str, torch: str = "",
            scipy_name: str = "", **more: Any) -> Row:
    """`F` is the routine in either library."""
    finder = f"scipy.linalg.get_{owner}_funcs('{scipy_name or name}', dtype=dtype)"
    setup = f"F = {finder}" + ("; " if " ;; " in theirs else " ;; ")
    return Row(f"{owner.title()}::{name}", ours.replace("F(", f"{owner}.{name}("),
               theirs and setup + theirs, torch, on=on, order="F", **{"dtypes": DOUBLE} | more)


def blas(*arguments: Any, **more: Any) -> Row:
    return routine("blas", *arguments, **more)


def lapack(*arguments: Any, **more: Any) -> Row:
    return routine("lapack", *arguments, **{"scale": FACTOR} | more)


def kinds(real: str, complex_: str, *arguments: Any, **more: Any) -> list[Row]:
    """A symmetric routine and its Hermitian twin."""
    return [blas(real, *arguments, **more), blas(complex_, *arguments, dtypes=COMPLEX, **more)]


LOWER = "Uplo::lower"
PACKED = "p:packed[n*(n+1)//2]"
UPDATED_PACKED = "w" + PACKED[1:]
BLAS = [
    blas("rot", "auto v = x.copy() ;; F(v, w, 0.6, 0.8); w",
         "v = x.copy() ;; F(v, w, 0.6, 0.8, overwrite_x=1, overwrite_y=1)[1]", UPDATED),
    blas("rotm", "auto v = x.copy() ;; F(v, w, {0.6, 0.8, -0.8, 0.6}); w",
         "v = x.copy(); h = np.array([-1, 0.6, -0.8, 0.8, 0.6]) ;; "
         "F(v, w, h, overwrite_x=1, overwrite_y=1)[1]", UPDATED),
    blas("swap", "auto v = x.copy() ;; F(v, w); w", "v = x.copy() ;; F(v, w)[1]", UPDATED),
    blas("scal", "F(-1, w); w", "F(-1, w)", "w[n*m]", "w.mul_(-1)", dtypes=REAL),
    blas("copy", "F(x, w); w", "F(x, w)", UPDATED, "w.copy_(x)"),
    blas("axpy", "F(2, x, w); w", "F(x, w, a=2)", UPDATED, "w.add_(x, alpha=2)", dtypes=REAL),
    blas("dot", "F(x, y)", "F(x, y)", VECTORS, "x.dot(y)", dtypes=REAL),
    blas("dotc", "F(x, y)", "F(x, y)", VECTORS, "x.vdot(y)", dtypes=COMPLEX),
    *(Row(f"Blas::{name}", f"blas.{name}({first}x, y)", "np.einsum('i,i', x, y, dtype=np.float64)",
          "x.double().dot(y.double())", on=VECTORS, dtypes="float32")
      for name, first in [("dsdot", ""), ("sdsdot", "0, ")]),
    blas("nrm2", "F(x)", "F(x)", "x[n*m]", dtypes=REAL),
    blas("asum", "F(x)", "F(x)", "x[n*m]", dtypes=REAL),
    Row("Blas::iamax", "blas.iamax(x)", "scipy.linalg.blas.idamax(x)", on="x[n*m]", dtypes=DOUBLE),
    blas("gemv", "F(2, a, x, 0, w); w", "F(2, a, x, 0, w, overwrite_y=1)", "a x[n] w[n]",
         "w.addmv_(a, x, beta=0, alpha=2)", scale=MATRIX, dtypes=REAL),
    blas("gbmv", "F(2, a, m - 2, 1, x, 0, w); w", "F(n, n, m - 2, 1, 2, a, x)",
         "a[m,n] x[n] w[n]", scale=BAND),
    *kinds("symv", "hemv", f"F(2, a, x, 0, w, {LOWER}); w", "F(2, a, x, lower=1)",
           "a:definite x[n] w[n]", scale=MATRIX),
    *kinds("sbmv", "hbmv", f"F(2, a, x, 0, w, {LOWER}); w", "F(m - 1, 2, a, x, lower=1)",
           "a:band[m,n] x[n] w[n]", scale=BAND),
    *kinds("spmv", "hpmv", f"F(2, p, x, 0, w, {LOWER}); w", "F(n, 2, p, x, lower=1)",
           PACKED + " x[n] w[n]", scale=MATRIX),
    *(blas(f"t{layout}{job}", f"w.assign(x); F({matrix[0]}, w, {LOWER}); w",
           f"F({first}{matrix[0]}, x, lower=1)", matrix + " x[n] w[n]", scale=sizes)
      for layout, matrix, first, sizes in [("r", "a:regular", "", MATRIX),
                                           ("b", "a:band[m,n]", "m - 1, ", BAND),
                                           ("p", PACKED, "n, ", MATRIX)] for job in ("mv", "sv")),
    *kinds("ger", "gerc", "F(2, x, y, w); w", "F(2, x, y, a=w, overwrite_a=1)", "x[n] y[n] w",
           scale=MATRIX),
    *kinds("syr", "her", f"F(2, x, w, {LOWER}); w", "F(2, x, lower=1, a=w, overwrite_a=1)",
           "x[n] w:definite", scale=MATRIX),
    *kinds("spr", "hpr", f"F(2, x, w, {LOWER}); w", "F(n, 2, x, w, lower=1, overwrite_ap=1)",
           "x[n] " + UPDATED_PACKED, scale=MATRIX),
    *kinds("syr2", "her2", f"F(2, x, y, w, {LOWER}); w", "F(2, x, y, lower=1, a=w, overwrite_a=1)",
           "x[n] y[n] w:definite", scale=MATRIX),
    *kinds("spr2", "hpr2", f"F(2, x, y, w, {LOWER}); w",
           "F(n, 2, x, y, w, lower=1, overwrite_ap=1)", "x[n] y[n] " + UPDATED_PACKED,
           scale=MATRIX),
    blas("gemm", "F(2, a, b, 0, w); w", "F(2, a, b, 0, w, overwrite_c=1)", "a b w",
         "w.addmm_(a, b, beta=0, alpha=2)", scale=PRODUCT, dtypes=REAL),
    Row("Blas::gemm_batched", "blas.gemm_batched(1, a, b, 0, w); w", "np.matmul(a, b, out=w)",
        "torch.bmm(a, b, out=w)", on="a[8,n,n] b[8,n,n] w[8,n,n]", scale=ITERATED),
    *kinds("symm", "hemm", f"F(2, a, b, 0, w, {LOWER}); w",
           "F(2, a, b, 0, w, lower=1, overwrite_c=1)", "a:definite b w", scale=FACTOR),
    *kinds("syrk", "herk", f"F(2, a, 0, w, {LOWER}); w", "F(2, a, 0, w, lower=1, overwrite_c=1)",
           "a w", scale=FACTOR),
    *kinds("syr2k", "her2k", f"F(2, a, b, 0, w, {LOWER}); w",
           "F(2, a, b, 0, w, lower=1, overwrite_c=1)", "a b w", scale=FACTOR),
    *(blas(name, f"w.assign(b); F(2, a, w, {LOWER}); w", "F(2, a, b, lower=1)", "a:regular b w",
           scale=FACTOR) for name in ("trmm", "trsm")),
]

# SciPy's routines copy what they would overwrite, so ndx's start by assigning it.
OUR_LU = "auto f = a.copy(Order::f); auto p = lapack.getrf(f) ;; "
OUR_CHOLESKY = f"auto f = a.copy(Order::f); lapack.potrf(f, {LOWER}) ;; "
OUR_QR = "auto f = a.copy(Order::f); auto t = lapack.geqrf_reflectors(f) ;; "
LU = "f, p = scipy.linalg.lu_factor(a) ;; "
CHOLESKY = "f = scipy.linalg.cholesky(a, lower=True) ;; "
QR = "f, t = scipy.linalg.qr(a, mode='raw')[0] ;; "
REGULAR, DEFINITE = "a:regular b w", "a:definite b w"
LAPACK = [
    lapack("getrf", "w.assign(a); F(w); w", "F(a)[0]", REGULAR, "torch.linalg.lu_factor(a)[0]",
           dtypes=REAL),
    lapack("unpack_lu", OUR_LU + "F(f, p).u", "", REGULAR,
           "f, p = torch.linalg.lu_factor(a) ;; torch.lu_unpack(f, p)[2]"),
    lapack("getrs", OUR_LU + "w.assign(b); F(f, p, w); w", LU + "F(f, p, b)[0]", REGULAR),
    lapack("getri", OUR_LU + "w.assign(f); F(w, p); w", LU + "F(f, p, lwork=64 * n)[0]", REGULAR),
    lapack("gecon", OUR_LU + "F(f, 2)", LU + "F(f, 2)[0]", REGULAR),
    lapack("potrf", f"w.assign(a); F(w, {LOWER}); w", "F(a, lower=1)[0]", DEFINITE, dtypes=REAL),
    lapack("potrs", OUR_CHOLESKY + f"w.assign(b); F(f, w, {LOWER}); w",
           CHOLESKY + "F(f, b, lower=1)[0]", DEFINITE),
    lapack("potri", OUR_CHOLESKY + f"w.assign(f); F(w, {LOWER}); w", "", DEFINITE,
           "f = torch.linalg.cholesky(a) ;; f.cholesky_inverse()"),
    lapack("pocon", OUR_CHOLESKY + f"F(f, 2, {LOWER})", CHOLESKY + "F(f, 2, uplo='L')[0]",
           DEFINITE),
    lapack("trtrs", f"w.assign(b); F(a, w, {LOWER}); w", "F(a, b, lower=1)[0]", REGULAR),
    lapack("trtri", f"w.assign(a); F(w, {LOWER}); w", "F(a, lower=1)[0]", REGULAR),
    lapack("trcon", f"F(a, {LOWER})", "F(a, uplo='L')[0]", REGULAR),
    lapack("geqrf", "auto r = b.copy(Order::f) ;; w.assign(a); F(w, r); r",
           "scipy.linalg.qr(a)[1]", REGULAR, "torch.linalg.qr(a)[1]", compare="magnitudes"),
    lapack("geqp3", "auto r = b.copy(Order::f) ;; w.assign(a); F(w, r); r",
           "scipy.linalg.qr(a, pivoting=True)[1]", REGULAR, compare="magnitudes"),
    lapack("geqrf_reflectors", "w.assign(a); F(w); w", "F(a, lwork=64 * n)[0]", REGULAR,
           "a.geqrf()[0]", "geqrf"),
    lapack("orgqr", OUR_QR + "w.assign(f); F(w, t); w", QR + "F(f, t, lwork=64 * n)[0]", REGULAR),
    lapack("ormqr", OUR_QR + "w.assign(b); F(f, t, w); w",
           QR + "F('L', 'N', f, t, b, 64 * n + 4160)[0]", REGULAR),
    lapack("gels", "F(a, b, w); w", "F(a, b, lwork=64 * n)[1]", REGULAR),
    lapack("gelsd", "F(a, b, w); w", "scipy.linalg.lstsq(a, b)[0]", REGULAR, scale=ITERATED),
    *(lapack(name, "auto u = empty_like(a), v = empty_like(a) ;; F(a, w, u, v); w",
             f"scipy.linalg.svd(a, lapack_driver='{name}')[1]", "a w[n]", scale=ITERATED)
      for name in ("gesvd", "gesdd")),
    lapack("syev", "auto v = empty_like(a) ;; v.assign(a); F(v, w); w", "F(a, lower=1)[0]",
           "a:definite w[n]", "", "syevd", scale=ITERATED),
    lapack("sygv", "auto v = empty_like(a) ;; v.assign(a); F(v, b, w); w", "F(a, b)[0]",
           "a:definite b:definite w[n]", "", "sygvd", scale=ITERATED),
    lapack("geev", "auto v = empty({n}, DType::complex128) ;; F(a, v); v",
           "scipy.linalg.eigvals(a)", "a", scale=ITERATED, compare="spectrum"),
]

FAMILIES = {"BLAS": BLAS, "LAPACK": LAPACK}
