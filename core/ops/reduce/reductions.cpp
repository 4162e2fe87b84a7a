#include "ndx/reductions.hpp"

#include <algorithm>
#include <limits>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"
#include "ops/operands.hpp"
#include "ops/reduce/reduction.hpp"
#include "ops/reduce/squaring_scale.hpp"

namespace ndx {
namespace {

using kernels::Reduction;
using Call = const ReductionCall&;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

NDArray compute_sum(Call call, const Elements& x, ReduceOptions) {
  return call.reduce(Reduction::sum, x, sum_dtype(x.dtype));
}

NDArray compute_prod(Call call, const Elements& x, ReduceOptions) {
  return call.reduce(Reduction::product, x, sum_dtype(x.dtype));
}

NDArray compute_mean(Call call, const Elements& x, ReduceOptions) {
  return call.mean(x, mean_dtype(x.dtype));
}

/// The variance in float64.
NDArray wide_variance(Call call, const Elements& x, int ddof) {
  if (is_complex(x.dtype))
    return wide_variance(call, x.part(0), ddof) + wide_variance(call, x.part(1), ddof);
  const auto divisor = static_cast<double>(std::max<Index>(call.count() - ddof, 0));
  return call.reduce(Reduction::squared_deviation, x, DType::float64, divisor);
}

DType variance_dtype(const Elements& x) { return real_dtype(mean_dtype(x.dtype)); }

NDArray scale_of_slices(Call call, const NDArray& x) {
  return squaring_scale(call.reduce(Reduction::max, fmax(abs(x), 0), DType::float64));
}

/// The root of `variance_of(x)`. Slices whose squares leave the range of a double are scaled into
/// it and done again.
template <class Variance>
NDArray wide_deviation(Call call, const NDArray& x, Variance variance_of) {
  NDArray deviation = sqrt(variance_of(x));
  if (real_dtype(x.dtype()) != DType::float64 || x.size() == 0) return deviation;
  const auto* first = deviation.data<const double>();
  const auto is_safe = [](double value) { return value > 0x1p-460 && value < infinity; };
  if (std::all_of(first, first + deviation.size(), is_safe)) return deviation;

  const NDArray scale = scale_of_slices(call, x);
  if (all_of(scale == 1)) return deviation;
  return where(scale == 1, deviation, sqrt(variance_of(x * scale)) / scale);
}

/// `variance_of(x)`, with another try where a distance or a sum of squares overflowed.
template <class Variance>
NDArray variance_in_range(Call call, const NDArray& x, Variance variance_of) {
  NDArray variance = variance_of(x);
  const auto* first = variance.data<const double>();
  const auto is_finite = [](double value) { return value < infinity; };
  if (real_dtype(x.dtype()) != DType::float64 || x.size() == 0 ||
      std::all_of(first, first + variance.size(), is_finite)) {
    return variance;
  }
  const NDArray scale = scale_of_slices(call, x);
  if (all_of(scale >= 1)) return variance;
  return where(isfinite(variance), variance, variance_of(x * scale) / scale / scale);
}

NDArray compute_var(Call call, const Elements& x, VarOptions options) {
  const auto variance_of = [&](const Elements& y) { return wide_variance(call, y, options.ddof); };
  return as_dtype(
      x.function != nullptr ? variance_of(x) : variance_in_range(call, *x.leader, variance_of),
      variance_dtype(x));
}

NDArray compute_stddev(Call call, const Elements& x, VarOptions options) {
  const auto variance_of = [&](const Elements& y) { return wide_variance(call, y, options.ddof); };
  return as_dtype(
      x.function != nullptr ? sqrt(variance_of(x)) : wide_deviation(call, *x.leader, variance_of),
      variance_dtype(x));
}

NDArray compute_min(Call call, const Elements& x, ReduceOptions) {
  return call.pick(Reduction::min, x, x.dtype);
}

NDArray compute_max(Call call, const Elements& x, ReduceOptions) {
  return call.pick(Reduction::max, x, x.dtype);
}

NDArray compute_argmin(Call call, const Elements& x, ReduceOptions) {
  return call.pick(Reduction::argmin, x, DType::int64);
}

NDArray compute_argmax(Call call, const Elements& x, ReduceOptions) {
  return call.pick(Reduction::argmax, x, DType::int64);
}

NDArray compute_all_of(Call call, const Elements& x, ReduceOptions) {
  return call.reduce(Reduction::min, x, DType::boolean);
}

NDArray compute_any_of(Call call, const Elements& x, ReduceOptions) {
  return call.reduce(Reduction::max, x, DType::boolean);
}

NDArray compute_count_nonzero(Call call, const NDArray& x, ReduceOptions) {
  return call.reduce(Reduction::sum, as_dtype(x, DType::boolean), DType::int64);
}

NDArray without_nan(const NDArray& x, double substitute) {
  return is_inexact(x.dtype()) ? where(isnan(x), substitute, x) : x;
}

NDArray count_numbers(Call call, const NDArray& x) {
  return call.reduce(Reduction::sum, x == x, DType::int64);
}

NDArray compute_nansum(Call call, const NDArray& x, ReduceOptions) {
  return compute_sum(call, without_nan(x, 0), {});
}

NDArray compute_nanprod(Call call, const NDArray& x, ReduceOptions) {
  return compute_prod(call, without_nan(x, 1), {});
}

/// The mean in float64 or complex128.
NDArray wide_nanmean(Call call, const NDArray& x, const NDArray& counts) {
  const NDArray numbers = without_nan(x, 0);
  const DType dtype = promote_types(x.dtype(), DType::float64);
  NDArray means = call.reduce(Reduction::sum, numbers, dtype) / counts;
  if (real_dtype(x.dtype()) != DType::float64 || !any_of(isinf(means))) return means;
  // A sum may be beyond the range where the mean is not.
  constexpr double unit = 0x1p64;
  return where(isinf(means), call.reduce(Reduction::sum, numbers, dtype, unit) / counts * unit,
               means);
}

NDArray compute_nanmean(Call call, const NDArray& x, ReduceOptions) {
  return as_dtype(wide_nanmean(call, x, count_numbers(call, x)), mean_dtype(x.dtype()));
}

NDArray wide_nanvar(Call call, const NDArray& x, int ddof) {
  if (!is_inexact(x.dtype())) return wide_variance(call, x, ddof);
  const NDArray counts = count_numbers(call, x);
  const NDArray distances = where(isnan(x), 0, x - wide_nanmean(call, x, counts));
  // The sum of squares of one part, less what the rounding of the mean adds to it. For a constant
  // that is all there is.
  const auto squares_of = [&](NDArray part) {
    const NDArray drift = call.reduce(Reduction::sum, part, DType::float64);
    part *= part;
    return abs(call.reduce(Reduction::sum, part, DType::float64) - drift * (drift / counts));
  };
  const NDArray squares = is_complex(x.dtype())
                              ? squares_of(real(distances)) + squares_of(imag(distances))
                              : squares_of(distances);
  return where(counts > ddof, squares / (counts - ddof), not_a_number);
}

NDArray compute_nanvar(Call call, const NDArray& x, VarOptions options) {
  const auto variance_of = [&](const NDArray& y) { return wide_nanvar(call, y, options.ddof); };
  return as_dtype(variance_in_range(call, x, variance_of), variance_dtype(x));
}

NDArray compute_nanstddev(Call call, const NDArray& x, VarOptions options) {
  const auto variance_of = [&](const NDArray& y) { return wide_nanvar(call, y, options.ddof); };
  return as_dtype(wide_deviation(call, x, variance_of), variance_dtype(x));
}

NDArray extreme_number(Call call, Reduction reduction, const NDArray& x) {
  if (!is_inexact(x.dtype())) return call.pick(reduction, x, x.dtype());
  const double worst = reduction == Reduction::min ? infinity : -infinity;
  const Scalar substitute = is_complex(x.dtype()) ? Scalar(std::complex(worst, worst)) : worst;
  const NDArray missing = isnan(x);
  const NDArray extreme = call.pick(reduction, where(missing, substitute, x), x.dtype());
  return where(compute_all_of(call, missing, {}), not_a_number, extreme);
}

NDArray extreme_position(Call call, Reduction reduction, const NDArray& x) {
  const NDArray extreme = extreme_number(call, reduction, x);
  if (any_of(extreme != extreme)) {
    fail<ValueError>(call.name(), "a slice of shape ", x.shape(),
                     " holds nothing but NaN, so there is nothing to pick; fill or drop it first");
  }
  return compute_argmax(call, x == extreme, {});
}

NDArray compute_nanmin(Call call, const NDArray& x, ReduceOptions) {
  return extreme_number(call, Reduction::min, x);
}

NDArray compute_nanmax(Call call, const NDArray& x, ReduceOptions) {
  return extreme_number(call, Reduction::max, x);
}

NDArray compute_nanargmin(Call call, const NDArray& x, ReduceOptions) {
  return extreme_position(call, Reduction::min, x);
}

NDArray compute_nanargmax(Call call, const NDArray& x, ReduceOptions) {
  return extreme_position(call, Reduction::max, x);
}

}  // namespace

NDArray reduce_by_name(std::string_view name, const Elements& x, const Axes& axes,
                       VarOptions options) {
  const ReductionCall call(name, x.shape, axes);
  if (name == "var") return call.finish(compute_var(call, x, options), options.keepdims);
  if (name == "stddev") return call.finish(compute_stddev(call, x, options), options.keepdims);
  static constexpr std::pair<std::string_view, decltype(&compute_sum)> others[] = {
      {"sum", compute_sum},       {"count_nonzero", compute_sum}, {"prod", compute_prod},
      {"mean", compute_mean},     {"min", compute_min},           {"max", compute_max},
      {"argmin", compute_argmin}, {"argmax", compute_argmax},     {"all_of", compute_all_of},
      {"any_of", compute_any_of}};
  for (const auto& [other, compute] : others) {
    if (other == name) return call.finish(compute(call, x, {}), options.keepdims);
  }
  fail<ValueError>("fuse", name, " cannot end a fused function; apply it to the result instead");
}

NDX_DEFINE_REDUCTION(sum, ReduceOptions)
NDX_DEFINE_REDUCTION(prod, ReduceOptions)
NDX_DEFINE_REDUCTION(mean, ReduceOptions)
NDX_DEFINE_REDUCTION(var, VarOptions)
NDX_DEFINE_REDUCTION(stddev, VarOptions)
NDX_DEFINE_REDUCTION(min, ReduceOptions)
NDX_DEFINE_REDUCTION(max, ReduceOptions)
NDX_DEFINE_REDUCTION(argmin, ReduceOptions)
NDX_DEFINE_REDUCTION(argmax, ReduceOptions)
NDX_DEFINE_REDUCTION(all_of, ReduceOptions)
NDX_DEFINE_REDUCTION(any_of, ReduceOptions)
NDX_DEFINE_REDUCTION(count_nonzero, ReduceOptions)
NDX_DEFINE_REDUCTION(nansum, ReduceOptions)
NDX_DEFINE_REDUCTION(nanprod, ReduceOptions)
NDX_DEFINE_REDUCTION(nanmean, ReduceOptions)
NDX_DEFINE_REDUCTION(nanvar, VarOptions)
NDX_DEFINE_REDUCTION(nanstddev, VarOptions)
NDX_DEFINE_REDUCTION(nanmin, ReduceOptions)
NDX_DEFINE_REDUCTION(nanmax, ReduceOptions)
NDX_DEFINE_REDUCTION(nanargmin, ReduceOptions)
NDX_DEFINE_REDUCTION(nanargmax, ReduceOptions)

}  // namespace ndx
