#include <algorithm>
#include <cmath>
#include <mutex>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "base/threads.hpp"
#include "cpu/kernels/operations.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/logic.hpp"
#include "ndx/scans.hpp"
#include "ndx/statistics.hpp"
#include "ops/operands.hpp"
#include "ops/reduce/reduced_axes.hpp"

namespace ndx {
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

/// Adds up the elements by `bin_of(value)`, which is `bins` for those to be left out. Weights are
/// added by one thread, so that their order is fixed.
template <class T, class BinOf>
NDArray tally(std::string_view operation, const NDArray& x, const std::optional<NDArray>& weights,
              Index bins, BinOf bin_of) {
  if (weights && weights->shape() != x.shape()) {
    fail<ShapeError>(operation, "the weights have shape ", weights->shape(), " and the values ",
                     x.shape(), "; they must agree");
  }
  if (weights) require_real(operation, weights->dtype());
  const NDArray flat = x.ravel();
  const NDArray totals =
      zeros({checked_add(operation, bins, 1)}, weights ? DType::float64 : DType::int64);
  if (weights) {
    const std::vector<double> weight = weights->to_vector<double>();
    double* sums = totals.data<double>();
    for_values<T>(flat, 0, x.size(), [&](Index i, T value) { sums[bin_of(value)] += weight[i]; });
  } else {
    std::mutex mutex;
    const int threads = threads_for(std::min(x.size(), x.size() / (bins + 1) * 4096) * 16);
    parallel_for(x.size(), threads, [&](Index first, Index end) {
      const NDArray own = threads > 1 ? zeros_like(totals) : totals;
      Index* counts = own.data<Index>();
      for_values<T>(flat, first, end, [&](Index, T value) { ++counts[bin_of(value)]; });
      const std::scoped_lock lock(mutex);
      if (threads > 1) add(totals, own, totals);
    });
  }
  return with_layout(totals, {bins}, {1});
}

/// Counts the values, read as T, between edges that can be compared with them exactly.
template <class T, class Edge>
NDArray count_between(const NDArray& x, const std::vector<Edge>& edge,
                      const HistogramOptions& options) {
  const Index bins = std::ssize(edge) - 1;
  const Edge low = edge.front();
  const Edge high = edge.back();
  const double scale = static_cast<double>(bins) / static_cast<double>(high - low);
  return tally<T>("histogram", x, options.weights, bins,
                  [&, bins, low, high, scale](Edge value) -> Index {
                    if (!(value >= low && value <= high)) return bins;
                    // The guess is right for equal bins, unless rounding tips it over an edge.
                    const Index guess = std::clamp<Index>(
                        convert<Index>(static_cast<double>(value - low) * scale), 0, bins - 1);
                    if (value >= edge[guess] && value < edge[guess + 1]) return guess;
                    return std::upper_bound(edge.begin(), edge.end() - 1, value) - edge.begin() - 1;
                  });
}

NDArray count_exactly(const NDArray& x, const std::vector<long double>& edge,
                      const HistogramOptions& options) {
  if (x.dtype() == DType::int64) return count_between<std::int64_t>(x, edge, options);
  if (x.dtype() == DType::uint64) return count_between<std::uint64_t>(x, edge, options);
  return count_between<double>(x, edge, options);
}

bool is_past_exact_integers(double x) {
  return std::isfinite(x) && std::abs(x) >= first_inexact_integer;
}

Histogram finished(const NDArray& counts, const NDArray& edges, const Operand& widths,
                   const HistogramOptions& options, double unit_of_width = 1) {
  return {options.density ? counts / unit_of_width / widths / sum(counts) : counts, edges};
}

Histogram histogram_between(const NDArray& x, const NDArray& edges,
                            const HistogramOptions& options) {
  const std::vector<double> edge = edges.to_vector<double>();
  if ((!is_integer(x.dtype()) && !is_integer(edges.dtype())) ||
      std::ranges::none_of(edge, is_past_exact_integers)) {
    const NDArray counts = count_between<double>(x, edge, options);
    if (options.density && std::isinf(edge.back() - edge.front())) {
      return finished(counts, edges, diff(array(edge) / 2), options, 2);
    }
    return finished(counts, edges, options.density ? diff(array(edge)) : edges, options);
  }
  std::vector<long double> exact;
  std::vector<double> widths;
  for (Index k = 0; k < edges.size(); ++k) {
    exact.push_back(exact_value(number_in(edges(k))));
    if (k > 0) widths.push_back(static_cast<double>(exact[k] - exact[k - 1]));
  }
  return finished(count_exactly(x, exact, options), edges, array(widths), options);
}

/// Equal bins over integers for which float64 edges would be too coarse. Each bin is counted from
/// the first integer in it.
Histogram histogram_of_integers(const NDArray& x, WideInteger low, WideInteger high, Index bins,
                                const HistogramOptions& options) {
  const NDArray edges =
      linspace(whole_scalar(low), whole_scalar(high), checked_add("histogram", bins, 1));
  std::vector<long double> firsts;
  for (Index k = 0; k <= bins; ++k) {
    // One value alone has the middle bin of a range of width 1.
    const bool is_above = low == high && 2 * k > bins && k < bins;
    const WideInteger first = low + ((high - low) * k + bins - 1) / bins + is_above;
    firsts.push_back(static_cast<long double>(first));
  }
  const auto span = static_cast<double>(std::max<WideInteger>(high - low, 1));
  const NDArray counts =
      std::max(-low, high) < WideInteger{1} << 53
          ? count_between<double>(x, std::vector<double>(firsts.begin(), firsts.end()), options)
          : count_exactly(x, firsts, options);
  return finished(counts, edges, span / static_cast<double>(bins), options);
}

}  // namespace

