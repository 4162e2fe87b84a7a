// Figures of a matrix that every rank gets.
#pragma once

#include "mpi/exchange/reductions.hpp"
#include "mpi/matrix/tiles.hpp"

namespace ndx::mpi {

/// Collective. A figure for each row (`kept` is 0) or column (1). `reduce` gives those of the local
/// part, and `combine`, for which 0 is neutral, joins them.
NDArray line_figures(std::string_view operation, const Matrix&, int kept,
                     FunctionRef<NDArray(const NDArray&)> reduce, Combine);

}  // namespace ndx::mpi
