/// \file
/// The arguments of the BLAS routines. Each struct has one layout for every T: the core fills it
/// with T = void, and a backend reads it with T as the call's scalar type.
///
/// Meanings and storage schemes are those of netlib's BLAS. Matrices are column-major.
///
/// A backend may assume that
/// - sizes are at least 0, and a leading dimension is at least 1 and at least the stored rows;
/// - no size, increment or leading dimension, nor a vector's size times its increment, is above
///   its Description::largest_size;
/// - an increment is never 0, and is positive for scal, rscal, nrm2, asum and iamax. With a
///   negative one the pointer is still the lowest address, which holds the last element;
/// - no output overlaps another argument, and pointers are aligned for Real<T>. The pointer to an
///   operand with no elements may be null.
///
/// It must
/// - accept empty sizes: results are then 0, and in level 3 a k of 0 leaves beta C;
/// - not read y or C when beta is 0, so that a NaN there does not survive;
/// - neither use nor write padding, the gaps between a vector's elements or the other triangle;
/// - take the imaginary parts on the diagonal of a Hermitian matrix as 0;
/// - be callable from many threads at once, and neither print nor end the process.
///
/// Vendors disagree on the following, so any result is allowed, and the core handles each itself:
/// - whether an alpha of 0 (scal's too) lets a NaN or an infinity through;
/// - iamax of a vector with a NaN, and nrm2 of one with a NaN or an infinity;
/// - gemv and gbmv when x is empty and y is not: y is either scaled by beta or left alone.
#pragma once

#include "ndx/abi/types.hpp"

