/// \file
/// NumPy's linalg, on the current backend.
///
/// Inputs are never changed, and axes before the last two are a batch. Integers and booleans are
/// taken as float64, and the half types as float32. A singular, indefinite or non-finite matrix is
/// a LinAlgError unless a contract says otherwise.
#pragma once

#include <concepts>
#include <optional>

#include "ndx/blas.hpp"
#include "ndx/products.hpp"
#include "ndx/reductions.hpp"

namespace ndx::linalg {

using ndx::dot;
using ndx::einsum;
using ndx::kron;
using ndx::matmul;
using ndx::matrix_transpose;
using ndx::outer;
using ndx::tensordot;
using ndx::vecdot;

/// A = P L U, for a permutation matrix P and an L with ones on its diagonal.
struct Lu {
  NDArray p, l, u;
};
/// A = Q R.
struct Qr {
  NDArray q, r;
};
/// A = U diag(s) VT, with s real and descending.
struct Svd {
  NDArray u, s, vt;
};
/// Real eigenvalues, ascending, and orthonormal eigenvectors as columns.
struct Eigh {
  NDArray values, vectors;
};
/// Complex eigenvalues, in no order, and complex eigenvectors as columns of norm 1.
struct Eig {
  NDArray values, vectors;
};
/// The result of lstsq.
struct Lstsq {
  NDArray x;                ///< The solution of least norm.
  Index rank;               ///< The singular values that were kept; of a batch, the fewest.
  NDArray singular_values;  ///< All of them, descending.
};
/// A determinant as sign * exp(logabsdet): 0 and -inf for a singular matrix.
struct Slogdet {
  NDArray sign, logabsdet;
};

/// For an m x n matrix, Q has min(m, n) columns, has m, or is left empty.
enum class QrMode { reduced, complete, r };
/// Options of svd.
struct SvdOptions {
  bool full_matrices = false;  ///< Whether U and VT are square.
};
/// Which singular values pinv and matrix_rank take as 0: those up to the larger of the two limits.
struct RankOptions {
  /// Relative to the largest; 0 if only `tol` is given. With neither, the rank is lstsq's.
  std::optional<double> rtol = {};
  std::optional<double> tol = {};     ///< Absolute.
  bool hermitian = false;             ///< Whether to use the lower triangle alone, which is faster.
  std::optional<NDArray> rtols = {};  ///< In place of `rtol`: real, and broadcast to the batch.
};

/// NumPy's `ord`: a number, which may be infinite, "fro", "nuc", or ndx::none for the default.
struct NDX_API NormOrder {
  /// Which of them it is.
  enum class Kind { standard, number, frobenius, nuclear };

  /// The default of the function that takes it.
  NormOrder(std::nullopt_t = std::nullopt) {}
  /// The order p, such as 1, -2 or infinity.
  template <class T>
  requires std::integral<T> || std::floating_point<T> NormOrder(T value)
      : kind(Kind::number), number(static_cast<double>(value)) {}
  /// "fro" or "nuc"; any other name is a ValueError.
  NormOrder(const char* name);

  Kind kind = Kind::standard;  ///< Says whether `number` holds.
  double number = 2;           ///< For Kind::number.
};

/// X for which A X = B. A `b` of rank 1 is a vector; otherwise it holds matrices, and the two
/// batches broadcast.
NDX_API NDArray solve(const NDArray& a, const NDArray& b);
/// solve for op(A), where A is one triangle of `a`.
NDX_API NDArray solve_triangular(const NDArray& a, const NDArray& b, Uplo,
                                 Transpose = Transpose::none, Diagonal = Diagonal::non_unit);
/// The X that minimises |A X - B|, for any shape and rank of A. Singular values up to `rcond` times
/// the largest count as 0. Without it the rank is judged on columns scaled to one length too, by a
/// cut-off that does not grow with the rows (docs/reference/linear-algebra.md). Works in float64.
NDX_API Lstsq lstsq(const NDArray& a, const NDArray& b, std::optional<double> rcond = {});
/// The inverse.
NDX_API NDArray inv(const NDArray&);
/// The Moore-Penrose inverse, for any shape and rank, with the precision and default limit of
/// lstsq.
NDX_API NDArray pinv(const NDArray&, const RankOptions& = {});
/// The same with RankOptions::rtol alone, as NumPy's `pinv(a, rcond)`.
NDArray pinv(const NDArray& a, std::floating_point auto rcond) { return pinv(a, {.rtol = rcond}); }
/// The determinant: 0 for a singular matrix.
NDX_API NDArray det(const NDArray&);
/// The determinant in a form that does not overflow.
NDX_API Slogdet slogdet(const NDArray&);
/// A square matrix to an integer power. Unless that is negative, the dtype stays as it is.
NDX_API NDArray matrix_power(const NDArray&, Index exponent);
/// There is no fractional power.
void matrix_power(const NDArray&, std::floating_point auto) = delete;

/// The LU decomposition with row pivoting, for any shape and rank.
NDX_API Lu lu(const NDArray&);
/// The QR decomposition, thin by default.
NDX_API Qr qr(const NDArray&, QrMode = QrMode::reduced);
/// L for which A = L L^H, or U for which A = U^H U, from that triangle of A alone.
NDX_API NDArray cholesky(const NDArray&, Uplo = Uplo::lower);
/// The singular value decomposition, thin by default.
NDX_API Svd svd(const NDArray&, SvdOptions = {});
/// The singular values alone.
NDX_API NDArray svdvals(const NDArray&);
/// The eigenvalues and eigenvectors of a symmetric or Hermitian matrix, from one triangle.
NDX_API Eigh eigh(const NDArray&, Uplo = Uplo::lower);
/// Its eigenvalues alone.
NDX_API NDArray eigvalsh(const NDArray&, Uplo = Uplo::lower);
/// The eigenvalues and right eigenvectors of a square matrix.
NDX_API Eig eig(const NDArray&);
/// Its eigenvalues alone.
NDX_API NDArray eigvals(const NDArray&);

/// The number of singular values that are not 0, as int64. A vector counts as one row.
NDX_API NDArray matrix_rank(const NDArray&, const RankOptions& = {});
/// The same with RankOptions::tol alone, as NumPy's `matrix_rank(a, tol)`.
NDArray matrix_rank(const NDArray& a, std::floating_point auto tol) {
  return matrix_rank(a, {.tol = tol});
}
/// The condition number in a matrix norm, by default 2: infinite for a singular matrix.
NDX_API NDArray cond(const NDArray&, NormOrder = {});
/// A vector norm over one axis or a matrix norm over two, without needless overflow or underflow.
/// The default order is the Euclidean norm, which takes any number of axes. NaN and infinity pass
/// through, except in the orders that need singular values. The half types stay as they are.
NDX_API NDArray norm(const NDArray&, NormOrder = {}, const Axes& = all, ReduceOptions = {});
/// A vector norm of the elements over any axes.
NDX_API NDArray vector_norm(const NDArray&, const Axes& = all, double order = 2,
                            ReduceOptions = {});
/// A matrix norm over the last two axes, by default "fro".
NDX_API NDArray matrix_norm(const NDArray&, NormOrder = {}, ReduceOptions = {});
/// ndx::trace over the last two axes.
NDX_API NDArray trace(const NDArray&, Index offset = 0);

}  // namespace ndx::linalg
