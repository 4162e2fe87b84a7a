/// \file
/// The arguments of the LAPACK routines. The rules at the top of blas.hpp hold here too.
///
/// Meanings are those of netlib's LAPACK, except that the backend finds its own workspace, pivots
/// are zero-based, and geev's results are always complex. A backend may assume that all input is
/// finite. INFO goes to Outcome::info and is never negative. A pointer to a result that was not
/// asked for may be null; its leading dimension is still at least 1.
#pragma once

#include "ndx/abi/types.hpp"

namespace ndx::abi {

// clang-format off

/// getrf: A = P L U in place. Row i was swapped with row pivots[i], for each i < min(m, n) in turn.
/// info: the first diagonal element of U that is zero; the factors are complete all the same.
template <class T = void> struct Getrf { Int m, n; T* a; Int lda; Int* pivots; };
/// getrs: B = op(A)^-1 B, from getrf's results.
template <class T = void> struct Getrs {
  Transpose trans; Int n, nrhs; const T* a; Int lda; const Int* pivots; T* b; Int ldb;
};
/// getri: replaces getrf's results by the inverse. info: a zero on U's diagonal.
template <class T = void> struct Getri { Int n; T* a; Int lda; const Int* pivots; };
/// gecon: estimates the reciprocal condition number from getrf's factors and the original's norm.
template <class T = void> struct Gecon {
  Norm norm; Int n; const T* a; Int lda; double a_norm; double* rcond;
};

/// potrf: replaces the triangle by its Cholesky factor. info: the order of the first leading minor
/// that is not positive. potri: replaces the factor by that triangle of the inverse. info: a zero
/// on the factor's diagonal.
template <class T = void> struct Potrf { Uplo uplo; Int n; T* a; Int lda; };
/// potrs: B = A^-1 B, from potrf's factor.
template <class T = void> struct Potrs {
  Uplo uplo; Int n, nrhs; const T* a; Int lda; T* b; Int ldb;
};
/// pocon: gecon in the 1-norm, from potrf's factor.
template <class T = void> struct Pocon {
  Uplo uplo; Int n; const T* a; Int lda; double a_norm; double* rcond;
};

/// trtrs: B = op(A)^-1 B for a triangular A. info: a zero on the diagonal.
template <class T = void> struct Trtrs {
  Uplo uplo; Transpose trans; Diagonal diag; Int n, nrhs; const T* a; Int lda; T* b; Int ldb;
};
/// trtri: inverts a triangular A in place. info: a zero on the diagonal.
template <class T = void> struct Trtri { Uplo uplo; Diagonal diag; Int n; T* a; Int lda; };
/// trcon: estimates the reciprocal condition number of a triangular A.
template <class T = void> struct Trcon {
  Norm norm; Uplo uplo; Diagonal diag; Int n; const T* a; Int lda; double* rcond;
};

/// geqrf: A = Q R in place: R in the upper triangle, and Q as min(m, n) reflectors below it and in
/// tau, in LAPACK's form, so that one backend's result may go to another's orgqr.
template <class T = void> struct Geqrf { Int m, n; T* a; Int lda; T* tau; };
/// geqp3: geqrf with column pivoting. Column j of Q R is column permutation[j] of A. The n elements
/// of `permutation` are only written.
template <class T = void> struct Geqp3 { Int m, n; T* a; Int lda; Int* permutation; T* tau; };
/// orgqr, ungqr: replaces k reflectors by the first n columns of Q; m >= n >= k.
template <class T = void> struct Orgqr { Int m, n, k; T* a; Int lda; const T* tau; };
/// ormqr, unmqr: C = op(Q) C, or C op(Q) on the right side, for Q of k reflectors and C m x n.
/// unmqr never gets `transpose`. A may change during the call, and is restored.
template <class T = void> struct Ormqr {
  Side side; Transpose trans; Int m, n, k; T* a; Int lda; const T* tau; T* c; Int ldc;
};

/// gels: the least-squares or least-norm solution of op(A) X = B, for an m x n A of full rank. B has
/// max(m, n) rows and X replaces its first ones. A is destroyed. A complex type never gets
/// `transpose`. info: a zero on the diagonal of the triangular factor.
template <class T = void> struct Gels {
  Transpose trans; Int m, n, nrhs; T* a; Int lda; T* b; Int ldb;
};
/// gelsd: gels for any rank. Singular values up to rcond times the largest count as zero; a negative
/// rcond means epsilon. s gets all min(m, n), descending. nrhs is at least 1. If A is empty the
/// rank is 0 and B is unspecified. info: no convergence.
template <class T = void> struct Gelsd {
  Int m, n, nrhs; T* a; Int lda; T* b; Int ldb; Real<T>* s; double rcond; Int* rank;
};

/// gesdd: A = U diag(s) VT, with s descending. A is destroyed. If A is empty, U and VT are
/// unspecified. info: no convergence.
template <class T = void> struct Gesdd {
  SvdJob job; Int m, n; T* a; Int lda; Real<T>* s; T* u; Int ldu; T* vt; Int ldvt;
};
/// gesvd: gesdd by QR iteration, with a choice for each side.
template <class T = void> struct Gesvd {
  SvdJob job_u, job_vt; Int m, n; T* a; Int lda; Real<T>* s; T* u; Int ldu; T* vt; Int ldvt;
};

/// syevd, heevd: the eigenvalues, ascending. The eigenvectors replace the whole of A, as columns;
/// without them the triangle is destroyed. info: no convergence.
template <class T = void> struct Syevd {
  EigenJob job; Uplo uplo; Int n; T* a; Int lda; Real<T>* w;
};
/// geev: the eigenvalues and, where the pointer is not null, the left and right eigenvectors as
/// columns of norm 1. For a real A, conjugate pairs are adjacent, the positive imaginary part
/// first. A is destroyed. info: no convergence.
template <class T = void> struct Geev {
  Int n; T* a; Int lda; Complex<T>* w; Complex<T>* vl; Int ldvl; Complex<T>* vr; Int ldvr;
};
/// sygvd, hegvd: syevd for A x = w B x (problem 1), A B x = w x (2) or B A x = w x (3). B's triangle
/// becomes its Cholesky factor. info: up to n, no convergence; n + i, B's minor i is not positive.
template <class T = void> struct Sygvd {
  Int problem; EigenJob job; Uplo uplo; Int n; T* a; Int lda; T* b; Int ldb; Real<T>* w;
};

// clang-format on

}  // namespace ndx::abi
