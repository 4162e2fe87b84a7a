// Classifies and orders the half types by their encodings, which needs no conversion to float.
#pragma once

#include <concepts>
#include <cstdint>

#include "ndx/half.hpp"

namespace ndx::kernels {

template <HalfElement T>
struct HalfCode {
  static constexpr std::int16_t infinite = std::same_as<T, Float16> ? 0x7C00 : 0x7F80;

  [[gnu::always_inline]] explicit HalfCode(T x)
      : size(static_cast<std::int16_t>(x.bits & 0x7FFF)),
        rank(static_cast<std::int16_t>(x.bits) < 0 ? static_cast<std::int16_t>(-size) : size) {}

  [[gnu::always_inline]] bool is_nan() const { return size > infinite; }
  /// Whether neither is NaN.
  [[gnu::always_inline]] bool is_ordered_with(HalfCode other) const {
    return (size > other.size ? size : other.size) <= infinite;
  }

  std::int16_t size;  ///< the encoding without its sign
  std::int16_t rank;  ///< compares as the value does, unless that is NaN
};

}  // namespace ndx::kernels
