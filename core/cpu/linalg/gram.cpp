// A few long rows times their own transpose. Threads share the terms.
#include <bit>

#include "array/blocks.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/kernels/panel_products.hpp"
#include "cpu/linalg/multiply.hpp"

namespace ndx::dense {

void multiply_by_transpose(std::string_view operation, const Matrix& a, const Matrix& c) {
  const kernels::GramKernel kernel = kernels::gram_kernel(a.dtype, a.rows, a.columns);
  // The terms are cut into runs by the shape alone, so no sum depends on the number of threads.
  constexpr Index most_gram_runs = 16, least_run_terms = 256;
  const Index n = a.rows, k = a.columns;
  const Index cost = std::min<Index>(k, 1 << 30) * (n + n * n / 16) * itemsize(a.dtype);
  const auto runs = static_cast<Index>(std::bit_floor(static_cast<std::size_t>(std::clamp<Index>(
      std::min(k / least_run_terms, cost / cost_per_thread), 1, most_gram_runs))));
  const Index length = divide_up(k, runs);
  // A cache line lies between the totals of two runs.
  const OwnedMatrix totals(operation, DType::float64, n * n + 8, runs);
  parallel_for(runs, threads_for(cost), [&](Index run, Index end) {
    Scratch room(kernels::panel_room);
    for (; run < end; ++run) {
      const Index terms = std::min(length, k - run * length);
      set_zero(totals.column_range(run, 1));
      kernel(run_of(a.column_range(run * length, terms)), n, terms, &totals.at<double>(0, run),
             room.take(0));
    }
  });
  double* const sums = &totals.at<double>(0);
  for (Index run = 1; run < runs; ++run) {
    const double* const more = &totals.at<double>(0, run);
#pragma omp simd
    for (Index i = 0; i < n * n; ++i) sums[i] += more[i];
  }
  const auto store = [&]<class T>(T) {
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j <= i; ++j)
        c.at<T>(i, j) = c.at<T>(j, i) = static_cast<T>(sums[i * n + j]);
    }
  };
  c.dtype == DType::float32 ? store(float{}) : store(double{});
}

}  // namespace ndx::dense
