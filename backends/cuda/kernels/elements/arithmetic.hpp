// The operations for arithmetic and rounding.
#pragma once

#include "kernels/elements/logic.hpp"
#include "kernels/elements/order.hpp"
#include "kernels/elements/twofold.hpp"

namespace ndx::cuda::kernels {

template <class T>
Complex<T> schoolbook_product(Complex<T> a, Complex<T> b) {
  return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
}

/// Smith's. `is_wide` says that the real part of `b` is the larger.
template <class T>
Complex<T> smith_quotient(Complex<T> a, Complex<T> b, bool is_wide) {
  const T larger = is_wide ? b.real : b.imag, smaller = is_wide ? b.imag : b.real;
  const T x = is_wide ? a.real : a.imag, y = is_wide ? a.imag : a.real;
  const T ratio = smaller / larger;
  const T divisor = larger + smaller * ratio;
  return {(x + y * ratio) / divisor, (is_wide ? y - x * ratio : x * ratio - y) / divisor};
}

/// The product or the quotient of finite numbers whose steps might leave the range.
template <bool divides>
NDX_OUTLINED complex128 without_bounds(complex128 a, complex128 b) {
  const Complex<Unbounded> y{a.real, a.imag}, z{b.real, b.imag};
  const Complex<Unbounded> result = divides
                                        ? smith_quotient(y, z, std::abs(b.real) >= std::abs(b.imag))
                                        : schoolbook_product(y, z);
  return {result.real.value(), result.imag.value()};
}

NDX_OUTLINED double hypotenuse(double a, double b) {
  const double size = std::fmax(std::abs(a), std::abs(b));
  if (!is_finite(a) || !is_finite(b) || size == 0) return std::hypot(a, b);
  const double scale = size > 0x1p400 ? 0x1p-600 : size < 0x1p-400 ? 0x1p600 : 1;
  a *= scale;
  b *= scale;
  return square_root(exact_product(a, a) + exact_product(b, b)).high / scale;
}

inline float hypotenuse(float a, float b) {
  if (is_infinite(a) || is_infinite(b)) return infinity<float>();
  return static_cast<float>(std::sqrt(double{a} * a + double{b} * b));
}

/// Rounds to so many decimal places that the dtype cannot hold the power of ten. That is one of 5,
/// in twofold digits, and one of 2.
NDX_OUTLINED double round_far(double x, int places, double most_units) {
  Twofold fives = 1;
  for (int k = places < 0 ? -places : places; k > 0; --k) fives = fives * 5;
  const double shifted = std::ldexp(x, places);
  const Twofold exact = places > 0 ? fives * shifted : shifted / fives;
  double units = std::rint(exact.high);
  if (!(std::abs(units) < most_units)) return x;
  const double rest = (exact.high - units) + exact.low;
  if (std::abs(rest) > 0.5) units += std::copysign(1.0, rest);
  const Twofold back = places > 0 ? units / fives : fives * units;
  return std::copysign(std::ldexp(back.high, -places), x);
}

namespace op {

template <class T>
T add(T a, T b) {
  if constexpr (ComplexElement<T>) {
    return {a.real + b.real, a.imag + b.imag};
  } else if constexpr (Float<T>) {
    return a + b;
  } else {
    return static_cast<T>(wrapping(a) + wrapping(b));
  }
}

template <class T>
T subtract(T a, T b) {
  if constexpr (ComplexElement<T>) {
    return {a.real - b.real, a.imag - b.imag};
  } else if constexpr (Float<T>) {
    return a - b;
  } else {
    return static_cast<T>(wrapping(a) - wrapping(b));
  }
}

template <class T>
T multiply(T a, T b) {
  if constexpr (ComplexElement<T>) {
    const T product = schoolbook_product(a, b);
    if (is_finite(product) || !is_finite(a) || !is_finite(b)) return product;
    return kernels::convert<T>(
        without_bounds<false>(kernels::convert<complex128>(a), kernels::convert<complex128>(b)));
  } else if constexpr (Float<T>) {
    return a * b;
  } else {
    return static_cast<T>(wrapping(a) * wrapping(b));
  }
}

template <class T>
T divide(T a, T b) {
  if constexpr (ComplexElement<T>) {
    using Part = typename T::Part;
    // Each step of the quotient combines at most three parts.
    const auto is_extreme = [](Part part) {
      constexpr auto limit = static_cast<Part>(sizeof(Part) == 4 ? 0x1p41 : 0x1p340);
      return std::abs(part) > limit || (std::abs(part) < 1 / limit && part != 0);
    };
    if (b.real == 0 && b.imag == 0) return {a.real / Part{0}, a.imag / Part{0}};
    if ((is_extreme(a.real) || is_extreme(a.imag) || is_extreme(b.real) || is_extreme(b.imag)) &&
        is_finite(a) && is_finite(b)) {
      return kernels::convert<T>(
          without_bounds<true>(kernels::convert<complex128>(a), kernels::convert<complex128>(b)));
    }
    return smith_quotient(a, b, std::abs(b.real) >= std::abs(b.imag));
  } else {
    return a / b;
  }
}

template <class T>
T negative(T x) {
  if constexpr (ComplexElement<T>) {
    return {-x.real, -x.imag};
  } else if constexpr (Float<T>) {
    return -x;
  } else {
    return subtract(T{0}, x);
  }
}

template <class T>
T positive(T x) {
  return x;
}

template <Integer T>
bool is_minus_one(T x) {
  return Signed<T> && x == static_cast<T>(-1);
}

/// Whether a truncating division that left `left` went up rather than down.
template <class T>
bool rounded_up(T left, T divisor) {
  return left != 0 && less(left, T{0}) != less(divisor, T{0});
}

template <class T>
T fmod(T a, T b) {
  if constexpr (Float<T>) {
    return std::fmod(a, b);
  } else {
    return b == 0 || is_minus_one(b) ? T{0} : static_cast<T>(a % b);
  }
}

template <class T>
T floor_divide(T a, T b) {
  const T left = fmod(a, b);
  if constexpr (Float<T>) {
    if (b == 0) return a / b;
    const T nearly_whole = (a - left) / b - (rounded_up(left, b) ? T{1} : T{0});
    if (nearly_whole == 0) return std::copysign(T{0}, a / b);
    const T below = std::floor(nearly_whole);
    return nearly_whole - below > T{0.5} ? below + 1 : below;
  } else {
    if (b == 0) return 0;
    return is_minus_one(b) ? negative(a) : static_cast<T>(a / b - rounded_up(left, b));
  }
}

template <class T>
T remainder(T a, T b) {
  const T left = fmod(a, b);
  if constexpr (Float<T>) {
    if (left == 0) return std::copysign(T{0}, b);
  }
  return rounded_up(left, b) ? add(left, b) : left;
}

template <Float T>
T copysign(T a, T b) {
  return std::copysign(a, b);
}

/// The encodings of floats of one sign count outward from zero.
template <class T>
T nextafter(T a, T b) {
  using Bits = Unsigned<sizeof(T)>;
  constexpr Bits sign_bit = Bits{1} << (8 * sizeof(T) - 1);
  const auto from = kernels::convert<Working<T>>(a), to = kernels::convert<Working<T>>(b);
  if (is_nan(from) || is_nan(to)) return is_nan(from) ? a : b;
  if (from == to) return HalfElement<T> ? a : b;
  const auto bits = std::bit_cast<Bits>(a);
  return std::bit_cast<T>(static_cast<Bits>(from == 0 ? (std::bit_cast<Bits>(b) & sign_bit) | 1
                                            : (from < to) == (from > 0) ? bits + 1
                                                                        : bits - 1));
}

template <class T>
auto abs(T x) {
  if constexpr (ComplexElement<T>) {
    return hypotenuse(x.real, x.imag);
  } else if constexpr (Float<T>) {
    return std::abs(x);
  } else {
    return less(x, T{0}) ? negative(x) : x;
  }
}

template <class T>
T sign(T x) {
  if constexpr (ComplexElement<T>) {
    using Limits = std::numeric_limits<typename T::Part>;
    if (is_infinite(x.real) != is_infinite(x.imag))
      return is_infinite(x.real) ? T{sign(x.real), 0} : T{0, sign(x.imag)};
    const auto rough = abs(x);
    if (rough == 0) return {};
    // The length must be a normal number.
    const auto scale = rough < Limits::min() ? 1 / Limits::epsilon()
                       : is_infinite(rough)  ? 0.5F
                                             : 1;
    x = {x.real * scale, x.imag * scale};
    const auto length = scale == 1 ? rough : abs(x);
    return {x.real / length, x.imag / length};
  } else {
    return is_nan(x) ? x : less(T{0}, x) ? T{1} : less(x, T{0}) ? static_cast<T>(-1) : T{0};
  }
}

template <class T>
T square(T x) {
  return multiply(x, x);
}

template <class T>
T reciprocal(T x) {
  if constexpr (Integer<T>) {
    return x == 1 || is_minus_one(x) ? x : T{0};
  } else {
    return divide(kernels::convert<T>(1), x);
  }
}

#define NDX_ROUNDING(name)                         \
  template <Whole T>                               \
  T name(T x) {                                    \
    return x;                                      \
  }                                                \
  template <Float T>                               \
  T name(T x) {                                    \
    return std::name(x);                           \
  }                                                \
  template <ComplexElement T>                      \
  T name(T x) {                                    \
    return {std::name(x.real), std::name(x.imag)}; \
  }
NDX_ROUNDING(floor)
NDX_ROUNDING(ceil)
NDX_ROUNDING(trunc)
NDX_ROUNDING(rint)
#undef NDX_ROUNDING

template <class T>
T conj(T x) {
  if constexpr (ComplexElement<T>) x.imag = -x.imag;
  return x;
}

template <Integer T>
T round_to_multiple(T x, T its_unit) {
  const bool is_negative = less(x, T{0});
  const auto unit = static_cast<Word>(its_unit);
  const Word size = is_negative ? 0 - static_cast<Word>(x) : static_cast<Word>(x);
  const Word units = size / unit;
  const Word nearest = (units + Word{unit > 1 && size % unit + units % 2 > unit / 2}) * unit;
  return static_cast<T>(is_negative ? 0 - nearest : nearest);
}

template <Float T>
T round_to_places(T x, T places) {
  // From this many units on, a value is its own nearest, and scaling back could only move it.
  constexpr T most_units = 2 / std::numeric_limits<T>::epsilon();
  const auto count = static_cast<int>(std::fmin(std::abs(places), T{400}));
  if (count > (sizeof(T) == 4 ? 10 : 22))
    return static_cast<T>(round_far(x, places > 0 ? count : -count, most_units));
  T scale = 1;
  for (int k = 0; k < count; ++k) scale *= 10;
  const T units = std::rint(places > 0 ? x * scale : x / scale);
  return std::abs(units) < most_units ? (places > 0 ? units / scale : units * scale) : x;
}

}  // namespace op
}  // namespace ndx::cuda::kernels
