// Numbers with more digits than a double, and numbers with a wider range.
#pragma once

#include "kernels/elements/types.hpp"

namespace ndx::cuda::kernels {

/// The sum of two doubles, of which `high` is the nearest to it.
struct Twofold {
  constexpr Twofold(double its_high = 0, double its_low = 0) : high(its_high), low(its_low) {}

  double high;
  double low;
};

/// For |a| >= |b|.
inline Twofold ordered_sum(double a, double b) {
  const double sum = a + b;
  return {sum, b - (sum - a)};
}

inline Twofold exact_sum(double a, double b) {
  const double sum = a + b;
  const double taken = sum - a;
  return {sum, (a - (sum - taken)) + (b - taken)};
}

inline Twofold exact_product(double a, double b) { return {a * b, std::fma(a, b, -(a * b))}; }

inline Twofold operator-(Twofold x) { return {-x.high, -x.low}; }

inline Twofold operator+(Twofold a, Twofold b) {
  const Twofold head = exact_sum(a.high, b.high);
  return ordered_sum(head.high, head.low + (a.low + b.low));
}

inline Twofold operator-(Twofold a, Twofold b) { return a + -b; }

inline Twofold operator*(Twofold a, Twofold b) {
  const Twofold head = exact_product(a.high, b.high);
  return ordered_sum(head.high, std::fma(a.high, b.low, std::fma(a.low, b.high, head.low)));
}

inline Twofold operator/(Twofold a, Twofold b) {
  const double inverse = 1 / b.high;
  const double rough = a.high * inverse;
  const double rest = std::fma(-rough, b.low, std::fma(-rough, b.high, a.high) + a.low);
  return ordered_sum(rough, rest * inverse);
}

/// Of a positive number.
inline Twofold square_root(Twofold x) {
  const double rough = std::sqrt(x.high);
  return ordered_sum(rough, (std::fma(-rough, rough, x.high) + x.low) / (2 * rough));
}

/// Times a power of two.
inline Twofold scaled(Twofold x, double factor) { return {x.high * factor, x.low * factor}; }

/// fraction * 2^exponent. It rounds as a double does, but neither overflows nor vanishes.
struct Unbounded {
  Unbounded() = default;
  Unbounded(double value, Int power = 0) : fraction(value), exponent(power) {
    if (!is_finite(value)) return;
    int own = 0;
    fraction = std::frexp(value, &own);
    exponent += own;
  }

  double in_units_of(Int power) const {
    const Int shift = exponent - power;
    return std::ldexp(fraction, shift < -4096 ? -4096 : shift > 4096 ? 4096 : int(shift));
  }
  double value() const { return in_units_of(0); }

  double fraction = 0;
  Int exponent = 0;
};

inline Unbounded operator*(Unbounded a, Unbounded b) {
  return {a.fraction * b.fraction, a.exponent + b.exponent};
}

inline Unbounded operator/(Unbounded a, Unbounded b) {
  return {a.fraction / b.fraction, a.exponent - b.exponent};
}

inline Unbounded operator+(Unbounded a, Unbounded b) {
  const bool is_first = b.fraction == 0 || (a.fraction != 0 && a.exponent > b.exponent);
  const Int power = is_first ? a.exponent : b.exponent;
  return {a.in_units_of(power) + b.in_units_of(power), power};
}

inline Unbounded operator-(Unbounded a, Unbounded b) {
  b.fraction = -b.fraction;
  return a + b;
}

}  // namespace ndx::cuda::kernels
