// Matrix products that are over before a backend's would have started.
#pragma once

#include <algorithm>

#include "cpu/kernels/tiles.hpp"
#include "ndx/dtype.hpp"

namespace ndx::kernels {

/// Added one by one, so many terms keep four digits in single precision even if they are all
/// alike, which is the worst case. Longer sums of products go on in double precision.
inline constexpr Index longest_float32_sum = 4096;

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
  void* room;  // product_room bytes of working memory, aligned to a cache line
};

inline constexpr Index largest_product_room = 32768;

/// Enough for B with each row padded by a vector, or else for a strip of it.
constexpr Index product_room(DType dtype, Index n, Index k) {
  return std::min(k * (n * itemsize(dtype) + 64), largest_product_room);
}

/// Each element is summed from the first term to the last, whatever the layouts and the count.
using ProductKernel = void (*)(const Products&);

/// Null if a size is 0, if the dtype is not one of BLAS's, or if a backend would be faster.
ProductKernel small_product_kernel(DType, Index m, Index n, Index k);

}  // namespace ndx::kernels
