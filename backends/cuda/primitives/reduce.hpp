// Reductions of a formula's values. An output has their shape, with 1 for each reduced axis.
#pragma once

#include "launch/expression.hpp"
#include "ndx/abi/primitives/axes.hpp"

namespace ndx::cuda {

/// Kernels that could use any number of blocks aim at this many, which fill the largest GPU. It is
/// the same for all, so that each adds in the same order.
inline constexpr Int ample_blocks = 1024;

void reduce(Gpu& gpu, abi::Reduction kind, const Expression& elements, AxisSet axes,
            const Tensor& out, Int ddof = 0);
/// The same into a new array.
Tensor reduced(Gpu& gpu, abi::Reduction kind, const Expression& elements, AxisSet axes,
               DType dtype);

/// The logarithms of sums of terms from 0 to 1, as float64.
Tensor log_of_sum(Gpu& gpu, const Expression& terms, AxisSet axes);

/// Waits for the answer.
bool is_any_true(Gpu& gpu, const Expression& conditions);

/// The dtype in which kernels take elements that they add or multiply for such an output.
DType term_dtype(DType elements, DType out);

}  // namespace ndx::cuda
