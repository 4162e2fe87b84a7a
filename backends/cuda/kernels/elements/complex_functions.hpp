// Roots, powers and transcendental functions of complex numbers, with the cuts and special values
// of C's Annex G. They work in double precision. The inverse ones take Kahan's formulas.
#pragma once

#include "kernels/elements/real_functions.hpp"

namespace ndx::cuda::kernels {
namespace on_plane {

using Z = complex128;

inline constexpr double ln2 = std::numbers::ln2_v<double>;
inline constexpr double right_angle = std::numbers::pi_v<double> / 2;

inline Z times(Z z, double factor) { return {z.real * factor, z.imag * factor}; }
inline Z mirrored(Z z) { return {z.imag, z.real}; }
inline double larger_part(Z z) { return std::fmax(std::abs(z.real), std::abs(z.imag)); }

NDX_OUTLINED Z at_angle(double angle) { return {std::cos(angle), std::sin(angle)}; }

/// z exp(x), which may be in range where exp(x) is not.
inline Z grown(Z z, double x) {
  if (!(x > 700)) return times(z, std::exp(x));
  const double root = std::exp(x / 4);
  return times(times(times(times(z, root), root), root), root);
}

/// Of z * 2^power.
inline Twofold squared_length(Z z, int power) {
  const double x = std::ldexp(z.real, power), y = std::ldexp(z.imag, power);
  return exact_product(x, x) + exact_product(y, y);
}

NDX_OUTLINED Z sqrt(Z z) {
  const auto [x, y] = z;
  if (is_infinite(y)) return {infinity<double>(), y};
  const double zero = is_nan(y) ? y : 0;
  if (is_infinite(x)) return x > 0 ? Z{x, std::copysign(zero, y)} : Z{zero, std::copysign(x, y)};
  if (x == 0 && y == 0) return {0, y};
  if (is_nan(z)) return {x + y, x + y};
  const int half_power = std::ilogb(larger_part(z)) / 2;
  const Twofold length = square_root(squared_length(z, -2 * half_power));
  const Twofold root = square_root(scaled(length + std::ldexp(std::abs(x), -2 * half_power), 0.5));
  const Unbounded height(std::abs(y), -half_power - 1);
  const double larger = std::ldexp(root.high, half_power);
  const double smaller = Unbounded((height.fraction / root).high, height.exponent).value();
  return x < 0 ? Z{smaller, std::copysign(larger, y)} : Z{larger, std::copysign(smaller, y)};
}

NDX_OUTLINED Z exp(Z z) {
  const auto [x, y] = z;
  if (y == 0) return {std::exp(x), y};
  if (is_infinite(x) && !is_finite(y)) return x < 0 ? Z{0, std::copysign(0.0, y)} : Z{x, y - y};
  if (!(std::abs(x) < 1500) || !is_finite(y)) return grown(at_angle(y), x);
  const Exponential size(x);
  const Circle point = on_circle(y);
  // A tiny sine would lose digits in the product.
  const int lift = std::abs(y) < 0x1p-600 ? 600 : 0;
  const Twofold sine = scaled(point.sine, std::ldexp(1.0, lift));
  return {std::ldexp((size.significand() * point.cosine).high, size.power),
          std::ldexp((size.significand() * sine).high, size.power - lift)};
}

NDX_OUTLINED Z log(Z z) {
  const auto [x, y] = z;
  const double larger = larger_part(z), smaller = std::fmin(std::abs(x), std::abs(y));
  const double angle = angle_of(y, x);
  if (!is_finite(z) || larger == 0) return {std::log(op::abs(z)), angle};
  if (larger <= 0.5 || larger >= 2) {
    const int power = std::ilogb(larger);
    return {(scaled(logarithm(squared_length(z, -power)), 0.5) + log_of_two() * power).high, angle};
  }
  // Near the unit circle nearly all cancels, so the parts are added from the greatest on.
  const Twofold first = exact_product(larger, larger), second = exact_product(smaller, smaller);
  const Twofold excess = exact_sum(first.high, -1) + second.high + first.low + second.low;
  const bool is_tiny = std::abs(excess.high) < 0x1p-32;
  return {(is_tiny ? excess - excess.high * excess.high / 2 : logarithm(excess + 1)).high / 2,
          angle};
}

inline Z exp2(Z z) { return exp(times(z, ln2)); }
inline Z log2(Z z) { return times(log(z), 1 / ln2); }
inline Z log10(Z z) { return times(log(z), 0x1.bcb7b1526e50ep-2); }

NDX_OUTLINED Z expm1(Z z) {
  if (!(std::abs(z.real) < 1)) return op::subtract(exp(z), Z{1, 0});
  const double half_sine = at_angle(z.imag / 2).imag;
  const Z point = at_angle(z.imag);
  return {std::expm1(z.real) * point.real - 2 * half_sine * half_sine + 0.0,
          std::exp(z.real) * point.imag};
}

NDX_OUTLINED Z log1p(Z z) {
  const auto [x, y] = z;
  if (!(op::abs(z) < 0.5)) return log({x + 1, y});
  return {std::log1p(x * (2 + x) + y * y) / 2, std::atan2(y, 1 + x)};
}

/// cosh or else sinh.
NDX_OUTLINED Z hyperbolic(Z z, bool is_even) {
  const auto [x, y] = z;
  const double even = std::cosh(x), odd = std::sinh(x);
  if (y == 0) return is_even ? Z{even, y * std::copysign(1.0, x)} : Z{odd, y};
  if (!is_finite(y) && x == 0) return is_even ? Z{y - y, 0} : Z{x, y - y};
  if (!is_finite(y) && is_infinite(x)) return {is_even ? even : odd, y - y};
  Z point = at_angle(y);
  if (!(std::abs(x) > 700)) {
    return {(is_even ? even : odd) * point.real, (is_even ? odd : even) * point.imag};
  }
  (is_even ? point.imag : point.real) *= std::copysign(1.0, x);
  return grown(times(point, 0.5), std::abs(x));
}

inline Z sinh(Z z) { return hyperbolic(z, false); }
inline Z cosh(Z z) { return hyperbolic(z, true); }

NDX_OUTLINED Z tanh(Z z) {
  const auto [x, y] = z;
  if (y == 0) return {std::tanh(x), y};
  if (!is_finite(y) && x == 0) return {x, y - y};
  if (!is_finite(y) && is_infinite(x)) return {std::copysign(1.0, x), std::copysign(0.0, y)};
  const auto [c, s] = at_angle(y);
  if (std::abs(x) > 22 && is_finite(y))
    return {std::copysign(1.0, x), 4 * s * c * std::exp(-2 * std::abs(x))};
  const double odd = std::sinh(x);
  const double divisor = odd * odd + c * c;
  return {odd * std::cosh(x) / divisor, s * c / divisor};
}

inline Z sin(Z z) { return mirrored(sinh(mirrored(z))); }
inline Z cos(Z z) { return cosh({-z.imag, z.real}); }
inline Z tan(Z z) { return mirrored(tanh(mirrored(z))); }

/// arcsin, or else arccos.
NDX_OUTLINED Z inverse_circular(Z z, bool is_sine) {
  const auto [x, y] = z;
  if (x == 0 && is_nan(y)) return {is_sine ? x : right_angle, y};
  Z result;
  if (larger_part(z) > 1 / negligible) {
    result = {is_sine ? std::atan2(x, std::abs(y)) : std::atan2(std::abs(y), x), log(z).real + ln2};
  } else {
    const Z less = sqrt({1 - x, -y}), more = sqrt({1 + x, y});
    result = {is_sine ? std::atan2(x, less.real * more.real - less.imag * more.imag)
                      : 2 * std::atan2(less.real, more.real),
              std::asinh(less.real * more.imag - less.imag * more.real)};
  }
  return {result.real, std::copysign(result.imag, is_sine ? y : -y)};
}

inline Z arcsin(Z z) { return inverse_circular(z, true); }
inline Z arccos(Z z) { return inverse_circular(z, false); }
inline Z arcsinh(Z z) { return mirrored(arcsin(mirrored(z))); }
inline Z arccosh(Z z) {
  const Z turned = arccos(z);
  return {std::abs(turned.imag), std::copysign(turned.real, z.imag)};
}

NDX_OUTLINED Z arctanh(Z z) {
  const double x = std::abs(z.real), y = z.imag;
  if (x == 0 && is_nan(y)) return z;
  if (larger_part(z) > 1 / negligible) {
    const double real = is_infinite(z) ? 0 : op::reciprocal(z).real;
    return {std::copysign(real, z.real),
            is_nan(y) || is_nan(real) ? y + real : std::copysign(right_angle, y)};
  }
  const double real = x == 1 && std::abs(y) < negligible
                          ? (ln2 - std::log(std::abs(y))) / 2
                          : std::log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
  return {std::copysign(real, z.real), std::atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}

inline Z arctan(Z z) { return mirrored(arctanh(mirrored(z))); }

/// Small whole powers multiply, so that i squared is exactly -1.
NDX_OUTLINED Z power(Z base, Z exponent) {
  if (op::equal(exponent, Z{})) return {1, 0};
  if (op::equal(base, Z{}))
    return exponent.real > 0 ? Z{} : Z{not_a_number<double>(), not_a_number<double>()};
  const double whole = std::abs(exponent.real);
  if (exponent.imag != 0 || whole >= 100 || whole != std::floor(whole))
    return exp(schoolbook_product(exponent, log(base)));
  // The base's power of two is set aside if a step could leave the range.
  const auto count = static_cast<int>(whole);
  const int scale = is_finite(base) ? std::ilogb(larger_part(base)) : 0;
  const int shift = std::abs(scale) * count > 200 ? scale : 0;
  const auto shifted = [](Z z, int by) {
    return Z{std::ldexp(z.real, by), std::ldexp(z.imag, by)};
  };
  base = shifted(base, -shift);
  Z result = base;
  for (int bit = std::ilogb(whole) - 1; bit >= 0; --bit) {
    result = schoolbook_product(result, result);
    if ((count >> bit & 1) != 0) result = schoolbook_product(result, base);
  }
  return exponent.real < 0 ? shifted(op::reciprocal(result), -shift * count)
                           : shifted(result, shift * count);
}

}  // namespace on_plane

namespace op {

#define NDX_ON_PLANE(name)                                                                   \
  template <ComplexElement T, class... Rest>                                                 \
  T name(T z, Rest... rest) {                                                                \
    using kernels::convert;                                                                  \
    return convert<T>(on_plane::name(convert<complex128>(z), convert<complex128>(rest)...)); \
  }
// clang-format off
NDX_ON_PLANE(sqrt) NDX_ON_PLANE(exp) NDX_ON_PLANE(exp2) NDX_ON_PLANE(expm1) NDX_ON_PLANE(log)
NDX_ON_PLANE(log2) NDX_ON_PLANE(log10) NDX_ON_PLANE(log1p) NDX_ON_PLANE(sin) NDX_ON_PLANE(cos)
NDX_ON_PLANE(tan) NDX_ON_PLANE(arcsin) NDX_ON_PLANE(arccos) NDX_ON_PLANE(arctan)
NDX_ON_PLANE(sinh) NDX_ON_PLANE(cosh) NDX_ON_PLANE(tanh) NDX_ON_PLANE(arcsinh)
NDX_ON_PLANE(arccosh) NDX_ON_PLANE(arctanh) NDX_ON_PLANE(power)
#undef NDX_ON_PLANE

template <class T>
T angle(Complex<T> z) {
  return arctan2(z.imag, z.real);
}
// clang-format on

}  // namespace op
}  // namespace ndx::cuda::kernels
