// Sorting works on signed integer keys of 32 or 64 bits whose order is that of the values, so
// that the kernels never meet NaN.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "ndx/shape.hpp"

namespace ndx::kernels {

template <class T>
using KeyOf = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

/// Mirrors the negative floats, so that the bits order as signed integers. It is its own inverse.
template <class Key>
[[gnu::always_inline]] constexpr Key mirrored(Key bits) {
  return bits ^ ((bits >> std::numeric_limits<Key>::digits) & std::numeric_limits<Key>::max());
}

/// What is taken from the bits, with wrapping: for floats, the number of negative NaNs, which thus
/// move from the bottom to the top.
template <class T>
inline constexpr auto key_offset = [] {
  using Bits = std::make_unsigned_t<KeyOf<T>>;
  constexpr Bits top = Bits{1} << (std::numeric_limits<T>::digits - 1);
  return std::is_floating_point_v<T> ? top - 1 : std::is_unsigned_v<T> ? top : Bits{0};
}();

/// One to one, for types of 32 and 64 bits.
template <class T>
[[gnu::always_inline]] constexpr KeyOf<T> to_key(T value) {
  const auto bits = std::bit_cast<KeyOf<T>>(value);
  return static_cast<KeyOf<T>>((std::is_floating_point_v<T> ? mirrored(bits) : bits) -
                               key_offset<T>);
}

template <class T>
[[gnu::always_inline]] constexpr T from_key(KeyOf<T> key) {
  const auto bits = static_cast<KeyOf<T>>(key + key_offset<T>);
  return std::bit_cast<T>(std::is_floating_point_v<T> ? mirrored(bits) : bits);
}

/// A key in which both zeros are equal, as are all NaNs.
template <class T>
[[gnu::always_inline]] constexpr KeyOf<T> to_tying_key(T value) {
  return value != value ? std::numeric_limits<KeyOf<T>>::max() : to_key<T>(value + T{0});
}

/// After a split, the keys from `begin` up to `end` are in their places, with none greater before
/// them and none less after them. At least one side is shorter than the whole.
struct Split {
  Index begin;
  Index end;
};

/// Rows no longer than this are sorted in one go, and cannot be split.
inline constexpr Index shortest_split = 256;

template <class Key>
struct SortLoops {
  void (*sort_rows)(Key*, Index rows, Index length);
  Split (*split)(Key*, Index count);
};

template <class Key>
const SortLoops<Key>& sort_loops();

}  // namespace ndx::kernels