namespace ndx::abi {

// clang-format off

/// rotg: the c and s for which [c s; -conj(s) c] [a; b] = [r; 0].
template <class T = void> struct Rotg { Number a, b; double* c; Number* s; Number* r; };
/// rot: (x, y) = (c x + s y, c y - s x). For complex vectors too, c and s are real.
template <class T = void> struct Rot { Int n; T* x; Int incx; T* y; Int incy; double c, s; };
/// rotmg: the modified rotation that zeroes y1; d1, d2 and x1 are updated. `parameters` has five
/// elements: flag, h11, h21, h12, h22. Those that the flag implies need not be written.
template <class T = void> struct Rotmg { double *d1, *d2, *x1; double y1; double* parameters; };
/// rotm: applies the modified rotation.
template <class T = void> struct Rotm {
  Int n; T* x; Int incx; T* y; Int incy; const double* parameters;
};
/// swap: exchanges x and y.
template <class T = void> struct Swap { Int n; T* x; Int incx; T* y; Int incy; };
/// scal: x = alpha x. rscal: the same for a complex x and a real alpha (csscal, zdscal).
template <class T = void> struct Scal { Int n; Number alpha; T* x; Int incx; };
/// copy: y = x.
template <class T = void> struct Copy { Int n; const T* x; Int incx; T* y; Int incy; };
/// axpy: y += alpha x.
template <class T = void> struct Axpy {
  Int n; Number alpha; const T* x; Int incx; T* y; Int incy;
};
/// dot: the sum of x y, unconjugated. dotc: of conj(x) y. dsdot: of float32 vectors, in float64.
template <class T = void> struct Dot {
  Int n; const T* x; Int incx; const T* y; Int incy; Number* result;
};
/// sdsdot: addend plus the sum of x y, accumulated in float64 and rounded to float32.
template <class T = void> struct Sdsdot {
  Int n; double addend; const T* x; Int incx; const T* y; Int incy; Number* result;
};
/// nrm2: the Euclidean norm, without needless overflow. asum: the sum of |real| + |imag|.
template <class T = void> struct Nrm2 { Int n; const T* x; Int incx; double* result; };
/// iamax: the zero-based position of the first largest |real| + |imag|; 0 if n is 0.
template <class T = void> struct Iamax { Int n; const T* x; Int incx; Int* result; };

/// gemv: y = alpha op(A) x + beta y, where A is m x n.
template <class T = void> struct Gemv {
  Transpose trans; Int m, n; Number alpha; const T* a; Int lda; const T* x; Int incx;
  Number beta; T* y; Int incy;
};
/// gbmv: gemv for a band with kl diagonals below the main one and ku above.
template <class T = void> struct Gbmv {
  Transpose trans; Int m, n, kl, ku; Number alpha; const T* a; Int lda; const T* x; Int incx;
  Number beta; T* y; Int incy;
};
/// symv, hemv: y = alpha A x + beta y.
template <class T = void> struct Symv {
  Uplo uplo; Int n; Number alpha; const T* a; Int lda; const T* x; Int incx;
  Number beta; T* y; Int incy;
};
/// sbmv, hbmv: symv for a band with k diagonals on each side.
template <class T = void> struct Sbmv {
  Uplo uplo; Int n, k; Number alpha; const T* a; Int lda; const T* x; Int incx;
  Number beta; T* y; Int incy;
};
/// spmv, hpmv: symv for a triangle packed by columns.
template <class T = void> struct Spmv {
  Uplo uplo; Int n; Number alpha; const T* a; const T* x; Int incx; Number beta; T* y; Int incy;
};
/// trmv: x = op(A) x. trsv: x = op(A)^-1 x.
template <class T = void> struct Trmv {
  Uplo uplo; Transpose trans; Diagonal diag; Int n; const T* a; Int lda; T* x; Int incx;
};
/// tbmv, tbsv: trmv and trsv for a band with k diagonals beside the main one.
template <class T = void> struct Tbmv {
  Uplo uplo; Transpose trans; Diagonal diag; Int n, k; const T* a; Int lda; T* x; Int incx;
};
/// tpmv, tpsv: trmv and trsv for a packed triangle.
template <class T = void> struct Tpmv {
  Uplo uplo; Transpose trans; Diagonal diag; Int n; const T* a; T* x; Int incx;
};
/// ger: A += alpha x y^T, unconjugated. gerc: A += alpha x y^H.
template <class T = void> struct Ger {
  Int m, n; Number alpha; const T* x; Int incx; const T* y; Int incy; T* a; Int lda;
};
/// syr, her: A += alpha x x^H.
template <class T = void> struct Syr {
  Uplo uplo; Int n; double alpha; const T* x; Int incx; T* a; Int lda;
};
/// spr, hpr: syr for a packed triangle.
template <class T = void> struct Spr {
  Uplo uplo; Int n; double alpha; const T* x; Int incx; T* a;
};
/// syr2, her2: A += alpha x y^H + conj(alpha) y x^H.
template <class T = void> struct Syr2 {
  Uplo uplo; Int n; Number alpha; const T* x; Int incx; const T* y; Int incy; T* a; Int lda;
};
/// spr2, hpr2: syr2 for a packed triangle.
template <class T = void> struct Spr2 {
  Uplo uplo; Int n; Number alpha; const T* x; Int incx; const T* y; Int incy; T* a;
};

/// gemm: C = alpha op(A) op(B) + beta C, where C is m x n and k is the inner size.
template <class T = void> struct Gemm {
  Transpose trans_a, trans_b; Int m, n, k; Number alpha; const T* a; Int lda; const T* b; Int ldb;
  Number beta; T* c; Int ldc;
};
/// gemm_batched: `batch` products, of which the i-th uses a + i stride_a, and so on. Strides count
/// elements and are never negative; A's and B's may be 0. `batch` and the strides have no limit.
template <class T = void> struct GemmBatched {
  Transpose trans_a, trans_b; Int m, n, k; Number alpha; const T* a; Int lda, stride_a;
  const T* b; Int ldb, stride_b; Number beta; T* c; Int ldc, stride_c; Int batch;
};
/// symm, hemm: C = alpha A B + beta C, or with B A on the right side. C is m x n.
template <class T = void> struct Symm {
  Side side; Uplo uplo; Int m, n; Number alpha; const T* a; Int lda; const T* b; Int ldb;
  Number beta; T* c; Int ldc;
};
/// syrk: C = alpha op(A) op(A)^T + beta C, where op(A) is n x k. herk: with ^H, and alpha and beta
/// real. For a complex type, syrk never gets `conjugate` and herk never gets `transpose`.
template <class T = void> struct Syrk {
  Uplo uplo; Transpose trans; Int n, k; Number alpha; const T* a; Int lda;
  Number beta; T* c; Int ldc;
};
/// syr2k: C = alpha op(A) op(B)^T + alpha op(B) op(A)^T + beta C. her2k: with ^H, the second alpha
/// conjugated, and beta real. `trans` is limited as for syrk and herk.
template <class T = void> struct Syr2k {
  Uplo uplo; Transpose trans; Int n, k; Number alpha; const T* a; Int lda; const T* b; Int ldb;
  Number beta; T* c; Int ldc;
};
/// trmm: B = alpha op(A) B, or alpha B op(A) on the right side. trsm: with op(A)^-1. B is m x n.
template <class T = void> struct Trmm {
  Side side; Uplo uplo; Transpose trans; Diagonal diag; Int m, n; Number alpha;
  const T* a; Int lda; T* b; Int ldb;
};

// clang-format on

}  // namespace ndx::abi
