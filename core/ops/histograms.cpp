#include <algorithm>
#include <cmath>
#include <mutex>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "base/threads.hpp"
#include "kernels/operations.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/logic.hpp"
#include "ndx/scans.hpp"
#include "ndx/statistics.hpp"
#include "ops/reduction.hpp"

namespace ndx {
namespace {

void require_real(std::string_view operation, const NDArray& x) {
  if (is_complex(x.dtype())) {
    fail<DTypeError>(operation, "not defined for ", x.dtype(), "; take real() or abs() first");
  }
}

/// Calls `action(i, value)` on a range of a contiguous array, converted a line at a time.
template <class Action>
void for_values(const NDArray& flat, Index first, Index end, Action action) {
  constexpr Index line = 512;
  const kernels::Kernel widen = kernels::cast_kernel(flat.dtype(), DType::float64);
  double values[line];
  for (Index start = first; start < end; start += line) {
    const Index count = std::min(line, end - start);
    const void* source = bytes_of(flat) + start * itemsize(flat.dtype());
    widen(&source, values, count);
    for (Index i = 0; i < count; ++i) action(start + i, values[i]);
  }
}

/// Adds up the elements by `bin_of(value)`, which is `bins` for those to be left out. Weights are
/// added by one thread, so that their order is fixed.
template <class BinOf>
NDArray tally(std::string_view operation, const NDArray& x, const std::optional<NDArray>& weights,
              Index bins, BinOf bin_of) {
  if (weights && weights->shape() != x.shape()) {
    fail<ShapeError>(operation, "the weights have shape ", weights->shape(), " and the values ",
                     x.shape(), "; they must agree");
  }
  if (weights) require_real(operation, *weights);
  const NDArray flat = x.ravel();
  const NDArray totals =
      zeros({checked_add(operation, bins, 1)}, weights ? DType::float64 : DType::int64);
  if (weights) {
    const std::vector<double> weight = weights->to_vector<double>();
    double* sums = totals.data<double>();
    for_values(flat, 0, x.size(), [&](Index i, double value) { sums[bin_of(value)] += weight[i]; });
  } else {
    std::mutex mutex;
    const int threads = threads_for(std::min(x.size(), x.size() / (bins + 1) * 4096) * 16);
    parallel_for(x.size(), threads, [&](Index first, Index end) {
      const NDArray own = threads > 1 ? zeros_like(totals) : totals;
      Index* counts = own.data<Index>();
      for_values(flat, first, end, [&](Index, double value) { ++counts[bin_of(value)]; });
      const std::scoped_lock lock(mutex);
      if (threads > 1) add(totals, own, totals);
    });
  }
  return with_layout(totals, {bins}, {1});
}

Histogram histogram_between(const NDArray& x, const NDArray& edges,
                            const HistogramOptions& options) {
  const std::vector<double> edge = edges.to_vector<double>();
  const Index bins = edges.size() - 1;
  const double low = edge.front();
  const double high = edge.back();
  const double scale = static_cast<double>(bins) / (high - low);
  const NDArray counts = tally("histogram", x, options.weights, bins, [&](double value) -> Index {
    if (!(value >= low && value <= high)) return bins;
    // The guess is right for equal bins, unless rounding tips it over an edge.
    const Index guess = std::clamp<Index>(convert<Index>((value - low) * scale), 0, bins - 1);
    if (value >= edge[guess] && value < edge[guess + 1]) return guess;
    return std::upper_bound(edge.begin(), edge.end() - 1, value) - edge.begin() - 1;
  });
  if (!options.density) return {counts, edges};
  return {counts / diff(array(edge)) / sum(counts), edges};
}

}  // namespace

Histogram histogram(const NDArray& x, Index bins, const HistogramOptions& options) {
  require_real("histogram", x);
  if (bins < 1) fail<ValueError>("histogram", "bins is ", bins, "; it must be at least 1");
  double low = options.range ? options.range->first.item<double>() : 0;
  double high = options.range ? options.range->second.item<double>() : 1;
  if (!options.range && x.size() > 0) {
    low = min(x).item<double>();
    high = max(x).item<double>();
  }
  if (low > high || !std::isfinite(high - low)) {
    fail<ValueError>("histogram", "the range is ", low, " to ", high,
                     "; give one that is finite and ascending");
  }
  const double margin = low == high ? 0.5 : 0;
  const NDArray edges = linspace(low - margin, high + margin, checked_add("histogram", bins, 1),
                                 mean_dtype(x.dtype()));
  if (!all_of(diff(edges) > 0)) {
    fail<ValueError>("histogram", edges.dtype(), " cannot tell ", bins, " bins apart from ", low,
                     " to ", high, "; use fewer bins or a wider range");
  }
  return histogram_between(x, edges, options);
}

Histogram histogram(const NDArray& x, const NDArray& edges, const HistogramOptions& options) {
  require_real("histogram", x);
  require_real("histogram", edges);
  if (edges.rank() != 1 || edges.size() < 2) {
    fail<ShapeError>("histogram", "the edges have shape ", edges.shape(),
                     "; give a vector of at least two");
  }
  const NDArray ascends = edges(range(none, -1)) <= edges(range(1, none));
  if (!all_of(ascends)) {
    const auto at = argmin(ascends).item<Index>();
    fail<ValueError>("histogram", "edge ", edges(at + 1).item<double>(), " follows ",
                     edges(at).item<double>(), "; the edges must ascend");
  }
  return histogram_between(x, edges.copy(), options);
}

NDArray bincount(const NDArray& x, const BincountOptions& options) {
  if (x.rank() != 1) fail<ShapeError>("bincount", "the shape is ", x.shape(), "; give a vector");
  if (is_inexact(x.dtype())) {
    fail<DTypeError>("bincount", "the values are ", x.dtype(), "; give integers, or use histogram");
  }
  if (options.minlength < 0) {
    fail<ValueError>("bincount", "minlength is ", options.minlength, "; it must be at least 0");
  }
  Index bins = options.minlength;
  if (x.size() > 0) {
    if (const NDArray least = min(x); least < 0) {
      fail<ValueError>("bincount", "the values hold ", least.item<Index>(),
                       "; they must be at least 0");
    }
    bins = std::max(bins, convert<Index>(max(x).item<double>() + 1));
  }
  return tally("bincount", x, options.weights, bins,
               [](double value) { return static_cast<Index>(value); });
}

}  // namespace ndx
