// Loops over the leading axes of arrays of matrices.
#pragma once

#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/linalg/checks.hpp"
#include "primitives/task.hpp"

namespace ndx::dense {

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

/// The last axes of a batch, as far as the matrices of all three stacks are evenly spaced.
struct EvenRun {
  EvenRun() = default;
  EvenRun(const Shape& batch, const Stack& a, const Stack& b, const Stack& c) {
    for (int axis = rank_of(batch) - 1; axis >= 0; --axis) {
      if (batch[axis] == 1) continue;
      const Index of_a = a.strides()[axis], of_b = b.strides()[axis], of_c = c.strides()[axis];
      if (length == 1) {
        next_a = of_a;
        next_b = of_b;
        next_c = of_c;
      }
      if (of_a != next_a * length || of_b != next_b * length || of_c != next_c * length) return;
      length *= batch[axis];
    }
  }

  Index length = 1;
  Index next_a = 0, next_b = 0, next_c = 0;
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

/// The matrices of a task that factors its first input, on the current backend.
class Batch : public Context {
public:
  /// The first output has `core_rank` axes after those of the batch.
  Batch(const Task& task, int core_rank)
      : Context{task.operation, ndx::backend(), task.input().dtype()},
        shape(batch_of(task.output(), core_rank)),
        m(task.input().size(-2)),
        n(task.input().size(-1)),
        k(std::min(m, n)),
        task_(task),
        is_own_(shape == batch_of(task.input())) {}

  Stack input(std::size_t index = 0) const { return {task_.input(index), shape}; }
  Stack output(std::size_t index, int core_rank = 2) const {
    return {task_.output(index), shape, core_rank};
  }
  /// With nothing to read or write it visits nothing, however long the batch is.
  void for_each_range(FunctionRef<void(Index, Index)> body) const {
    const auto is_empty = [](const NDArray* array) { return array->size() == 0; };
    if (k == 0 && std::ranges::all_of(task_.outputs, is_empty)) return;
    dense::for_each_range(backend, shape, m, n, std::max(m, n), body);
  }
  /// In the first input, which has none in a batch that another input adds to.
  Position position(Index i) const { return is_own_ ? Position{&shape, i} : Position{}; }

  const Shape shape;
  const Index m, n, k;

private:
  const Task& task_;
  bool is_own_;
};

}  // namespace ndx::dense
