// softmax of rows that fit the cache, in three sweeps over each.
#pragma once

#include "ndx/dtype.hpp"
#include "ndx/shape.hpp"

namespace ndx::kernels {

/// The rows are packed, and `to` is apart from `from`.
using SoftmaxKernel = void (*)(const void* from, void* to, Index rows, Index length);

/// Null unless the dtype is float32 or float64 and a row fills a vector.
SoftmaxKernel softmax_kernel(DType, Index length, bool logarithmic);

}  // namespace ndx::kernels
