#include <cmath>
#include <limits>

#include "array/axes_last.hpp"
#include "array/residence.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "dispatch/run.hpp"
#include "ndx/abi/primitives/order.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/indexing.hpp"
#include "ndx/logic.hpp"
#include "ndx/reductions.hpp"
#include "ndx/scans.hpp"
#include "ndx/sorting.hpp"
#include "ndx/statistics.hpp"
#include "ops/operands.hpp"
#include "ops/own_gradient.hpp"
#include "ops/reduce/reduced_axes.hpp"
#include "ops/repeats.hpp"
#include "ops/sort/tally.hpp"

namespace ndx {
namespace {

abi::Interpolation interpolation_of(QuantileMethod method) {
  switch (method) {
    case QuantileMethod::linear: return abi::Interpolation::linear;
    case QuantileMethod::higher: return abi::Interpolation::higher;
    case QuantileMethod::nearest: return abi::Interpolation::nearest;
    case QuantileMethod::midpoint: return abi::Interpolation::midpoint;
    case QuantileMethod::lower: break;
  }
  return abi::Interpolation::lower;
}

/// Which quantiles are wanted, and the shape in which they were given.
struct Fractions {
  /// The median's.
  Fractions() : values{0.5} {}
  Fractions(std::string_view operation, const NDArray& q) : shape(q.shape()) {
    require_real(operation, q.dtype());
    refuse_gradient(operation, "q", q);
    values = q.to_vector<double>();
    for (const double fraction : values) {
      if (!(fraction >= 0 && fraction <= 1)) {
        fail<ValueError>(operation, "q is ", fraction, "; it must be from 0 to 1");
      }
    }
  }

  Shape shape;
  std::vector<double> values;
};

/// The select primitive over all the elements of a view that repeats them, into a vector. Each
/// quantile is one of the two values between which it lies.
void select_from_tally(std::string_view operation, const abi::Select& select, const NDArray& x,
                       const NDArray& out) {
  const Tally tally(operation, x);
  const auto count = sum(tally.counts * (tally.values == tally.values)).item<Index>();
  if (count == 0 || (count < x.size() && !select.skips_nan))
    return fill_with(std::numeric_limits<double>::quiet_NaN(), out);
  const NDArray ends = cumsum(tally.counts);
  for (Index k = 0; k < select.fraction_count; ++k) {
    double exact = select.fractions[k] * static_cast<double>(count - 1);
    if (select.interpolation == abi::Interpolation::nearest) exact = std::rint(exact);
    const auto rank = static_cast<Index>(exact);
    const NDArray ranks = array({rank, std::min(rank + 1, count - 1)});
    const NDArray pair = take(tally.values, searchsorted(ends, ranks, SearchSide::right), 0);
    const double fraction = exact - std::floor(exact);
    const NDArray result = narrow(out, 0, k, 1);
    run({operation, abi::Select{1, &fraction, 1, select.interpolation, false}, {&pair}, {&result}});
  }
}

/// The select primitive, unless a copy of a single slice would expand it.
void select_from(std::string_view operation, const abi::Select& select, const NDArray& x,
                 const NDArray& out) {
  const AxisSet axes(select.axes);
  const Index length = slice_length(x.shape(), axes);
  const auto slice = [&](Index i) {
    std::vector<int> along;
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (axes.contains(axis)) along.push_back(axis);
    }
    return x.tensor_along_dimension(i, along);
  };
  if (length <= harmless_copy || out.size() == 0 || !would_expand(slice(0)))
    return run({operation, select, {&x}, {&out}});
  const NDArray results =
      allocate(operation, {select.fraction_count, x.size() / length}, out.dtype());
  for (Index i = 0; i < results.size(1); ++i)
    select_from_tally(operation, select, slice(i), results.slice(i, 1));
  copy_into(results.reshape(out.shape()), out);
}

/// Writes them to `out`, unless that is null, and returns the array that holds them.
NDArray quantiles(std::string_view operation, const NDArray& x, const Fractions& q,
                  const Axes& axes, QuantileOptions options, bool skips_nan, Destination* out) {
  require_real(operation, x.dtype());
  const AxisSet reduced(operation, axes, x.rank());
  const Shape shape = joined(
      q.shape, options.keepdims ? with_ones(x.shape(), reduced) : without_axes(x.shape(), reduced));
  const bool interpolates =
      options.method == QuantileMethod::linear || options.method == QuantileMethod::midpoint;
  const DType dtype = interpolates ? mean_dtype(x.dtype()) : x.dtype();
  const bool has_values = slice_length(x.shape(), reduced) > 0;
  if (!has_values && !is_inexact(dtype)) {
    fail<ValueError>(operation, "a reduced axis of shape ", x.shape(), " is empty, and ", dtype,
                     " has no NaN; check size() first");
  }
  const auto write = [&](const NDArray& result) {
    if (!has_values) return fill_with(std::numeric_limits<double>::quiet_NaN(), result);
    const abi::Select select{reduced.bits(), q.values.data(), std::ssize(q.values),
                             interpolation_of(options.method), skips_nan};
    select_from(operation, select, x, result);
  };
  const Beside beside(x);
  if (out != nullptr) {
    write_output(operation, *out, shape, dtype, write);
    return **out;
  }
  NDArray result = allocate(operation, shape, dtype);
  write(result);
  return result;
}

}  // namespace

#define NDX_DEFINE_QUANTILES(quantile, median, skips_nan)                                       \
  NDArray quantile(const NDArray& x, const Quantiles& q, const Axes& axes,                      \
                   QuantileOptions options) {                                                   \
    return quantiles(#quantile, x, {#quantile, q.values}, axes, options, skips_nan, nullptr);   \
  }                                                                                             \
  void quantile(const NDArray& x, const Quantiles& q, const Axes& axes, Destination out,        \
                QuantileOptions options) {                                                      \
    quantiles(#quantile, x, {#quantile, q.values}, axes, options, skips_nan, &out);             \
  }                                                                                             \
  NDArray median(const NDArray& x, const Axes& axes, ReduceOptions options) {                   \
    return quantiles(#median, x, {}, axes, {.keepdims = options.keepdims}, skips_nan, nullptr); \
  }                                                                                             \
  void median(const NDArray& x, const Axes& axes, Destination out, ReduceOptions options) {     \
    quantiles(#median, x, {}, axes, {.keepdims = options.keepdims}, skips_nan, &out);           \
  }
NDX_DEFINE_QUANTILES(quantile, median, false)
NDX_DEFINE_QUANTILES(nanquantile, nanmedian, true)

}  // namespace ndx
