/// \file
/// The two 16-bit floating-point element types. They store; arithmetic happens in float.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

namespace ndx {

namespace detail {

/// Narrows to float so that rounding on to 16 bits gives what one rounding of `value` would.
constexpr float round_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  const double error = value - nearest;
  if (error == 0 || error != error) return nearest;
  const bool overshot = (error < 0) == (value > 0);
  return std::bit_cast<float>((std::bit_cast<std::uint32_t>(nearest) - overshot) | 1U);
}

}  // namespace detail

/// IEEE 754 binary16, the element of DType::float16. Construction rounds to nearest, ties to even.
struct Float16 {
  std::uint16_t bits;  ///< The encoding.

  /// Leaves the bits uninitialised.
  Float16() = default;
  /// The nearest value, in one rounding; infinity beyond the range.
  constexpr explicit Float16(float value) : bits(encode(value)) {}
  constexpr explicit Float16(double value) : Float16(detail::round_to_odd(value)) {}

  /// The value, exactly.
  constexpr operator float() const {
    const std::uint32_t sign = (bits & 0x8000U) << 16;
    const std::uint32_t magnitude = bits & 0x7FFFU;
    std::uint32_t wide = (magnitude << 13) + (magnitude >= 0x7C00 ? 0x70000000 : 0x38000000);
    if (magnitude < 0x400) {
      wide = std::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    }
    return std::bit_cast<float>(sign | wide);
  }

private:
  static constexpr std::uint16_t encode(float value) {
    const auto wide = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t magnitude = wide & 0x7FFFFFFFU;
    std::uint32_t narrow = (magnitude - 0x38000000 + 0xFFF + ((magnitude >> 13) & 1)) >> 13;
    if (magnitude < 0x38800000) {
      // Floats just above 0.5 are spaced as the subnormals are, so the addition does the rounding.
      narrow = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) - 0x3F000000;
    }
    if (magnitude >= 0x47800000) narrow = magnitude > 0x7F800000 ? 0x7E00 : 0x7C00;
    return static_cast<std::uint16_t>(((wide >> 16) & 0x8000) | narrow);
  }
};

/// The upper half of a float, the element of DType::bfloat16. Construction rounds as Float16's.
struct BFloat16 {
  std::uint16_t bits;  ///< The encoding.

  /// Leaves the bits uninitialised.
  BFloat16() = default;
  /// The nearest value, in one rounding; infinity beyond the range.
  constexpr explicit BFloat16(float value) : bits(encode(value)) {}
  constexpr explicit BFloat16(double value) : BFloat16(detail::round_to_odd(value)) {}

  /// The value, exactly.
  constexpr operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

private:
  static constexpr std::uint16_t encode(float value) {
    const auto wide = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t rounded = wide + 0x7FFF + ((wide >> 16) & 1);
    return static_cast<std::uint16_t>((value != value ? wide | 0x400000 : rounded) >> 16);
  }
};

/// Float16 or BFloat16.
template <class T>
concept HalfElement = std::same_as<T, Float16> || std::same_as<T, BFloat16>;

/// Defines an operator on two halves, in float. The built-in one would tie with that for arrays.
#define NDX_HALF_OPERATOR(symbol)                              \
  template <HalfElement A, HalfElement B>                      \
  constexpr auto operator symbol(A a, B b) {                   \
    return static_cast<float>(a) symbol static_cast<float>(b); \
  }
// clang-format off
/// Arithmetic and comparison of two halves, as floats.
/// \{
NDX_HALF_OPERATOR(+) NDX_HALF_OPERATOR(-) NDX_HALF_OPERATOR(*) NDX_HALF_OPERATOR(/)
NDX_HALF_OPERATOR(==) NDX_HALF_OPERATOR(!=) NDX_HALF_OPERATOR(<) NDX_HALF_OPERATOR(<=)
NDX_HALF_OPERATOR(>) NDX_HALF_OPERATOR(>=)
/// \}
// clang-format on
#undef NDX_HALF_OPERATOR

}  // namespace ndx
