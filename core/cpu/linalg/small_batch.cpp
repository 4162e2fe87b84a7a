#include "cpu/linalg/small_batch.hpp"

#include <bit>

namespace ndx::dense {
namespace {

/// The last axes of a batch, as far as the matrices of all three stacks are evenly spaced.
struct EvenRun {
  EvenRun(const Shape& batch, const Stack& a, const Stack& b, const Stack& x) {
    for (int axis = rank_of(batch) - 1; axis >= 0; --axis) {
      if (batch[axis] == 1) continue;
      const Index of_a = a.strides()[axis], of_b = b.strides()[axis], of_x = x.strides()[axis];
      if (length == 1) {
        next_a = of_a;
        next_b = of_b;
        next_x = of_x;
      }
      if (of_a != next_a * length || of_b != next_b * length || of_x != next_x * length) return;
      length *= batch[axis];
    }
  }

  Index length = 1;
  Index next_a = 0, next_b = 0, next_x = 0;
};

}  // namespace

void run_systems(const Batch& batch, kernels::SystemJob job, const Stack& a, const Stack* b,
                 const Stack& x, FunctionRef<void(Index, Index)> on_backend) {
  const Index n = batch.n, columns = x.first.columns;
  const auto kernel = kernels::small_system_kernel(job, batch.dtype, n, columns);
  if (kernel == nullptr || batch.m != n) return batch.for_each_range(on_backend);
  const Stack& sides = b != nullptr ? *b : a;
  const EvenRun even(batch.shape, a, sides, x);
  const auto run_range = [&](Index i, Index end) {
    while (i < end) {
      const Index count =
          std::min({end - i, even.length - i % even.length, kernels::most_small_systems});
      std::uint64_t doubts = kernel({count, n, columns, run_of(a[i], even.next_a),
                                     run_of(sides[i], even.next_b), run_of(x[i], even.next_x)});
      while (doubts != 0) {
        const int first = std::countr_zero(doubts);
        const int length = std::countr_one(doubts >> first);
        const BackendScope scope(batch.backend);  // whose factory gives the scratch memory
        on_backend(i + first, i + first + length);
        doubts &= doubts + (std::uint64_t{1} << first);
      }
      i += count;
    }
  };
  const Index count = element_count(batch.shape);
  if (count <= 1) return run_range(0, count);
  const Index cost = n * (n + columns) * (n + 16);
  parallel_for(count, threads_for(std::min<Index>(count, 1 << 30) * cost), run_range);
}

}  // namespace ndx::dense
