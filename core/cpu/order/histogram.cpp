// The histogram primitive.
#include <algorithm>
#include <cmath>
#include <functional>
#include <mutex>
#include <vector>

#include "base/elements.hpp"
#include "base/scalar.hpp"
#include "base/threads.hpp"
#include "cpu/iterate/contiguous.hpp"
#include "cpu/kernels/operations.hpp"
#include "cpu/run.hpp"
#include "ndx/abi/primitives/order.hpp"

namespace ndx::cpu {
namespace {

/// Calls `action(i, value)` on a range of a contiguous array, converted to T a line at a time.
template <class T, class Action>
void for_values(const NDArray& flat, Index first, Index end, Action action) {
  constexpr Index line = 512;
  const kernels::Kernel widen = kernels::cast_kernel(flat.dtype(), dtype_of<T>);
  T values[line];
  for (Index start = first; start < end; start += line) {
    const Index count = std::min(line, end - start);
    const void* source = bytes_of(flat) + start * itemsize(flat.dtype());
    widen(&source, values, count);
    for (Index i = 0; i < count; ++i) action(start + i, values[i]);
  }
}

/// The arrays of one task, all contiguous.
struct Tally {
  /// Adds up the values, read as T. `find_bin(value, add)` calls `add(bin)` unless there is none.
  /// Weights are added by one thread, so that their order is fixed.
  template <class T, class FindBin>
  void add_up(FindBin find_bin) const {
    const Index bins = totals.size();
    const Index size = values.size();
    if (weights != nullptr) {
      double* sums = elements_of<double>(totals);
      std::fill_n(sums, bins, 0);
      return for_values<T>(values, 0, size, [=, weight = weights](Index i, T value) {
        find_bin(value, [=](Index bin) { sums[bin] += weight[i]; });
      });
    }
    Index* all_counts = elements_of<Index>(totals);
    std::fill_n(all_counts, bins, 0);
    std::mutex mutex;
    const int threads = threads_for(std::min(size, size / (bins + 1) * 4096) * 16);
    parallel_for(size, threads, [&](Index first, Index end) {
      std::vector<Index> own(threads > 1 ? bins : 0);
      Index* counts = threads > 1 ? own.data() : all_counts;
      for_values<T>(values, first, end,
                    [=](Index, T value) { find_bin(value, [=](Index bin) { ++counts[bin]; }); });
      const std::scoped_lock lock(mutex);
      std::transform(own.begin(), own.end(), all_counts, all_counts, std::plus());
    });
  }

  const NDArray& values;
  const double* weights;  // or null
  const NDArray& totals;
};

void count_by_value(const Tally& tally) {
  tally.add_up<Index>([bins = tally.totals.size()](Index value, auto add) {
    if (value >= 0 && value < bins) add(value);
  });
}

/// For edges that can be compared exactly with the values, once these are read as T.
template <class T, class Edge>
void count_between(const Tally& tally, const Edge* edge) {
  const Index bins = tally.totals.size();
  const Edge low = edge[0];
  const Edge high = edge[bins];
  const double scale = static_cast<double>(bins) / static_cast<double>(high - low);
  tally.add_up<T>([=](Edge value, auto add) {
    if (!(value >= low && value <= high)) return;
    // The guess is right for equal bins, unless rounding tips it over an edge.
    const Index guess =
        std::clamp<Index>(convert<Index>(static_cast<double>(value - low) * scale), 0, bins - 1);
    add(value >= edge[guess] && value < edge[guess + 1]
            ? guess
            : std::upper_bound(edge, edge + bins, value) - edge - 1);
  });
}

/// Calls `function(T{})` with the type of 64 bits that holds every value of a real dtype.
template <class Function>
void visit_exact(DType dtype, Function function) {
  if (dtype == DType::int64) return function(std::int64_t{});
  if (dtype == DType::uint64) return function(std::uint64_t{});
  function(double{});
}

void count_by_edges(std::string_view operation, const Tally& tally, const NDArray& edges) {
  const NDArray rounded = contiguous_as(operation, edges, DType::float64);
  const double* edge = elements_of<double>(rounded);
  const auto is_coarse = [](double x) {
    return std::isfinite(x) && std::abs(x) >= first_inexact_integer;
  };
  if ((!is_integer(tally.values.dtype()) && !is_integer(edges.dtype())) ||
      std::none_of(edge, edge + edges.size(), is_coarse)) {
    return count_between<double>(tally, edge);
  }
  std::vector<long double> exact(edges.size());
  visit_exact(edges.dtype(), [&]<class T>(T) {
    std::copy_n(elements_of<T>(contiguous_as(operation, edges, dtype_of<T>)), edges.size(),
                exact.begin());
  });
  visit_exact(tally.values.dtype(), [&]<class T>(T) { count_between<T>(tally, exact.data()); });
}

}  // namespace

void run(const abi::Histogram& histogram, const Task& task) {
  const NDArray values = contiguous_as(task.operation, task.input(), task.input().dtype());
  std::optional<NDArray> weights;
  if (histogram.is_weighted) {
    weights = contiguous_as(task.operation, *task.inputs.back(), DType::float64);
  }
  write_contiguously(task.operation, task.output(), task.output().dtype(), [&](const NDArray& out) {
    if (values.size() == 0) return fill_elements(0, out);
    const Tally tally{values, weights ? elements_of<double>(*weights) : nullptr, out};
    if (histogram.binning == abi::Binning::value) return count_by_value(tally);
    count_by_edges(task.operation, tally, task.input(1));
  });
}

}  // namespace ndx::cpu
