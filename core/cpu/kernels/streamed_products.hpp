// Products of integers and halves that read their operands where they are, as no element is used
// often enough to repay packing or converting it first.
#pragma once

#include "cpu/kernels/products.hpp"

namespace ndx::kernels {

/// How an integer kernel goes through C.
enum class Walk {
  dots,  ///< a sum for each element, in any layout and of any count
  rows,  ///< multiples of the rows of B are added to those of one C; both must be contiguous
};

/// For products of integers or booleans, with at least one term. It needs no room.
ProductKernel integer_loop_kernel(DType, Walk);

/// The least length of A's contiguous side, for a HalfVectorKernel.
inline constexpr Index least_half_run = 32;

/// Adds A x to `totals`, for an A of m x k whose rows or columns are contiguous, and a contiguous
/// x. No sum depends on its place among the others.
using HalfVectorKernel = void (*)(const MatrixRun& a, Index m, Index k, const void* x,
                                  double* totals);

/// Null where vectors cannot convert halves.
HalfVectorKernel half_vector_kernel(DType, bool has_contiguous_rows);

}  // namespace ndx::kernels
