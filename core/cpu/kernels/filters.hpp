// A filter that slides along contiguous rows.
#pragma once

#include "ndx/dtype.hpp"
#include "ndx/shape.hpp"

namespace ndx::kernels {

/// One row of the input, and the `taps` weights that it meets.
struct FilterRow {
  const void* elements;
  const void* weights;
};

/// Output i is the sum over the rows and taps of `weights[tap] * elements[i + tap * dilation]`.
using FilterKernel = void (*)(const FilterRow* rows, Index row_count, Index taps, Index dilation,
                              void* out, Index count);

/// For float32 and float64.
FilterKernel filter_kernel(DType);

}  // namespace ndx::kernels
