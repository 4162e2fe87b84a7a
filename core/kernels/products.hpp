// Matrix products that are over before a backend's would have started.
#pragma once

#include "kernels/tiles.hpp"
#include "ndx/dtype.hpp"

namespace ndx::kernels {

/// Evenly spaced matrices. `next` is the distance from one to the next, in elements.
struct MatrixRun {
  void* data;
  Steps steps;
  Index next;
};

/// C = A B, `count` times. C is m x n, has contiguous rows, and overlaps neither input.
struct Products {
  Index count, m, n, k;
  MatrixRun a, b, c;
};

/// Each element is summed from the first term to the last, whatever the layouts and the count.
using ProductKernel = void (*)(const Products&);

/// Null if a size is 0, if the dtype is not float32 or float64, or if a backend would be faster.
ProductKernel small_product_kernel(DType, Index m, Index n, Index k);

}  // namespace ndx::kernels
