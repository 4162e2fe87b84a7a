/// \file
/// Linear algebra by ScaLAPACK, whose local work runs on the current backend.
///
/// The dtypes and errors are those of ndx::linalg, and inputs are never changed. All ranks must
/// have the same backend. ScaLAPACK counts in 32 bits, so a local part holds fewer than 2^31
/// elements, and for eigh, svd and lstsq fewer than 2^29.
#pragma once

#include "ndx/mpi/matrix.hpp"

namespace ndx::mpi {

/// The product of two matrices, or of a matrix and a vector. Integers are a DTypeError.
NDX_API Matrix matmul(const Matrix& a, const Matrix& b);
/// X for which A X = B.
NDX_API Matrix solve(const Matrix& a, const Matrix& b);
/// L for which A = L L^H, or U for which A = U^H U, from that triangle of A alone.
NDX_API Matrix cholesky(const Matrix&, Uplo = Uplo::lower);

/// The result of lstsq.
struct Lstsq {
  Matrix x;    ///< The solution of least norm.
  Index rank;  ///< That of A, judged with its columns scaled to one length.
};
/// The X that minimises |A X - B|, for any shape and rank of A. It works in double precision.
NDX_API Lstsq lstsq(const Matrix& a, const Matrix& b);

/// The result of eigh.
struct Eigh {
  NDArray values;  ///< Ascending, on every rank.
  Matrix vectors;  ///< As columns.
};
/// The eigenvalues and eigenvectors of a symmetric or Hermitian matrix, from one triangle.
NDX_API Eigh eigh(const Matrix&, Uplo = Uplo::lower);

/// A = U diag(s) VT.
struct Svd {
  Matrix u;   ///< With min(m, n) columns.
  NDArray s;  ///< Descending, on every rank.
  Matrix vt;  ///< With min(m, n) rows.
};
/// The thin singular value decomposition.
NDX_API Svd svd(const Matrix&);
/// The singular values alone.
NDX_API NDArray svdvals(const Matrix&);

}  // namespace ndx::mpi
