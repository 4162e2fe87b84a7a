// Functions that are given by samples: interp, gradient, trapezoid and unwrap.
#include <cmath>

#include "array/residence.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/fuse.hpp"
#include "ndx/indexing.hpp"
#include "ndx/joining.hpp"
#include "ndx/logic.hpp"
#include "ndx/numeric.hpp"
#include "ndx/scans.hpp"
#include "ndx/sorting.hpp"
#include "ops/numeric/floats.hpp"
#include "ops/operands.hpp"

namespace ndx {
namespace {

/// The distances between the samples, which broadcast along the axis, or none if they are even.
std::optional<NDArray> steps_of(std::string_view operation, const NDArray& y, int axis,
                                const SampleOptions& options) {
  if (!options.x) return none;
  require_real(operation, options.x->dtype());
  if (options.x->shape() != Shape(y.size(axis))) {
    fail<ShapeError>(operation, "x has shape ", options.x->shape(),
                     "; give a vector with a place for each of the ", y.size(axis),
                     " samples along axis ", axis);
  }
  // Integers are subtracted first, as large ones such as times would lose digits.
  const NDArray steps = as_floats(
      diff(is_inexact(options.x->dtype()) ? *options.x : as_dtype(*options.x, DType::int64)));
  return steps.reshape(joined(steps.size(), filled_shape(y.rank() - 1 - axis, 1)));
}

}  // namespace

NDArray interp(const Operand& at, const NDArray& xp, const NDArray& fp,
               const InterpOptions& options) {
  if (xp.rank() != 1 || xp.shape() != fp.shape() || xp.size() == 0)
    fail<ShapeError>("interp", "xp has shape ", xp.shape(), " and fp ", fp.shape(),
                     "; give two vectors of one length, which is not 0");
  const Beside beside(at.array() != nullptr && !is_on_host(*at.array()) ? *at.array() : fp);
  const DType given = at.array() != nullptr ? at.array()->dtype() : floating_dtype(xp.dtype());
  require_real("interp", promote_types(dtype_of_operand(at), xp.dtype()));
  const DType dtype = promote_types(
      promote_types(floating_dtype(given), floating_dtype(xp.dtype())), floating_dtype(fp.dtype()));
  const DType working = working_dtype(dtype), real = real_dtype(working);
  NDArray x = as_dtype(as_array(at, real), real), places = as_dtype(xp, real),
          values = as_dtype(fp, working);
  if (options.period) {
    const double period = std::abs(*options.period);
    if (!(period > 0 && period < infinity))
      fail<ValueError>("interp", "period is ", *options.period, "; it must be finite, and not 0");
    const NDArray order = argsort(places = remainder(places, period));
    x = remainder(x, period), places = take(places, order), values = take(values, order);
    places = concat({places(range(-1, none)) - period, places, places(range(0, 1)) + period});
    values = concat({values(range(-1, none)), values, values(range(0, 1))});
  }
  const NDArray steps = diff(places);
  if (const NDArray rises = (steps >= 0) & (steps < infinity); !all_of(rises))
    fail<ValueError>(
        "interp", "xp falls or is not finite near index ", argmin(rises).item<Index>(),
        "; sort the points by xp, as with argsort, and for the ends use left and right");
  const NDArray slopes = concat({diff(values) / where(steps == 0, 1, steps), zeros({1}, working)});
  const NDArray piece = searchsorted(places(range(1, none)), x, SearchSide::right);
  const NDArray start = take(places, piece), base = take(values, piece),
                slope = take(slopes, piece);
  const bool has_flat_ends = options.period.has_value();
  return fuse([&] {
    const NDArray along = clip(x, places(0), places(-1)) - start;
    NDArray result = where(along == 0, base, slope * along + base);
    if (options.left && !has_flat_ends) result = where(x < places(0), *options.left, result);
    if (options.right && !has_flat_ends) result = where(x > places(-1), *options.right, result);
    return as_dtype(result, dtype);
  })();
}

NDArray gradient(const NDArray& given, const SampleOptions& options) {
  if (!options.axis && given.rank() != 1)
    fail<ValueError>("gradient", "the array has shape ", given.shape(),
                     "; set the option axis, and call it for each axis that you need");
  const int axis = resolve_axis("gradient", options.axis.value_or(0), given.rank());
  const Index n = given.size(axis);
  if ((options.edge_order != 1 && options.edge_order != 2) || n <= options.edge_order) {
    fail<ValueError>("gradient", "edge_order is ", options.edge_order, " for ", n,
                     " samples; it must be 1 or 2, and less than their number");
  }
  const std::optional<NDArray> steps = steps_of("gradient", given, axis, options);
  const Beside beside(given);
  const NDArray y = as_dtype(given, working_dtype(floating_dtype(given.dtype())));
  NDArray result = allocate_like("gradient", y.shape(), floating_dtype(given.dtype()), y.strides());
  const auto step = [&](Index first, Index count) {
    return steps ? narrow(*steps, 0, first, count) : scalar(options.dx, real_dtype(y.dtype()));
  };
  const auto slope = [&](Index first, Index count) {
    return (narrow(y, axis, first + 1, count) - narrow(y, axis, first, count)) / step(first, count);
  };
  fuse([&] {
    // Each is the slope of the parabola through three samples.
    const NDArray inner = narrow(result, axis, 1, n - 2);
    if (steps) {
      const NDArray before = step(0, n - 2), after = step(1, n - 2);
      inner.assign((slope(0, n - 2) * after + slope(1, n - 2) * before) / (before + after));
    } else {
      inner.assign((narrow(y, axis, 2, n - 2) - narrow(y, axis, 0, n - 2)) / (2 * options.dx));
    }
    for (const auto& [place, own, next] :
         {std::tuple(Index{0}, Index{0}, Index{1}), std::tuple(n - 1, n - 2, n - 3)}) {
      NDArray end = slope(own, 1);
      if (options.edge_order == 2)
        end = end + (end - slope(next, 1)) * (step(own, 1) / (step(own, 1) + step(next, 1)));
      copy_into(end, narrow(result, axis, place, 1));
    }
  })();
  return result;
}

NDArray trapezoid(const NDArray& given, const SampleOptions& options) {
  const int axis = resolve_axis("trapezoid", options.axis.value_or(-1), given.rank());
  const std::optional<NDArray> steps = steps_of("trapezoid", given, axis, options);
  const Index count = std::max<Index>(given.size(axis) - 1, 0);
  const DType own = floating_dtype(given.dtype()),
              dtype = steps ? promote_types(own, steps->dtype()) : own;
  return fuse([&] {
    const NDArray y = as_dtype(given, working_dtype(dtype));
    const NDArray pairs =
        narrow(y, axis, given.size(axis) - count, count) + narrow(y, axis, 0, count);
    return as_dtype(steps ? sum(pairs * *steps, axis) / 2 : sum(pairs, axis) * (options.dx / 2),
                    dtype);
  })();
}

NDArray unwrap(const NDArray& phases, const UnwrapOptions& options) {
  require_real("unwrap", phases.dtype());
  const int axis = resolve_axis("unwrap", options.axis, phases.rank());
  const double period = options.period;
  if (!(period > 0 && period < infinity))
    fail<ValueError>("unwrap", "period is ", period, "; it must be finite, and above 0");
  NDArray result = copy_as(phases, floating_dtype(phases.dtype()));
  const Index count = phases.size(axis) - 1;
  if (count < 1) return result;
  // Whole periods are counted, so that their sum has no rounding errors. A jump of half of one
  // stays.
  const NDArray turns = fuse([&] {
    const NDArray jumps = diff(as_dtype(result, working_dtype(result.dtype())), 1, axis),
                  sizes = abs(jumps);
    return where(sizes < options.discont.value_or(period / 2), 0,
                 copysign(ceil(sizes / period - 0.5), jumps));
  })();
  const NDArray totals = cumsum(turns, axis);
  fuse([&] { narrow(result, axis, 1, count) -= totals * period; })();
  return result;
}

}  // namespace ndx
