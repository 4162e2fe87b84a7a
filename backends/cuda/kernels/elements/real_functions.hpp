// Roots, powers and transcendental functions of real numbers. Most of CUDA's miss the bounds in
// docs/reference/accuracy.md. So they serve for special values, for the first guess, and in double
// precision for a result in single.
#pragma once

#include "kernels/elements/arithmetic.hpp"
#include "kernels/elements/elementary.hpp"

namespace ndx::cuda::kernels {

/// Below this, the odd functions are their argument.
inline constexpr double negligible = 0x1p-30;

inline bool is_positive_and_finite(double x) { return x > 0 && x < infinity<double>(); }

constexpr double error_term(int n) { return inverse_factorial(n) / (2 * n + 1); }

/// erf by its series, for |x| < 0.75.
inline Twofold error_near_zero(double x) {
  const Twofold u = exact_product(-x, x);
  const Twofold tenth = scaled(one_fifth(), 0.5);
  const Twofold sum =
      1 + u * (one_third() + u * (tenth + u.high * series<error_term, 3, 16, 1>(u.high)));
  return sum * Twofold(0x1.20dd750429b6dp+0, 0x1.1ae3a914fed80p-56) * x;
}

/// erfc from 0.75 to 28, by Chiarella and Reichel's trapezoidal rule with steps of a half.
NDX_OUTLINED double error_tail(double x) {
  // exp(-n^2 / 4), from n = 1 on.
  const Twofold heavy[] = {{0x1.8ebef9eac820bp-1, -0x1.797d4686c5393p-57},
                           {0x1.78b56362cef38p-2, -0x1.ca8a4270fadf5p-57},
                           {0x1.afb718e8457f7p-4, 0x1.39fee37323f9dp-58}};
  const double light[] = {0x1.2c155b8213cf4p-6,  0x1.fa0e9586aebc7p-10, 0x1.02cf22526545ap-13,
                          0x1.411fb0da07713p-18, 0x1.e355bbaee85cbp-24, 0x1.b93de1e27ca3bp-30,
                          0x1.e8a37a45fc32ep-37, 0x1.4835bd010a41bp-44, 0x1.0b6c3afdde064p-52};
  const Twofold square = exact_product(x, x);
  double tail = 0;
  NDX_UNROLLED
  for (int n = 12; n > 3; --n) tail += light[n - 4] / (square.high + n * n / 4.0);
  Twofold sum = 0.5 / square + tail;
  NDX_UNROLLED
  for (int n = 1; n <= 3; ++n) sum = sum + heavy[n - 1] / (square + n * n / 4.0);
  const Exponential decay(-square);
  const Twofold body = decay.significand() * sum * x / scaled(quarter_turn(), 2);
  constexpr double pi = std::numbers::pi_v<double>;
  const double pole = x < 2 * pi ? 2 / (1 - std::exp(4 * pi * x)) : 0;
  return std::ldexp((body + std::ldexp(pole, -decay.power)).high, decay.power);
}

namespace op {

template <Float T>
T sqrt(T x) {
  return std::sqrt(x);
}

template <Float T>
T hypot(T a, T b) {
  return hypotenuse(a, b);
}

template <Float T>
T log(T x) {
  return std::log(x);
}

inline double exp(double x) { return std::exp(x); }

inline float exp(float x) {
  const float near = x < -105 ? -105 : x > 89 ? 89 : x;
  // Adding this rounds to a whole number, and leaves that in the lowest bits.
  constexpr float rounder = 0x1.8p23F;
  const float biased = std::fma(near, std::numbers::log2e_v<float>, rounder);
  const float k = biased - rounder;
  const float r =
      std::fma(k, 1.904654299957768e-9F, std::fma(-k, std::numbers::ln2_v<float>, near));
  const float significand = std::fma(r * r, series<inverse_factorial, 2, 8, 1>(r), r) + 1;
  const auto power = static_cast<int>(std::bit_cast<uint32>(biased) - 0x4B400000);
  const auto two_to = [](int n) {
    return std::bit_cast<float>(static_cast<uint32>(n + 127) << 23);
  };
  return significand * two_to(power >> 1) * two_to(power - (power >> 1));
}

inline double exp2(double x) {
  return std::abs(x) < 1100 ? Exponential(log_of_two() * x).value() : std::exp2(x);
}

inline double expm1(double x) {
  if (x == 0 || !(std::abs(x) < 1000)) return std::expm1(x);
  const Exponential power(x);
  return x > 100 ? power.value() : power.less_one().high;
}

inline double log2(double x) {
  if (!is_positive_and_finite(x)) return std::log(x);
  return (logarithm(x) * Twofold(0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56)).high;
}

inline double log10(double x) {
  if (!is_positive_and_finite(x)) return std::log(x);
  return (logarithm(x) * Twofold(0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57)).high;
}

inline double log1p(double x) {
  if (std::abs(x) < 0x1p-60) return x;
  return is_positive_and_finite(1 + x) ? logarithm(exact_sum(1, x)).high : std::log(1 + x);
}

inline double cbrt(double x) {
  if (x == 0 || !is_finite(x)) return x;
  const double scale = std::abs(x) > 0x1p600 ? 0x1p-200 : std::abs(x) < 0x1p-600 ? 0x1p200 : 1;
  x *= scale * scale * scale;
  const double y = std::cbrt(x);
  return (y - (exact_product(y, y) * y - x).high / (3 * y * y)) / scale;
}

inline double sin(double x) {
  return std::abs(x) < negligible ? x : is_finite(x) ? on_circle(x).sine.high : x - x;
}

inline double cos(double x) { return is_finite(x) ? on_circle(x).cosine.high : x - x; }

inline double tan(double x) {
  if (std::abs(x) < negligible || !is_finite(x)) return is_finite(x) ? x : x - x;
  const Circle point = on_circle(x);
  return (point.sine / point.cosine).high;
}

inline double arctan2(double y, double x) { return angle_of(y, x); }
inline double arctan(double x) { return angle_of(x, 1); }

/// sqrt(1 - x^2), or NaN.
inline Twofold other_side(double x) {
  return std::abs(x) == 1 ? Twofold() : square_root(exact_sum(1, -x) * exact_sum(1, x));
}
inline double arcsin(double x) { return angle_of(x, other_side(x)); }
inline double arccos(double x) { return angle_of(other_side(x), x); }

inline double cosh(double x) {
  if (!(std::abs(x) < 1000)) return x * x * infinity<double>();
  const Exponential power(std::abs(x));
  if (std::abs(x) > 40) return power.value(-1);
  const Twofold rising = power.less_one() + 1;
  return (rising + 1 / rising).high / 2;
}

inline double sinh(double x) {
  if (std::abs(x) < negligible) return x;
  if (!(std::abs(x) <= 40)) return std::copysign(cosh(x), x);
  const Twofold excess = Exponential(std::abs(x)).less_one();
  return std::copysign((excess + excess / (excess + 1)).high / 2, x);
}

inline double tanh(double x) {
  if (!(std::abs(x) >= negligible)) return x;
  const Twofold excess = Exponential(2 * std::fmin(std::abs(x), 20.0)).less_one();
  return std::copysign((excess / (excess + 2)).high, x);
}

/// Near 0 it takes Lambert's continued fraction.
inline float tanh(float x) {
  const float size = std::abs(x), u = x * x;
  const bool is_near = size < 0.75F;
  const float above = is_near ? u * std::fma(u, 14.0F, 315.0F) : 2;
  const float below = is_near ? std::fma(u, std::fma(u, 15.0F, 420.0F), 945.0F) : exp(2 * size) + 1;
  const float bound = is_near ? size : 1;
  return std::copysign(std::fma(-bound, above / below, bound), x);
}

/// log(x + sqrt(x^2 + offset)), for a positive x at which the root is above 0.
inline double inverse_hyperbolic(double x, double offset) {
  if (!is_finite(x)) return x;
  if (x > 1 / negligible) return (logarithm(x) + log_of_two()).high;
  return logarithm(square_root(exact_product(x, x) + offset) + x).high;
}

inline double arcsinh(double x) {
  return std::abs(x) < negligible ? x : std::copysign(inverse_hyperbolic(std::abs(x), 1), x);
}

inline double arccosh(double x) {
  return x > 1 ? inverse_hyperbolic(x, -1) : x == 1 ? 0 : not_a_number<double>();
}

inline double arctanh(double x) {
  if (std::abs(x) < negligible) return x;
  if (!(std::abs(x) < 1)) return std::abs(x) == 1 ? x * infinity<double>() : not_a_number<double>();
  return logarithm(exact_sum(1, x) / exact_sum(1, -x)).high / 2;
}

inline double erf(double x) {
  if (is_nan(x)) return x;
  // A small argument is scaled, so that its second digits do not vanish.
  if (std::abs(x) < 0x1p-900) return std::copysign(error_near_zero(x * 0x1p200).high * 0x1p-200, x);
  if (std::abs(x) < 0.75) return error_near_zero(x).high;
  return std::copysign(1 - error_tail(std::fmin(std::abs(x), 7.0)), x);
}

inline double erfc(double x) {
  if (is_nan(x)) return x;
  if (std::abs(x) < 0.75) return (1 - error_near_zero(x)).high;
  const double tail = error_tail(std::fmin(std::abs(x), 28.0));
  return x < 0 ? 2 - tail : tail;
}

#define NDX_THROUGH_DOUBLE(name, standard) \
  inline float name(float x) { return static_cast<float>(std::standard(double{x})); }
NDX_THROUGH_DOUBLE(exp2, exp2)
NDX_THROUGH_DOUBLE(expm1, expm1)
NDX_THROUGH_DOUBLE(log2, log2)
NDX_THROUGH_DOUBLE(log10, log10)
NDX_THROUGH_DOUBLE(log1p, log1p)
NDX_THROUGH_DOUBLE(cbrt, cbrt)
NDX_THROUGH_DOUBLE(sin, sin)
NDX_THROUGH_DOUBLE(cos, cos)
NDX_THROUGH_DOUBLE(tan, tan)
NDX_THROUGH_DOUBLE(arcsin, asin)
NDX_THROUGH_DOUBLE(arccos, acos)
NDX_THROUGH_DOUBLE(arctan, atan)
NDX_THROUGH_DOUBLE(sinh, sinh)
NDX_THROUGH_DOUBLE(cosh, cosh)
NDX_THROUGH_DOUBLE(arcsinh, asinh)
NDX_THROUGH_DOUBLE(arccosh, acosh)
NDX_THROUGH_DOUBLE(arctanh, atanh)
NDX_THROUGH_DOUBLE(erf, erf)
NDX_THROUGH_DOUBLE(erfc, erfc)
#undef NDX_THROUGH_DOUBLE

inline float arctan2(float y, float x) {
  return static_cast<float>(std::atan2(double{y}, double{x}));
}

template <Float T>
T angle(T x) {
  return is_nan(x) ? x : has_sign_bit(x) ? std::numbers::pi_v<T> : T{0};
}

template <Float T>
T logaddexp(T a, T b) {
  // Equal arguments are apart by 0 even when infinite.
  return (a < b ? b : a) + log1p(exp(a == b ? T{0} : -std::abs(a - b)));
}

template <Float T>
T sigmoid(T x) {
  const T small = exp(-std::abs(x));
  return (x < 0 ? small : T{1}) / (1 + small);
}

template <Integer T>
T power(T base, T exponent) {
  auto result = wrapping(T{1});
  for (auto factor = wrapping(base); exponent > 0; exponent /= 2, factor *= factor) {
    if (exponent % 2 != 0) result *= factor;
  }
  return static_cast<T>(result);
}

template <Float T>
NDX_OUTLINED T any_power(double base, double exponent) {
  const bool is_whole = exponent == std::trunc(exponent);
  const double size = std::abs(base);
  if (!is_positive_and_finite(size) || !(std::abs(exponent) < 0x1p63) || (base < 0 && !is_whole))
    return static_cast<T>(std::pow(base, exponent));
  const double side = base < 0 && (static_cast<Int>(exponent) & 1) != 0 ? -1 : 1;
  if constexpr (sizeof(T) == 4) {
    return static_cast<T>(side * std::exp(exponent * std::log(size)));
  } else {
    const Twofold product = logarithm(size) * exponent;
    return side *
           (std::abs(product.high) < 1000 ? Exponential(product).value() : std::exp(product.high));
  }
}

template <Float T>
T power(T base, T exponent) {
  if (exponent == 2) return base * base;
  if (exponent == T{0.5} && base > 0) return std::sqrt(base);
  if (sizeof(T) == 4 && exponent == 3) return static_cast<T>(double{base} * base * base);
  return any_power<T>(base, exponent);
}

}  // namespace op
}  // namespace ndx::cuda::kernels
