// The kinds of element by which kernels are overloaded, and what several of them share.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <tuple>
#include <type_traits>

#include "base/elements.hpp"
#include "ndx/shape.hpp"

namespace ndx::kernels {

template <class T>
concept Boolean = std::same_as<T, bool>;
template <class T>
concept Float = std::floating_point<T>;
template <class T>
concept Real = IntegerElement<T> || Float<T>;
template <class T>
concept Inexact = Float<T> || ComplexElement<T>;
/// Everything but the half types, which are computed as floats.
template <class T>
concept Computable = !HalfElement<T>;

template <DType dtype>
using ElementOf = std::tuple_element_t<
    static_cast<std::size_t>(dtype),
    std::tuple<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
               std::uint16_t, std::uint32_t, std::uint64_t, Float16, BFloat16, float, double,
               std::complex<float>, std::complex<double>>>;

/// How kernels address elements. Booleans are bytes, which vectorise and may hold any value.
template <class T>
using Stored = std::conditional_t<Boolean<T>, std::uint8_t, T>;

/// The integer in a type whose arithmetic wraps instead of overflowing.
template <IntegerElement T>
[[gnu::always_inline]] constexpr auto wrapping(T x) {
  return static_cast<std::common_type_t<std::make_unsigned_t<T>, unsigned>>(x);
}

template <class T>
[[gnu::always_inline]] constexpr bool is_nan(T x) {
  if constexpr (ComplexElement<T>) {
    return x.real() != x.real() || x.imag() != x.imag();
  } else if constexpr (Float<T>) {
    return x != x;
  } else {
    return false;
  }
}

template <Inexact T>
[[gnu::always_inline]] inline bool is_finite(T x) {
  return std::isfinite(std::real(x)) && std::isfinite(std::imag(x));
}

/// a < b; complex numbers order by real and then imaginary part. False if either is NaN.
template <class T>
[[gnu::always_inline]] constexpr bool is_less(T a, T b) {
  if constexpr (ComplexElement<T>) {
    return !is_nan(a.imag()) && !is_nan(b.imag()) &&
           (a.real() < b.real() || (a.real() == b.real() && a.imag() < b.imag()));
  } else {
    return a < b;
  }
}

/// The schoolbook product, as NumPy's; the standard one calls a library to rescue infinities.
template <Float T>
[[gnu::always_inline]] constexpr std::complex<T> complex_product(std::complex<T> a,
                                                                 std::complex<T> b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

template <class T>
[[gnu::always_inline]] constexpr T product_of(T a, T b) {
  if constexpr (ComplexElement<T>) {
    return complex_product(a, b);
  } else {
    return a * b;
  }
}

/// Smith's quotient, whose steps stay in range unless a part is very large or very small.
template <Float T>
[[gnu::always_inline]] inline std::complex<T> complex_quotient(std::complex<T> a,
                                                               std::complex<T> b) {
  // Every case picks its operands and shares the three divisions, so that loops vectorise well.
  const bool is_wide = std::abs(b.real()) >= std::abs(b.imag());
  const T larger = is_wide ? b.real() : b.imag();
  const T smaller = is_wide ? b.imag() : b.real();
  const T x = is_wide ? a.real() : a.imag();
  const T y = is_wide ? a.imag() : a.real();
  const T ratio = smaller / larger;
  const bool is_zero = is_wide & (larger == 0);
  const T divisor = is_zero ? 0 : larger + smaller * ratio;
  const T real = is_zero ? x : x + y * ratio;
  const T imag = is_zero ? y : is_wide ? y - x * ratio : x * ratio - y;
  return {real / divisor, imag / divisor};
}

/// Calls `function(T{})`, T being a type of `bytes` bytes, for kernels that only move elements.
template <class Function>
decltype(auto) visit_width(Index bytes, Function&& function) {
  switch (bytes) {
    case 1: return function(std::uint8_t{});
    case 2: return function(std::uint16_t{});
    case 4: return function(std::uint32_t{});
    case 8: return function(std::uint64_t{});
    default: return function(std::complex<double>{});
  }
}

}  // namespace ndx::kernels