Histogram histogram(const NDArray& x, Index bins, const HistogramOptions& options) {
  require_real("histogram", x.dtype());
  if (bins < 1) fail<ValueError>("histogram", "bins is ", bins, "; it must be at least 1");
  auto [least, most] = options.range.value_or(std::pair<Scalar, Scalar>(0, 1));
  if (!options.range && x.size() > 0) {
    least = number_in(min(x));
    most = number_in(max(x));
  }
  const auto low = least.item<double>();
  const auto high = most.item<double>();
  if (is_complex(least.dtype()) || is_complex(most.dtype()) ||
      exact_value(least) > exact_value(most) || !std::isfinite(low) || !std::isfinite(high)) {
    fail<ValueError>("histogram", "the range is ", least, " to ", most,
                     "; give one that is real, finite and ascending");
  }
  // Well below 2^53, a rounded edge can already pass the integer beside it.
  if (is_integer(x.dtype()) && is_whole(least) && is_whole(most) &&
      std::max(-low, high) * static_cast<double>(bins) >= first_inexact_integer / 4) {
    return histogram_of_integers(x, whole_value(least), whole_value(most), bins, options);
  }
  for (const double end : {low, high}) require_in_range("histogram", end, mean_dtype(x.dtype()));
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
  require_real("histogram", x.dtype());
  require_real("histogram", edges.dtype());
  if (edges.rank() != 1 || edges.size() < 2) {
    fail<ShapeError>("histogram", "the edges have shape ", edges.shape(),
                     "; give a vector of at least two");
  }
  const NDArray ascends = edges(range(none, -1)) <= edges(range(1, none));
  if (!all_of(ascends)) {
    const auto at = argmin(ascends).item<Index>();
    fail<ValueError>("histogram", "edge ", number_in(edges(at + 1)), " follows ",
                     number_in(edges(at)), "; the edges must ascend");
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
  return tally<double>("bincount", x, options.weights, bins,
                       [](double value) { return static_cast<Index>(value); });
}

}  // namespace ndx
