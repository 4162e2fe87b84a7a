/// \file
/// The third of a backend's three interfaces: LAPACK on arrays of any layout.
#pragma once

#include <optional>

#include "ndx/blas.hpp"
#include "ndx/linalg.hpp"

namespace ndx {

/// The norm in which a condition number is estimated.
enum class ConditionNorm { one, infinity };
/// Whether to compute eigenvectors as well as values.
enum class EigenJob { values, vectors };
/// A generalised eigenproblem: A x = w B x, A B x = w x, or B A x = w x.
enum class EigenProblem { ax_wbx, abx_wx, bax_wx };

/// One backend's LAPACK; a small value. Dtypes are as in Blas, and each routine serves complex
/// arrays under its real name. A right-hand side is a vector or a matrix of columns. Only the
/// arrays that a contract names are written; they may overlap the inputs, but not each other.
/// A non-finite, singular or indefinite matrix is a LinAlgError, and leaves everything unchanged.
class NDX_API Lapack {
public:
  /// The LAPACK of that backend, as Backend::lapack() gives it.
  explicit Lapack(Backend owner) : backend_(owner) {}

  /// The backend that does the work.
  Backend backend() const { return backend_; }

  /// Replaces A, which may be singular, by L below the diagonal and U on and above it. Returns
  /// int64 pivots: row i was swapped with row pivots(i), for each i in turn.
  NDArray getrf(Destination a) const;
  /// P, L and U from getrf's results.
  linalg::Lu unpack_lu(const NDArray& lu, const NDArray& pivots) const;
  /// B = op(A)^-1 B, from getrf's results.
  void getrs(const NDArray& lu, const NDArray& pivots, Destination b,
             Transpose = Transpose::none) const;
  /// Replaces getrf's result by the inverse of A.
  void getri(Destination lu, const NDArray& pivots) const;
  /// Estimates 1 / cond(A) from getrf's result and the norm of A; 0 if A is singular.
  double gecon(const NDArray& lu, double a_norm, ConditionNorm = ConditionNorm::one) const;

  /// Replaces one triangle of a positive definite A by its Cholesky factor, and zeroes the other.
  void potrf(Destination a, Uplo) const;
  /// B = A^-1 B, from potrf's factor.
  void potrs(const NDArray& factor, Destination b, Uplo) const;
  /// Replaces potrf's factor by the whole inverse of A.
  void potri(Destination factor, Uplo) const;
  /// Estimates 1 / cond(A) from potrf's factor and the 1-norm of A.
  double pocon(const NDArray& factor, double a_norm, Uplo) const;

  /// B = op(A)^-1 B for a triangular A.
  void trtrs(const NDArray& a, Destination b, Uplo, Transpose = Transpose::none,
             Diagonal = Diagonal::non_unit) const;
  /// Replaces a triangle by that of its inverse.
  void trtri(Destination a, Uplo, Diagonal = Diagonal::non_unit) const;
  /// Estimates 1 / cond(A) for a triangular A; 0 if it is singular.
  double trcon(const NDArray& a, Uplo, ConditionNorm = ConditionNorm::one,
               Diagonal = Diagonal::non_unit) const;

  /// A = Q R for an m x n A and k = min(m, n). The first k columns of A become Q and any others 0.
  /// R, of shape (k, n), gets the triangle.
  void geqrf(Destination a, Destination r) const;
  /// geqrf with column pivoting. Returns int64 p: column j of Q R is column p(j) of A.
  NDArray geqp3(Destination a, Destination r) const;
  /// LAPACK's own geqrf: replaces A by R above Householder reflectors, and returns their tau.
  NDArray geqrf_reflectors(Destination a) const;
  /// Replaces reflectors, in an array no wider than tall, by the first columns of Q.
  void orgqr(Destination reflectors, const NDArray& tau) const;
  /// C = op(Q) C, or C op(Q) on the right side, for the square Q of the reflectors.
  void ormqr(const NDArray& reflectors, const NDArray& tau, Destination c, Side = Side::left,
             Transpose = Transpose::none) const;

  /// Writes to X the least-squares or least-norm solution of A X = B, by QR. A must have full rank.
  void gels(const NDArray& a, const NDArray& b, Destination x) const;
  /// gels for any rank, which it returns, with `rcond` as in linalg::lstsq. The singular values go
  /// to s. It works in the arrays' dtype, and turns to double precision only where the default
  /// rank is in doubt.
  Index gelsd(const NDArray& a, const NDArray& b, Destination x, std::optional<Destination> s = {},
              std::optional<double> rcond = {}) const;

  /// Writes A = U diag(s) VT to the real vector s and, where given, to U and VT, whose shapes say
  /// whether each is thin or square.
  void gesvd(const NDArray& a, Destination s, std::optional<Destination> u = {},
             std::optional<Destination> vt = {}) const;
  /// gesvd by divide and conquer, which is faster for large matrices.
  void gesdd(const NDArray& a, Destination s, std::optional<Destination> u = {},
             std::optional<Destination> vt = {}) const;

  /// Writes the eigenvalues of a symmetric or Hermitian A, ascending, to the real vector w. The
  /// eigenvectors, if asked for, replace A as its columns. It runs syevd or heevd.
  void syev(Destination a, Destination w, Uplo = Uplo::lower, EigenJob = EigenJob::vectors) const;
  /// syev for a generalised problem with a positive definite B. It runs sygvd or hegvd.
  void sygv(Destination a, const NDArray& b, Destination w, Uplo = Uplo::lower,
            EigenJob = EigenJob::vectors, EigenProblem = EigenProblem::ax_wbx) const;
  /// Writes the eigenvalues of A to w and, where given, its left and right eigenvectors as columns
  /// of norm 1. All three are complex, of the precision of A.
  void geev(const NDArray& a, Destination w, std::optional<Destination> left = {},
            std::optional<Destination> right = {}) const;

private:
  Backend backend_;
};

}  // namespace ndx
