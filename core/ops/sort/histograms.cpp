#include <algorithm>
#include <cmath>
#include <vector>

#include "array/residence.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "dispatch/run.hpp"
#include "ndx/abi/primitives/order.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/logic.hpp"
#include "ndx/reductions.hpp"
#include "ndx/scans.hpp"
#include "ndx/statistics.hpp"
#include "ops/operands.hpp"
#include "ops/own_gradient.hpp"
#include "ops/reduce/reduced_axes.hpp"

namespace ndx {
namespace {

/// Checks the weights, and makes the array for the totals.
NDArray allocate_bins(std::string_view operation, const NDArray& x,
                      const std::optional<NDArray>& weights, Index bins) {
  if (weights && weights->shape() != x.shape()) {
    fail<ShapeError>(operation, "the weights have shape ", weights->shape(), " and the values ",
                     x.shape(), "; they must agree");
  }
  if (weights) require_real(operation, weights->dtype());
  return allocate(operation, {bins}, weights ? DType::float64 : DType::int64);
}

DType unsigned_twin(DType dtype) {
  switch (itemsize(dtype)) {
    case 1: return DType::uint8;
    case 2: return DType::uint16;
    case 4: return DType::uint32;
    default: return DType::uint64;
  }
}

/// Without edges, each value is its own bin.
void count_into(std::string_view operation, const NDArray& x, const NDArray* edges,
                const std::optional<NDArray>& weights, const NDArray& totals) {
  const NDArray* inputs[3] = {&x};
  std::size_t count = 1;
  if (edges != nullptr) inputs[count++] = edges;
  if (weights) inputs[count++] = &*weights;
  const abi::Histogram histogram{edges != nullptr ? abi::Binning::edges : abi::Binning::value,
                                 weights.has_value()};
  run({operation, histogram, Arrays(inputs, count), {&totals}});
}

/// The widths are in units of `unit`.
NDArray density_of(const NDArray& counts, const Operand& widths, double unit = 1) {
  return counts / unit / widths / sum(counts);
}

Histogram histogram_between(const NDArray& x, const NDArray& edges,
                            const HistogramOptions& options) {
  const NDArray counts = allocate_bins("histogram", x, options.weights, edges.size() - 1);
  count_into("histogram", x, &edges, options.weights, counts);
  if (!options.density) return {counts, edges};
  // The distance between two integers is exact as a uint64.
  if (is_integer(edges.dtype()))
    return {density_of(counts, diff(as_dtype(edges, DType::uint64))), edges};
  const NDArray wide = as_dtype(edges, DType::float64);
  const bool overflows = std::isinf(wide(-1).item<double>() - wide(0).item<double>());
  return {overflows ? density_of(counts, diff(wide / 2), 2) : density_of(counts, diff(wide)),
          edges};
}

/// Counts integers in equal bins from `low` to `high`, each from the first integer in it.
void count_integers(const NDArray& x, WideInteger low, WideInteger high,
                    const std::optional<NDArray>& weights, const NDArray& counts) {
  // No dtype holds every such edge, so they are cut to one that holds every value.
  const DType dtype = x.dtype() == DType::uint64 ? DType::uint64 : DType::int64;
  const WideInteger least = dtype == DType::uint64 ? 0 : INT64_MIN;
  const WideInteger most = least + UINT64_MAX;
  fill_with(0, counts);
  if (high < least || low > most) return;
  // One value alone has the middle bin of a range of width 1.
  const Index first_bin = low == high ? counts.size() / 2 : 0;
  const Index bins = low == high ? 1 : counts.size();
  std::vector<std::uint64_t> bits;
  for (Index k = 0; k < bins; ++k) {
    const WideInteger first = low + ((high - low) * k + bins - 1) / bins;
    if (first <= most) bits.push_back(static_cast<std::uint64_t>(std::max(first, least)));
  }
  bits.push_back(static_cast<std::uint64_t>(std::min(high, most)));
  const NDArray edges = as_dtype(array(bits), dtype);
  count_into("histogram", x, &edges, weights, narrow(counts, 0, first_bin, edges.size() - 1));
}

/// Equal bins over integers for which float64 edges would be too coarse.
Histogram histogram_of_integers(const NDArray& x, WideInteger low, WideInteger high, Index bins,
                                const HistogramOptions& options) {
  const NDArray edges =
      linspace(whole_scalar(low), whole_scalar(high), checked_add("histogram", bins, 1));
  const NDArray counts = allocate_bins("histogram", x, options.weights, bins);
  count_integers(x, low, high, options.weights, counts);
  const auto span = static_cast<double>(std::max<WideInteger>(high - low, 1));
  return {options.density ? density_of(counts, span / static_cast<double>(bins)) : counts, edges};
}

}  // namespace

Histogram histogram(const NDArray& x, Index bins, const HistogramOptions& options) {
  require_real("histogram", x.dtype());
  if (bins < 1) fail<ValueError>("histogram", "bins is ", bins, "; it must be at least 1");
  const Beside beside(x);
  auto [least, most] = options.range.value_or(std::pair<Scalar, Scalar>(0, 1));
  if (!options.range && x.size() > 0) {
    refuse_gradient("histogram", "the values that decide its range", x);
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
    // Read without its sign, a negative value is greater than all that are not.
    const DType bits = is_signed_integer(x.dtype()) ? unsigned_twin(x.dtype()) : x.dtype();
    const auto most = max(detail::Access::view(x, 0, bits, Shape(x.shape()), Shape(x.strides())))
                          .item<std::uint64_t>();
    if (bits != x.dtype() && most >> (8 * itemsize(bits) - 1) != 0) {
      fail<ValueError>("bincount", "the values hold ", min(x).item<Index>(),
                       "; they must be at least 0");
    }
    bins = std::max(bins, convert<Index>(static_cast<double>(most) + 1));
  }
  NDArray totals = allocate_bins("bincount", x, options.weights, bins);
  count_into("bincount", x, nullptr, options.weights, totals);
  return totals;
}

}  // namespace ndx
