#pragma once

#include <ndx/ndx.hpp>

/// Computes with enough data to start threads, in ndx's kernels and in the current backend, and
/// returns whether each result is the known one.
inline bool mixed_work_is_right(ndx::Index n = 200) {
  using namespace ndx;
  static const auto* const doubled = new auto(fuse([](auto x) { return x + x; }));
  const NDArray column = arange(n).astype(DType::float64)(all, new_axis);
  const NDArray a = column + zeros({n, n});
  const NDArray rising = Random(1).permutation(n * n);
  return all_of(matmul(a, ones({n, n})) == column * n) &&
         all_of(sum((*doubled)(a.transpose()), 1) == n * (n - 1)) &&
         allclose(linalg::solve(eye(n) * 2, a), a / 2) && array_equal(sort(rising), arange(n * n));
}
