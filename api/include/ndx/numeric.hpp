/// \file
/// Interpolation, calculus on samples, polynomials and other everyday functions of NumPy.
#pragma once

#include <optional>

#include "ndx/reductions.hpp"

namespace ndx {

/// Options of interp.
struct InterpOptions {
  std::optional<double> left = {};    ///< The value before the first point; by default its own.
  std::optional<double> right = {};   ///< The same after the last.
  std::optional<double> period = {};  ///< Makes it periodic. `xp` may then have any order.
};

/// The piecewise linear function through the points (xp, fp), at x. A ValueError if `xp` falls.
/// The result is float64 or complex128, unless all three are floats of less precision.
NDX_API NDArray interp(const Operand& x, const NDArray& xp, const NDArray& fp,
                       const InterpOptions& = {});

/// Options of gradient and trapezoid.
struct SampleOptions {
  std::optional<NDArray> x = {};  ///< Where the samples lie along the axis, as a vector.
  double dx = 1;                  ///< Otherwise, how far apart.
  std::optional<int> axis = {};   ///< By default the last; gradient needs it beyond vectors.
  int edge_order = 1;             ///< Only for gradient: that of the end differences, 1 or 2.
};

/// The derivative along one axis, by central differences. For that of a function, see grad.
NDX_API NDArray gradient(const NDArray& y, const SampleOptions& = {});
/// The integral along one axis, by the trapezoidal rule.
NDX_API NDArray trapezoid(const NDArray& y, const SampleOptions& = {});

/// Options of unwrap.
struct UnwrapOptions {
  std::optional<double> discont = {};  ///< Smaller jumps stay; by default half of the period.
  int axis = -1;                       ///< Along which the phases follow each other.
  double period = 6.283185307179586;   ///< Two pi, or such as 360.
};

/// Adds whole periods to the phases, so that they make no large jumps. Integers give float64.
NDX_API NDArray unwrap(const NDArray& phases, const UnwrapOptions& = {});

/// Options of polyfit.
struct PolyfitOptions {
  std::optional<NDArray> w = {};     ///< Multiplies each residual: one over its standard deviation.
  std::optional<double> rcond = {};  ///< As for lstsq, with the powers scaled to length 1.
};

/// The coefficients, the highest power's first, that fit `y` or each of its columns by least
/// squares.
NDX_API NDArray polyfit(const NDArray& x, const NDArray& y, int degree, const PolyfitOptions& = {});
/// The polynomial with those coefficients along the first axis, at x.
NDX_API NDArray polyval(const NDArray& coefficients, const Operand& x);
/// The coefficients of its derivative, and of its integral that is 0 at 0.
/// \{
NDX_API NDArray polyder(const NDArray& coefficients);
NDX_API NDArray polyint(const NDArray& coefficients);
/// \}
/// Its roots, which are complex and in any order.
NDX_API NDArray roots(const NDArray& coefficients);
/// The matrix whose rows are the powers of a vector's elements, from `columns - 1` down to 0.
NDX_API NDArray vander(const NDArray& x, Index columns);

/// The cross product of vectors of three elements along an axis. The others broadcast.
NDX_API NDArray cross(const NDArray& a, const NDArray& b, int axis = -1);
/// The greatest element less the least.
NDX_API NDArray ptp(const NDArray&, const Axes& = all, ReduceOptions = {});

/// `base` to the powers of linspace.
NDX_API NDArray logspace(double first, double last, Index count, double base = 10);
/// Values in a constant ratio, between ends of one sign.
NDX_API NDArray geomspace(double first, double last, Index count);

/// Between degrees and radians.
/// \{
NDX_API NDArray deg2rad(const NDArray&);
NDX_API NDArray rad2deg(const NDArray&);
/// \}
/// sin(pi x) / (pi x), and 1 at 0.
NDX_API NDArray sinc(const NDArray&);
/// 0 below 0, `at_zero` there, and 1 above.
NDX_API NDArray heaviside(const NDArray& x, const Operand& at_zero);

}  // namespace ndx
