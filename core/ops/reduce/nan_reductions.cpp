// The reductions that skip NaN, which are the others of a formula. So no temporary is larger than
// the result.
#include <limits>

#include "base/elements.hpp"
#include "base/message.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"
#include "ndx/reductions.hpp"
#include "ops/own_gradient.hpp"
#include "ops/reduce/reduced_axes.hpp"
#include "ops/reduce/squaring_scale.hpp"
#include "ops/reduce/without_nan.hpp"

namespace ndx {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

NDArray count_numbers(const ReducedAxes& axes, const NDArray& x) {
  Formula formula(axes.name());
  const Formula::Term value = formula.read(x);
  formula.apply(Operation::equal, {value, value});
  return axes.reduce(Reduction::sum, formula, DType::int64);
}

NDArray reduce_numbers(const ReducedAxes& axes, Reduction reduction, const NDArray& x,
                       double substitute, DType dtype) {
  if (!is_inexact(x.dtype())) return axes.reduce(reduction, x, dtype);
  Formula formula(axes.name());
  without_nan(formula, x, substitute);
  return axes.reduce(reduction, formula, dtype);
}

NDArray compute_nansum(const ReducedAxes& axes, const NDArray& x, ReduceOptions) {
  return reduce_numbers(axes, Reduction::sum, x, 0, sum_dtype(x.dtype()));
}

NDArray compute_nanprod(const ReducedAxes& axes, const NDArray& x, ReduceOptions) {
  return reduce_numbers(axes, Reduction::product, x, 1, sum_dtype(x.dtype()));
}

/// The mean in float64 or complex128.
NDArray wide_nanmean(const ReducedAxes& axes, const NDArray& x, const NDArray& counts) {
  const DType dtype = promote_types(x.dtype(), DType::float64);
  NDArray means = reduce_numbers(axes, Reduction::sum, x, 0, dtype) / counts;
  if (real_dtype(x.dtype()) != DType::float64 || !any_of(isinf(means))) return means;
  // A sum may be beyond the range where the mean is not.
  return where(isinf(means),
               reduce_numbers(axes, Reduction::mean, x, 0, dtype) / counts * axes.count(), means);
}

NDArray compute_nanmean(const ReducedAxes& axes, const NDArray& x, ReduceOptions) {
  return as_dtype(wide_nanmean(axes, x, count_numbers(axes, x)), mean_dtype(x.dtype()));
}

/// The variance in float64, of the elements times `scale` unless that is null.
NDArray wide_nanvar(const ReducedAxes& axes, const NDArray& x, const Scalar& given_ddof,
                    const NDArray* scale = nullptr) {
  const double ddof = axes.checked_ddof(given_ddof);
  const NDArray counts = count_numbers(axes, x);
  // The sum of squares of one part, less what the rounding of the mean adds to it. For a constant
  // that is all there is.
  const auto squares_of = [&](const NDArray& part) {
    const auto distances = [&](Formula& formula, const Operand& origin) {
      Formula::Term value = formula.read(part);
      if (scale != nullptr)
        value = formula.apply(Operation::multiply, {value, formula.read(*scale)});
      if (origin.array() != nullptr)
        value = formula.apply(Operation::subtract, {value, formula.read(origin)});
      return formula.apply(Operation::where,
                           {formula.apply(Operation::isnan, {formula.read(x)}), Scalar(0), value});
    };
    Formula values(axes.name());
    distances(values, 0);
    NDArray mean = axes.reduce(Reduction::sum, values, DType::float64) / counts;
    // Scaling for the sake of one part would lose the other.
    if (x.dtype() == DType::complex128 && any_of(isinf(mean))) {
      const NDArray in_range = axes.reduce(Reduction::mean, values, DType::float64);
      mean = where(isinf(mean), in_range / counts * axes.count(), mean);
    }
    Formula formula(axes.name());
    const Formula::Term distance = distances(formula, mean);
    const NDArray drift = axes.reduce(Reduction::sum, formula, DType::float64);
    formula.apply(Operation::square, {distance});
    const NDArray total =
        axes.reduce(Reduction::sum, formula, DType::float64) - drift * (drift / counts);
    // abs would have no slope at 0.
    return is_followed(axes.name(), total) ? where(total < 0, -total, total) : abs(total);
  };
  const NDArray squares =
      is_complex(x.dtype()) ? squares_of(real(x)) + squares_of(imag(x)) : squares_of(x);
  return where(counts > ddof, squares / (counts - ddof), not_a_number);
}

NDArray scale_of_slices(const ReducedAxes& axes, const NDArray& x) {
  Formula sizes(axes.name());
  sizes.apply(Operation::fmax, {sizes.apply(Operation::abs, {sizes.read(x)}), Scalar(0)});
  return squaring_scale(axes.reduce(Reduction::max, sizes, DType::float64));
}

bool may_leave_range(const NDArray& x) {
  return real_dtype(x.dtype()) == DType::float64 && x.size() > 0;
}

NDArray compute_nanvar(const ReducedAxes& axes, const NDArray& x, VarOptions options) {
  const DType dtype = variance_dtype(x.dtype());
  if (!is_inexact(x.dtype())) return axes.reduce(Reduction::variance, x, dtype, options.ddof);
  NDArray variance = wide_nanvar(axes, x, options.ddof);
  if (!may_leave_range(x) || all_of(isfinite(variance))) return as_dtype(variance, dtype);
  const NDArray scale = scale_of_slices(axes, x);
  if (all_of(scale >= 1)) return variance;
  return where(isfinite(variance), variance,
               wide_nanvar(axes, x, options.ddof, &scale) / scale / scale);
}

NDArray compute_nanstddev(const ReducedAxes& axes, const NDArray& x, VarOptions options) {
  const DType dtype = variance_dtype(x.dtype());
  if (!is_inexact(x.dtype())) return axes.reduce(Reduction::deviation, x, dtype, options.ddof);
  // As for stddev, the gradient at 0 is 0.
  const auto root = [&](const NDArray& variance) {
    return sqrt(is_followed(axes.name(), variance) ? where(variance == 0, 0, variance) : variance);
  };
  NDArray deviation = root(wide_nanvar(axes, x, options.ddof));
  if (!may_leave_range(x) || all_of((deviation > 0x1p-460) & (deviation < infinity)))
    return as_dtype(deviation, dtype);
  const NDArray scale = scale_of_slices(axes, x);
  if (all_of(scale == 1)) return deviation;
  return where(scale == 1, deviation, root(wide_nanvar(axes, x, options.ddof, &scale)) / scale);
}

NDArray extreme_number(const ReducedAxes& axes, Reduction reduction, const NDArray& x) {
  axes.require_terms();
  if (!is_inexact(x.dtype())) return axes.reduce(reduction, x, x.dtype());
  const bool is_least = reduction == Reduction::min;
  const double end = is_least ? infinity : -infinity;
  const Scalar worst = is_complex(x.dtype()) ? Scalar(std::complex(end, end)) : end;
  Formula numbers(axes.name());
  numbers.apply(is_least ? Operation::fmin : Operation::fmax, {numbers.read(x), worst});
  NDArray extreme = axes.reduce(reduction, numbers, x.dtype());
  if (!any_of(extreme == worst)) return extreme;
  return where(count_numbers(axes, x) == 0, not_a_number, extreme);
}

NDArray extreme_position(const ReducedAxes& axes, Reduction reduction, const NDArray& x) {
  const NDArray extreme = extreme_number(axes, reduction, x);
  if (any_of(extreme != extreme)) {
    fail<ValueError>(axes.name(), "a slice of shape ", x.shape(),
                     " holds nothing but NaN, so there is nothing to pick; fill or drop it first");
  }
  Formula matches(axes.name());
  matches.apply(Operation::equal, {matches.read(x), matches.read(extreme)});
  return axes.reduce(Reduction::argmax, matches, DType::int64);
}

NDArray compute_nanmin(const ReducedAxes& axes, const NDArray& x, ReduceOptions) {
  return extreme_number(axes, Reduction::min, x);
}

NDArray compute_nanmax(const ReducedAxes& axes, const NDArray& x, ReduceOptions) {
  return extreme_number(axes, Reduction::max, x);
}

NDArray compute_nanargmin(const ReducedAxes& axes, const NDArray& x, ReduceOptions) {
  return extreme_position(axes, Reduction::min, x);
}

NDArray compute_nanargmax(const ReducedAxes& axes, const NDArray& x, ReduceOptions) {
  return extreme_position(axes, Reduction::max, x);
}

}  // namespace

