// Factorisations of matrices so small that a backend would spend its time on getting started.
#pragma once

#include <cstdint>

#include "cpu/kernels/products.hpp"

namespace ndx::kernels {

/// The largest order, and the most right sides.
inline constexpr Index largest_small_order = 8;
/// The most matrices in one call.
inline constexpr Index most_small_systems = 64;

enum class SystemJob {
  pivots,    ///< X is a column of what abi::LuJob::pivots gives
  solve,     ///< A X = B
  invert,    ///< A X = I
  cholesky,  ///< X X^T = A, from its lower triangle
};

/// `count` matrices A of order n. B and X have `columns` columns, and X overlaps no input.
struct SmallSystems {
  Index count, n, columns;
  MatrixRun a, b, x;
};

/// Returns a bit for each matrix in doubt, whose X is then undefined. Such a matrix is nearly
/// singular or indefinite, or has values that are not finite or come near the ends of the range.
/// Neither that verdict nor X depends on the layouts or on the other matrices.
using SystemKernel = std::uint64_t (*)(const SmallSystems&);

/// Null if the dtype is not float32 or float64, or if a size is 0 or too large.
SystemKernel small_system_kernel(SystemJob, DType, Index n, Index columns);

}  // namespace ndx::kernels
