/// \file
/// The primitives of linear algebra.
///
/// A shape such as (..., m, n) is a batch of matrices of m rows, and k is min(m, n). All outputs of
/// a task have the same batch axes, to which those of each input broadcast; an only input has them
/// too. Unless it is said otherwise, the arrays share one dtype, which is float32, float64,
/// complex64 or complex128, and "real" means the real dtype of that precision. Sizes may be 0.
///
/// Except in Matmul, a NaN or an infinity among the elements that are read is a bad value, even if
/// the outputs are empty. So is an iteration that does not converge. What the mathematics leaves
/// open, such as the signs of vectors or the choice between equal pivots, is the backend's to
/// choose, alike from run to run. The error of long sums must not grow with their length: for
/// outputs in single precision no more than 8192 terms may be added one after another.
#pragma once

#include "ndx/abi/primitives.hpp"

namespace ndx::abi {

/// C = A B, for the inputs A (..., m, p) and B (..., p, n) and the output C (..., m, n). An A of
/// rank 1 is one row and a B of rank 1 one column, and C then lacks that axis. With p = 0, C is 0.
///
/// The three share any one dtype. Integers wrap, booleans use `and` and `or`, and the half types
/// are summed in at least float32 and rounded once. No term is skipped, so 0 times NaN is NaN.
struct Matmul {};

/// Solves op(A) X = B, for the inputs A (..., n, n) and B (..., n, c) and the output X (..., n, c).
/// A zero on a diagonal that is read is a bad value.
struct TriangularSolve {
  Uplo uplo;            ///< the triangle of the input that is read; the other counts as 0
  Transpose transpose;  ///< op
  Diagonal diagonal;    ///< a unit diagonal is not read
};

/// Solves A X = B by way of Lu, for the inputs A (..., n, n) and B (..., n, c) and the output
/// X (..., n, c). With A as the only input, B is the identity. What is bad for Lu is bad here.
struct Solve {
  /// Whether a matrix with a pivot of 0 gives an X full of NaN. Otherwise it is a bad value.
  bool singular_gives_nan;
};

/// What Lu writes.
enum class LuJob : std::int32_t {
  /// The permutation matrix P (..., m, m), L (..., m, k) with ones on its diagonal and zeros above,
  /// and U (..., k, n) with zeros below its diagonal.
  factors,
  /// Only (..., k): the diagonal of U, negated at each step that exchanged two rows, or all +0 if
  /// any of it is 0. Its product is the determinant.
  pivots,
};

/// A = P L U with partial pivoting, for the only input A (..., m, n). It may be singular, but a
/// pivot that overflows is a bad value.
struct Lu {
  LuJob job;  ///< decides the outputs
};

/// A = L L^H or A = U^H U, for the only input A (..., n, n). The only output has that shape, a
/// positive diagonal, and zeros in its other triangle. A matrix that is not positive definite is a
/// bad value.
struct Cholesky {
  /// The triangle that is read, and that is written. The diagonal counts as real.
  Uplo uplo;
};

/// What Qr writes.
enum class QrJob : std::int32_t {
  r_only,  ///< R (..., k, n)
  thin,    ///< R (..., k, n), and then Q (..., m, k)
  full,    ///< R (..., m, n), and then Q (..., m, m)
};

/// A = Q R, for the only input A (..., m, n) of any rank. Q has orthonormal columns, and R zeros
/// below its diagonal.
struct Qr {
  QrJob job;  ///< decides the outputs
};

/// A = U diag(s) VT, for the only input A (..., m, n). The first output is s (..., k), which is
/// real, not negative, and descending. The columns of U and the rows of VT are orthonormal.
struct Svd {
  /// With `thin`, U (..., m, k) and VT (..., k, n) follow; with `full`, U (..., m, m) and
  /// VT (..., n, n).
  SvdJob job;
};

/// A V = V diag(w), for the only input A (..., n, n), which is symmetric or Hermitian. The first
/// output is w (..., n), which is real and ascending.
struct Eigh {
  Uplo uplo;     ///< the triangle that is read; the diagonal counts as real
  EigenJob job;  ///< with `vectors`, V (..., n, n) follows, whose columns are orthonormal
};

/// A V = V diag(w), for the only input A (..., n, n). The outputs have the complex dtype of its
/// precision. The first is w (..., n), in any order.
struct Eig {
  EigenJob job;  ///< with `vectors`, V (..., n, n) follows, whose columns have norm 1
};

/// The X of least norm that minimises |A X - B|, for the inputs A (..., m, n) and B (..., m, c),
/// where k is not 0. The outputs are X (..., n, c), the singular values (..., k) as Svd gives them,
/// and the number of those that were kept (...) as int64.
struct Lstsq {
  /// Singular values up to this times the largest count as 0. It is not NaN, and a negative one
  /// stands for the precision of the dtype.
  double rcond;
};

}  // namespace ndx::abi