#define NDX_DEFINE_NAN_REDUCTION(name, Options)                                     \
  NDArray name(const NDArray& x, const Axes& given, Options options) {              \
    const ReducedAxes axes(#name, x.shape(), given);                                \
    return axes.finish(compute_##name(axes, x, options), options.keepdims);         \
  }                                                                                 \
  void name(const NDArray& x, const Axes& axes, Destination out, Options options) { \
    deliver_exactly(#name, name(x, axes, options), out);                            \
  }
NDX_DEFINE_NAN_REDUCTION(nansum, ReduceOptions)
NDX_DEFINE_NAN_REDUCTION(nanprod, ReduceOptions)
NDX_DEFINE_NAN_REDUCTION(nanmean, ReduceOptions)
NDX_DEFINE_NAN_REDUCTION(nanvar, VarOptions)
NDX_DEFINE_NAN_REDUCTION(nanstddev, VarOptions)
NDX_DEFINE_NAN_REDUCTION(nanmin, ReduceOptions)
NDX_DEFINE_NAN_REDUCTION(nanmax, ReduceOptions)
NDX_DEFINE_NAN_REDUCTION(nanargmin, ReduceOptions)
NDX_DEFINE_NAN_REDUCTION(nanargmax, ReduceOptions)

}  // namespace ndx
