// The histogram primitive.
#include <algorithm>
#include <cmath>
#include <functional>
#include <mutex>
#include <vector>

#include "array/slabs.hpp"
#include "base/elements.hpp"
#include "base/scalar.hpp"
#include "base/threads.hpp"
#include "cpu/iterate/contiguous.hpp"
#include "cpu/kernels/operations.hpp"
#include "cpu/run.hpp"
#include "ndx/abi/primitives/order.hpp"

namespace ndx::cpu {
namespace {

constexpr Index longest_line = 512;

/// Calls `action(start, values)` on the lines of a range of a contiguous array, converted to T.
template <class T, class Action>
void for_lines(const NDArray& flat, Index first, Index end, Action action) {
  const kernels::Kernel widen = kernels::cast_kernel(flat.dtype(), dtype_of<T>);
  const bool converts = flat.dtype() != dtype_of<T>;
  T converted[longest_line];
  for (Index start = first; start < end; start += longest_line) {
    const Index count = std::min(longest_line, end - start);
    const void* source = bytes_of(flat) + start * itemsize(flat.dtype());
    if (converts) widen(&source, converted, count);
    action(start, std::span(converts ? converted : static_cast<const T*>(source), count));
  }
}

/// The arrays of one task.
struct Tally {
  /// Adds up the values, read as T. `find_bins(line, add)` calls `add(i, bin)` for those of a line
  /// that have a bin, in order. They are made contiguous a slab at a time.
  template <class T, class FindBins>
  void add_up(FindBins find_bins) const {
    // Both dtypes of the totals have a 0 of eight such bytes.
    std::fill_n(bytes_of(totals), totals.size() * 8, std::byte{0});
    const bool are_contiguous = given[0].is_contiguous() && given.back().is_contiguous();
    const Index most = are_contiguous ? given[0].size() : std::max(slab_size, 16 * totals.size());
    for_slabs(given, first_axes(given[0].rank()), most, [&](Slab slab) {
      const NDArray values = contiguous_as(operation, slab[0], slab[0].dtype());
      if (slab.size() == 1) return count<T>(values, find_bins);
      weigh<T>(values, contiguous_as(operation, slab[1], DType::float64), find_bins);
    });
  }

  /// Weights are added by one thread, so that their order is fixed.
  template <class T, class FindBins>
  void weigh(const NDArray& values, const NDArray& weights, FindBins find_bins) const {
    double* sums = elements_of<double>(totals);
    const double* weight = elements_of<double>(weights);
    for_lines<T>(values, 0, values.size(), [=](Index start, std::span<const T> line) {
      find_bins(line, [=](Index i, Index bin) { sums[bin] += weight[start + i]; });
    });
  }

  template <class T, class FindBins>
  void count(const NDArray& values, FindBins find_bins) const {
    const Index bins = totals.size();
    const Index size = values.size();
    Index* all_counts = elements_of<Index>(totals);
    std::mutex mutex;
    const int threads = threads_for(std::min(size, size / (bins + 1) * 4096) * 16);
    parallel_for(size, threads, [&](Index first, Index end) {
      std::vector<Index> own(threads > 1 ? bins : 0);
      Index* counts = threads > 1 ? own.data() : all_counts;
      for_lines<T>(values, first, end, [=](Index, std::span<const T> line) {
        find_bins(line, [=](Index, Index bin) { ++counts[bin]; });
      });
      const std::scoped_lock lock(mutex);
      std::transform(own.begin(), own.end(), all_counts, all_counts, std::plus());
    });
  }

  static constexpr Index slab_size = Index{1} << 17;

  std::string_view operation;
  Slab given;             // the values, and then any weights
  const NDArray& totals;  // contiguous
};

void count_by_value(const Tally& tally) {
  const auto bins = static_cast<std::uint64_t>(tally.totals.size());
  tally.add_up<Index>([bins](std::span<const Index> line, auto add) {
    const std::uint64_t end = bins;  // which no count can alias
    for (Index i = 0; i < std::ssize(line); ++i) {
      if (static_cast<std::uint64_t>(line[i]) < end) add(i, line[i]);
    }
  });
}

/// The last bin whose lower edge is not above each value. The searches go abreast, and have no
/// branch to mispredict.
template <class T, class Edge>
void search_bins(const Edge* edge, Index bins, std::span<const T> values, Index* found) {
  std::fill_n(found, values.size(), 0);
  for (Index left = bins; left > 1; left -= left / 2) {
    const Index half = left / 2;
    for (Index i = 0; i < std::ssize(values); ++i)
      found[i] += half & -Index{edge[found[i] + half] <= static_cast<Edge>(values[i])};
  }
}

/// For edges that can be compared exactly with the values, once these are read as T.
template <class T, class Edge>
void count_between(const Tally& tally, const Edge* edge) {
  const Index bins = tally.totals.size();
  const Edge low = edge[0];
  const Edge high = edge[bins];
  const double scale = static_cast<double>(bins) / static_cast<double>(high - low);
  // It is right for equal bins, unless rounding tips it over an edge.
  const auto guess_for = [=](Edge value) {
    return std::clamp<Index>(convert<Index>(static_cast<double>(value - low) * scale), 0, bins - 1);
  };
  bool may_guess = true;
  for (Index eighth = 1; eighth < 8; ++eighth) {
    const Index bin = bins * eighth / 8;
    may_guess = may_guess && guess_for(edge[bin] / 2 + edge[bin + 1] / 2) == bin;
  }
  tally.add_up<T>([=](std::span<const T> line, auto add) {
    Index found[longest_line];
    if (!may_guess) search_bins(edge, bins, line, found);
    for (Index i = 0; i < std::ssize(line); ++i) {
      const auto value = static_cast<Edge>(line[i]);
      if (!(value >= low && value <= high)) continue;
      Index bin = may_guess ? guess_for(value) : found[i];
      if (may_guess && !(value >= edge[bin] && value < edge[bin + 1]))
        search_bins(edge, bins, line.subspan(i, 1), &bin);
      add(i, bin);
    }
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
  if ((!is_integer(tally.given[0].dtype()) && !is_integer(edges.dtype())) ||
      std::none_of(edge, edge + edges.size(), is_coarse)) {
    return count_between<double>(tally, edge);
  }
  std::vector<long double> exact(edges.size());
  visit_exact(edges.dtype(), [&]<class T>(T) {
    std::copy_n(elements_of<T>(contiguous_as(operation, edges, dtype_of<T>)), edges.size(),
                exact.begin());
  });
  visit_exact(tally.given[0].dtype(), [&]<class T>(T) { count_between<T>(tally, exact.data()); });
}

}  // namespace

void run(const abi::Histogram& histogram, const Task& task) {
  const NDArray given[] = {task.input(), *task.inputs.back()};
  write_contiguously(task.operation, task.output(), task.output().dtype(), [&](const NDArray& out) {
    if (given[0].size() == 0) return fill_elements(0, out);
    const Tally tally{task.operation, {given, histogram.is_weighted ? 2U : 1U}, out};
    if (histogram.binning == abi::Binning::value) return count_by_value(tally);
    count_by_edges(task.operation, tally, task.input(1));
  });
}

}  // namespace ndx::cpu
