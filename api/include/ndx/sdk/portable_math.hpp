/// \file
/// The elementary functions behind random numbers. They are Taylor series in a fixed order of IEEE
/// operations, so they give the same bits on every machine if no product is fused with a sum.
/// Changing one changes users' results.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>

namespace ndx::sdk::portable {

/// The unsigned integer as wide as T.
template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

/// \cond
template <class T>
inline constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;

constexpr double factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

constexpr double atanh_term(int k) { return 1.0 / (2 * k + 1); }
constexpr double exp_term(int k) { return 1 / factorial(k); }
constexpr double sin_term(int k) { return (k % 2 == 0 ? 1 : -1) / factorial(2 * k + 1); }
constexpr double cos_term(int k) { return (k % 2 == 0 ? 1 : -1) / factorial(2 * k); }

/// The sum of term(k) x^k, by Horner's rule.
template <double (*term)(int), int float_terms, int double_terms, int k = 0, class T>
[[gnu::always_inline]] inline T series(T x) {
  constexpr auto coefficient = static_cast<T>(term(k));
  if constexpr (k + 1 == (sizeof(T) == 4 ? float_terms : double_terms)) {
    return coefficient;
  } else {
    return coefficient + x * series<term, float_terms, double_terms, k + 1>(x);
  }
}

template <class T>
[[gnu::always_inline]] inline T power_of_two(int exponent) {
  const int biased = exponent + std::numeric_limits<T>::max_exponent - 1;
  return std::bit_cast<T>(static_cast<Bits<T>>(biased) << fraction_bits<T>);
}
/// \endcond

/// log((1 + s) / (1 - s)) for |s| < 0.172.
template <class T>
[[gnu::always_inline]] inline T log_of_ratio(T s) {
  return 2 * s * series<atanh_term, 5, 10>(s * s);
}

/// For a positive, finite and normal x.
template <class T>
[[gnu::always_inline]] inline T log(T x) {
  constexpr auto root_half = std::bit_cast<Bits<T>>(std::numbers::sqrt2_v<T> / 2);
  constexpr auto one = std::bit_cast<Bits<T>>(T{1});
  constexpr Bits<T> fraction_mask = (Bits<T>{1} << fraction_bits<T>)-1;
  const Bits<T> shifted = std::bit_cast<Bits<T>>(x) + (one - root_half);
  const int exponent =
      static_cast<int>(shifted >> fraction_bits<T>) - static_cast<int>(one >> fraction_bits<T>);
  const T m = std::bit_cast<T>((shifted & fraction_mask) + root_half);
  return static_cast<T>(exponent) * std::numbers::ln2_v<T> + log_of_ratio((m - 1) / (m + 1));
}

/// For any x but NaN.
template <class T>
[[gnu::always_inline]] inline T exp(T x) {
  // The high part has so few bits that its multiples are exact.
  constexpr double ln2_high = 0.693145751953125;
  constexpr double ln2_low = 1.4286068203094173e-6;
  constexpr T limit = sizeof(T) == 4 ? 110 : 750;
  x = x < -limit ? -limit : x;
  x = x > limit ? limit : x;
  const int k = static_cast<int>(x * std::numbers::log2e_v<T> + (x < 0 ? T{-0.5} : T{0.5}));
  const T rest = x - static_cast<T>(k) * T{ln2_high} - static_cast<T>(k) * static_cast<T>(ln2_low);
  return series<exp_term, 8, 14>(rest) * power_of_two<T>(k >> 1) * power_of_two<T>(k - (k >> 1));
}

/// For |x| <= pi / 4.
template <class T>
[[gnu::always_inline]] inline T sin(T x) {
  return x * series<sin_term, 5, 9>(x * x);
}

/// Likewise.
template <class T>
[[gnu::always_inline]] inline T cos(T x) {
  return series<cos_term, 5, 9>(x * x);
}

/// The top bits, as many as T has digits, as a number from 0 up to but without 1.
[[gnu::always_inline]] inline float unit(std::uint32_t word) {
  return static_cast<float>(static_cast<std::int32_t>(word >> 8)) * 0x1p-24F;
}

/// The same from 64 bits.
[[gnu::always_inline]] inline double unit(std::uint64_t word) {
  // AVX2 cannot convert 64-bit integers, so 52 bits go into the fraction of a number from 1 to 2.
  const double upper = std::bit_cast<double>((word >> 12) | std::bit_cast<std::uint64_t>(1.0)) - 1;
  const std::uint64_t last = -((word >> 11) & 1) & std::bit_cast<std::uint64_t>(0x1p-53);
  return upper + std::bit_cast<double>(last);
}

/// A number above 0 and at most 1, whose logarithm can be taken.
[[gnu::always_inline]] inline float positive_unit(std::uint32_t word) {
  return (static_cast<float>(static_cast<std::int32_t>(word >> 1)) + 0.5F) * 0x1p-31F;
}

/// The same from 64 bits.
[[gnu::always_inline]] inline double positive_unit(std::uint64_t word) {
  return unit(word) + 0x1p-54;
}

/// Box and Muller's method: turns two words into two standard normal values. The first gives the
/// radius. The top bits of the second choose an angle within an eighth of a turn of 0, and its
/// lowest two mirror that round the circle.
template <class T>
[[gnu::always_inline]] inline void normal_pair(Bits<T> word, Bits<T> turn, T& first, T& second) {
  const T length = std::sqrt(-2 * log(positive_unit(word)));
  const T radius = (turn & 1) != 0 ? -length : length;
  const T angle = (unit(turn) - T{0.5}) * (std::numbers::pi_v<T> / 2);
  const T x = radius * cos(angle);
  const T y = radius * sin(angle);
  first = (turn & 2) != 0 ? y : x;
  second = (turn & 2) != 0 ? x : y;
}

/// log(k!) less Stirling's approximation of it, for a whole k.
inline double stirling_error(double k) {
  double x = (k < 16 ? 16 : k) + 1;
  double error = (1.0 / 12 - (1.0 / 360 - 1.0 / 1260 / (x * x)) / (x * x)) / x;
  while (--x > k) error = error + (x + 0.5) * log((x + 1) / x) - 1;
  return error;
}

}  // namespace ndx::sdk::portable
