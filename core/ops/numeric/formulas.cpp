// The functions of ndx/numeric.hpp that are one formula each.
#include <cmath>
#include <numbers>

#include "array/residence.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/fuse.hpp"
#include "ndx/joining.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"
#include "ndx/numeric.hpp"
#include "ndx/views.hpp"
#include "ops/numeric/floats.hpp"
#include "ops/operands.hpp"

namespace ndx {
namespace {

/// Rounds once, to the dtype that a mathematical function gives.
NDArray scaled_angles(std::string_view operation, const NDArray& x, double factor) {
  require_real(operation, x.dtype());
  const DType dtype = inexact_dtype(x.dtype());
  return fuse([&] { return as_dtype(as_dtype(x, working_dtype(dtype)) * factor, dtype); })();
}

}  // namespace

NDArray cross(const NDArray& a, const NDArray& b, int axis) {
  const int of_a = resolve_axis("cross", axis, a.rank()),
            of_b = resolve_axis("cross", axis, b.rank());
  if (a.size(of_a) != 3 || b.size(of_b) != 3)
    fail<ShapeError>("cross", "the shapes are ", a.shape(), " and ", b.shape(),
                     "; both need 3 elements along axis ", axis);
  broadcast_shapes("cross", without_axis(a.shape(), of_a), without_axis(b.shape(), of_b));
  const auto part = [&](Index i, Index j) {
    return a.slice(i, of_a) * b.slice(j, of_b) - a.slice(j, of_a) * b.slice(i, of_b);
  };
  return fuse([&] { return stack({part(1, 2), part(2, 0), part(0, 1)}, axis); })();
}

NDArray ptp(const NDArray& x, const Axes& axes, ReduceOptions options) {
  return max(x, axes, options) - min(x, axes, options);
}

NDArray logspace(double first, double last, Index count, double base) {
  return power(base, linspace(first, last, count));
}

NDArray geomspace(double first, double last, Index count) {
  if (!(first > 0 && last > 0) && !(first < 0 && last < 0))
    fail<ValueError>("geomspace", "the ends are ", first, " and ", last,
                     "; give two of one sign, which are not 0");
  NDArray result = logspace(std::log10(std::abs(first)), std::log10(std::abs(last)), count);
  if (first < 0) result *= -1;
  result(range(-1, none)) = last;
  result(range(0, 1)) = first;
  return result;
}

NDArray deg2rad(const NDArray& x) { return scaled_angles("deg2rad", x, std::numbers::pi / 180); }
NDArray rad2deg(const NDArray& x) { return scaled_angles("rad2deg", x, 180 / std::numbers::pi); }

NDArray sinc(const NDArray& x) {
  const DType dtype = floating_dtype(x.dtype());
  return fuse([&] {
    const NDArray angle = as_dtype(x, working_dtype(dtype)) * std::numbers::pi;
    // Near 0 the quotient's derivatives would cancel, and the series' do not.
    const NDArray is_small = abs(angle) < 0.01, divisor = where(is_small, 1, angle),
                  small = square(where(is_small, angle, 0));
    const NDArray series = 1 - small * (1.0 / 6 - small * (1.0 / 120 - small * (1.0 / 5040)));
    return as_dtype(where(is_small, series, sin(divisor) / divisor), dtype);
  })();
}

NDArray heaviside(const NDArray& x, const Operand& at_zero) {
  const Operand both[] = {x, at_zero};
  const DType dtype = inexact_dtype(promote_operands(both));
  require_real("heaviside", dtype);
  return fuse([&] {
    const NDArray values = as_dtype(x, dtype);
    return as_dtype(where(values == 0, at_zero, maximum(sign(values), 0)), dtype);
  })();
}

}  // namespace ndx
