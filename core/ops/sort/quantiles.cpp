#include <algorithm>
#include <cmath>
#include <numeric>

#include "array/access.hpp"
#include "array/blocks.hpp"
#include "base/message.hpp"
#include "ndx/statistics.hpp"
#include "ops/operands.hpp"
#include "ops/reduce/reduced_axes.hpp"
#include "ops/sort/ordering.hpp"

namespace ndx {
namespace {

using Method = QuantileMethod;

/// Where a quantile lies among sorted values.
struct Place {
  Place(double q, Index count, Method method) {
    const double exact = q * static_cast<double>(count - 1);
    const double below = method == Method::higher    ? std::ceil(exact)
                         : method == Method::nearest ? std::rint(exact)
                                                     : std::floor(exact);
    rank = static_cast<Index>(below);
    if (method == Method::linear) weight = exact - below;
    if (method == Method::midpoint && exact > below) weight = 0.5;
  }

  Index rank;
  double weight = 0;  // of the next value
};

double between(double a, double b, double weight) {
  const double gap = b - a;
  if (weight == 0.5) return std::midpoint(a, b);
  if (!std::isfinite(gap)) return a * (1 - weight) + b * weight;
  return weight < 0.5 ? a + gap * weight : b - gap * (1 - weight);
}

struct Request {
  std::vector<double> fractions;
  Method method;
  bool skips_nan;
};

/// The places of the quantiles among some number of values, and the ranks that they need.
struct Plan {
  void prepare(const Request& request, Index values) {
    if (std::exchange(count, values) == values) return;
    places.clear();
    ranks.clear();
    for (const double q : request.fractions) {
      const Place& place = places.emplace_back(q, count, request.method);
      ranks.push_back(place.rank);
      if (place.weight > 0) ranks.push_back(place.rank + 1);
    }
    std::sort(ranks.begin(), ranks.end());
  }

  Index count = 0;
  std::vector<Place> places;
  std::vector<Index> ranks;
};

/// `result` has a row for each fraction, and is float64 or of the dtype of `rows`.
template <class T>
void quantiles_of_block(const Request& request, const NDArray& rows, Index first, Index count,
                        const NDArray& result) {
  using Key = kernels::KeyOf<T>;
  const Index length = rows.shape()[1];
  const T* values = rows.data<const T>() + first * length;
  Scratch scratch(count * length * Index{sizeof(Key)});
  auto* block = reinterpret_cast<Key*>(scratch.take(0));
  std::transform(values, values + count * length, block, [](T x) { return kernels::to_key(x); });
  const bool is_sorted = length <= kernels::shortest_split;
  if (is_sorted) sort_keys(block, count, length);

  T* exact = result.dtype() == dtype_of<T> ? result.data<T>() : nullptr;
  double* wide = exact == nullptr ? result.data<double>() : nullptr;
  Plan plan;
  for (Index row = 0; row < count; ++row) {
    Key* keys = block + row * length;
    const Index numbers = std::count_if(values + row * length, values + (row + 1) * length,
                                        [](T x) { return x == x; });
    const bool is_nan = numbers == 0 || (numbers < length && !request.skips_nan);
    if (!is_nan) plan.prepare(request, numbers);
    if (!is_nan && !is_sorted) select_keys<Key>(keys, length, plan.ranks);
    for (Index k = 0; k < std::ssize(request.fractions); ++k) {
      const T low = is_nan ? std::numeric_limits<T>::quiet_NaN()
                           : kernels::from_key<T>(keys[plan.places[k].rank]);
      auto answer = static_cast<double>(low);
      const bool is_between = !is_nan && plan.places[k].weight > 0;
      if (is_between) {
        const T high = kernels::from_key<T>(keys[plan.places[k].rank + 1]);
        answer = between(answer, static_cast<double>(high), plan.places[k].weight);
      }
      const Index at = k * rows.shape()[0] + first + row;
      if (exact != nullptr) exact[at] = is_between ? static_cast<T>(answer) : low;
      if (wide != nullptr) wide[at] = answer;
    }
  }
}

NDArray quantiles(std::string_view operation, const NDArray& x, const NDArray& q, const Axes& axes,
                  QuantileOptions options, bool skips_nan) {
  if (is_complex(x.dtype()) || is_complex(q.dtype())) {
    fail<DTypeError>(operation, "not defined for ", (is_complex(x.dtype()) ? x : q).dtype(),
                     "; take real() or abs() first");
  }
  const Request request{q.to_vector<double>(), options.method, skips_nan};
  for (const double fraction : request.fractions) {
    if (!(fraction >= 0 && fraction <= 1)) {
      fail<ValueError>(operation, "q is ", fraction, "; it must be from 0 to 1");
    }
  }
  const RowLayout layout(operation, x, axes);
  Shape shape = q.shape();
  const AxisSet reduced(operation, axes, x.rank());
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (!reduced.contains(axis)) shape.push_back(x.shape()[axis]);
    if (reduced.contains(axis) && options.keepdims) shape.push_back(1);
  }
  const bool interpolates = options.method == Method::linear || options.method == Method::midpoint;
  const DType dtype = interpolates ? mean_dtype(x.dtype()) : x.dtype();
  if (layout.length() == 0) {
    if (is_inexact(dtype)) return full(shape, std::numeric_limits<double>::quiet_NaN(), dtype);
    fail<ValueError>(operation, "a reduced axis of shape ", x.shape(), " is empty, and ", dtype,
                     " has no NaN; check size() first");
  }
  const NDArray rows = layout.rows(keyed_dtype(x.dtype()));
  const NDArray result = allocate(operation, shape, keyed_dtype(dtype));
  for_row_blocks(rows.shape()[0], layout.length(), [&](Index first, Index count) {
    visit_keyed(rows.dtype(),
                [&]<class T>(T) { quantiles_of_block<T>(request, rows, first, count, result); });
  });
  return as_dtype(result, dtype);
}

}  // namespace

#define NDX_DEFINE_QUANTILES(quantile, median, skips_nan)                                       \
  NDArray quantile(const NDArray& x, const Quantiles& q, const Axes& axes,                      \
                   QuantileOptions options) {                                                   \
    return quantiles(#quantile, x, q.values, axes, options, skips_nan);                         \
  }                                                                                             \
  void quantile(const NDArray& x, const Quantiles& q, const Axes& axes, Destination out,        \
                QuantileOptions options) {                                                      \
    deliver_exactly(#quantile, quantile(x, q, axes, options), out);                             \
  }                                                                                             \
  NDArray median(const NDArray& x, const Axes& axes, ReduceOptions options) {                   \
    return quantiles(#median, x, scalar(0.5), axes, {.keepdims = options.keepdims}, skips_nan); \
  }                                                                                             \
  void median(const NDArray& x, const Axes& axes, Destination out, ReduceOptions options) {     \
    deliver_exactly(#median, median(x, axes, options), out);                                    \
  }
NDX_DEFINE_QUANTILES(quantile, median, false)
NDX_DEFINE_QUANTILES(nanquantile, nanmedian, true)

}  // namespace ndx
