#include "cpu/linalg/small_batch.hpp"

#include <bit>

namespace ndx::dense {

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
                                     run_of(sides[i], even.next_b), run_of(x[i], even.next_c)});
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
