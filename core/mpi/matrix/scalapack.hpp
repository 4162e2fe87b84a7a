// ScaLAPACK's routines for matrices of one of its four dtypes. All are collective, and the caller
// has checked the arguments.
#pragma once

#include "mpi/matrix/tiles.hpp"

namespace ndx::mpi::scalapack {

/// Not collective. It throws unless the backend loads and the matrices fit ScaLAPACK's integers
/// `copies` times over. The terms name the backend, since ranks that round differently may branch
/// differently.
Terms checked_terms(std::string_view operation, const Matrix& a, const Matrix* b, int copies,
                    const std::string& options = {});

/// C = op(A) B, where op is 'N', 'T' or 'C', over the first `m`, `n` and `k` rows or columns.
void gemm(char op, Index m, Index n, Index k, const Matrix& a, const Matrix& b, const Matrix& c);
/// Overwrites B with the solution for a triangle of the first rows and columns of A.
void trsm(Uplo, const Matrix& a, const Matrix& b);
/// Zeroes what lies outside a triangle.
void keep_triangle(Uplo, const Matrix&);
/// Copies the first rows of a matrix to another with as many columns.
void copy_rows(Index count, const Matrix& from, const Matrix& to);
/// Exchanges two rows (0) or columns (1).
void swap(int axis, const Matrix&, Index first, Index second);

/// These overwrite their arguments, and give LAPACK's `info`, the same on every rank.
/// \{
int gesv(std::string_view operation, const Matrix& a, const Matrix& b);
int potrf(Uplo, const Matrix& a);
/// For the first `m` rows of A, which must have full rank. B has at least as many rows as A has
/// columns.
int gels(std::string_view operation, Index m, const Matrix& a, const Matrix& b);
int heevd(std::string_view operation, Uplo, const Matrix& a, const NDArray& values,
          const Matrix& vectors);
/// Without U and VT if they are null.
int gesvd(std::string_view operation, const Matrix& a, const NDArray& s, const Matrix* u,
          const Matrix* vt);
/// \}

}  // namespace ndx::mpi::scalapack
