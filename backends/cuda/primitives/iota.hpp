// Sequences that other primitives need.
#pragma once

#include "launch/tensor.hpp"

namespace ndx::cuda {

/// A new int64 array that holds `first + i * step`, for i from 0 in C order.
Tensor counting(Gpu& gpu, Sizes shape, Int first = 0, Int step = 1);

}  // namespace ndx::cuda
