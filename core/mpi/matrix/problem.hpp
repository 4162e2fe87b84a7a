// The checks and copies with which the functions of linear algebra begin.
#pragma once

#include "mpi/matrix/tiles.hpp"
#include "ndx/mpi/linalg.hpp"

namespace ndx::mpi {

/// None of these is collective.
/// \{
void require_matrix(std::string_view operation, const Matrix& a);
void require_square(std::string_view operation, const Matrix& a);
void require_same_rows(std::string_view operation, const Matrix& a, const Matrix& b);
bool is_finite_here(const Matrix&);
void require_finite(std::string_view operation, const char* name, const Matrix&);
Matrix working_copy(std::string_view operation, const Matrix&, DType);
/// \}

/// ScaLAPACK takes the tail of such a row for a column, and its reflections then go wrong or hang.
/// So each rank works on the whole.
inline bool is_row_of_two(const Matrix& a) { return a.shape() == Shape{1, 2}; }

/// Collective. The decomposition of a finite matrix in one of ScaLAPACK's dtypes, which it
/// overwrites.
Svd svd_in_place(std::string_view operation, const Matrix&);

}  // namespace ndx::mpi
