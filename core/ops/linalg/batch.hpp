// Loops over the leading axes of arrays of matrices.
#pragma once

#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "ops/linalg/call.hpp"

namespace ndx::dense {

/// The axes before the last `core_rank`.
inline Shape batch_of(const NDArray& array, int core_rank = 2) {
  return sub_shape(array.shape(), 0, array.rank() - core_rank);
}

/// The matrices of an array, broadcast to a batch and counted in C order. It owns nothing.
class Stack {
public:
  Stack(const NDArray& array, const Shape& batch, int core_rank = 2)
      : first(matrix_of(array, core_rank)),
        batch_(batch),
        strides_(broadcast_strides(batch_of(array, core_rank), array.strides(), batch)) {}

  Matrix operator[](Index index) const {
    Matrix m = first;
    if (m.empty() || batch_.empty()) return m;
    Index offset = 0;
    for (std::size_t axis = batch_.size() - 1; axis > 0; --axis) {
      offset += index % batch_[axis] * strides_[axis];
      index /= batch_[axis];
    }
    m.data += (offset + index * strides_[0]) * itemsize(m.dtype);
    return m;
  }
  /// The step along each axis of the batch.
  const Shape& strides() const { return strides_; }

  Matrix first;

private:
  Shape batch_;
  Shape strides_;
};

/// Calls `body(begin, end)` on ranges that cover the batch, whose items each take about m n k
/// multiplications. Threads share a batch of items too small for the backend's own threads.
inline void for_each_range(Backend backend, const Shape& batch, Index m, Index n, Index k,
                           FunctionRef<void(Index, Index)> body) {
  constexpr double largest_unthreaded = 96 * 96 * 96;
  constexpr Index cost_of_call = 1024;
  const Index count = element_count(batch);
  if (count == 0) return;
  const double work = static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k);
  if (count == 1 || work > largest_unthreaded) return body(0, count);
  const Index cost = std::min<Index>(count, 1 << 30) * (static_cast<Index>(work) + cost_of_call);
  parallel_for(count, threads_for(cost), [&](Index begin, Index end) {
    const BackendScope scope(backend);  // whose factory gives the thread its scratch memory
    body(begin, end);
  });
}

}  // namespace ndx::dense
