/// \file
/// What may stand between the parentheses of `a(...)`.
#pragma once

#include <concepts>
#include <limits>
#include <optional>
#include <type_traits>

#include "ndx/shape.hpp"

namespace ndx {

class NDArray;

/// The type of ndx::new_axis.
struct NewAxis {};
/// Inserts an axis of size 1, as NumPy's `None`.
inline constexpr NewAxis new_axis;

/// The type of ndx::ellipsis.
struct Ellipsis {};
/// Stands for all the axes that the other subscripts leave, as NumPy's `...`.
inline constexpr Ellipsis ellipsis;

/// An open end of a range.
inline constexpr std::nullopt_t none = std::nullopt;

/// Python's slice: ends may be negative or open, and are clipped to the axis.
struct Range {
  std::optional<Index> start;  ///< The first index.
  std::optional<Index> stop;   ///< The index before which it ends.
  Index step = 1;              ///< Not 0.
};

/// Python's `start:stop:step`.
constexpr Range range(std::optional<Index> start, std::optional<Index> stop, Index step = 1) {
  return {start, stop, step};
}
/// The ends of a range are integers.
template <class Start, class Stop>
requires std::floating_point<Start> || std::floating_point<Stop>
void range(Start, Stop, Index = 1) = delete;

/// An integer type other than bool, which NumPy would read as a mask.
template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;

namespace detail {

/// An unsigned value too large for an Index stays out of range instead of turning negative.
template <Integer T>
constexpr Index to_index(T value) {
  const auto index = static_cast<Index>(value);
  return std::is_unsigned_v<T> && index < 0 ? std::numeric_limits<Index>::max() : index;
}

}  // namespace detail

/// An integer, a range, ndx::all, ndx::new_axis or ndx::ellipsis.
struct Subscript {
  /// Which of them it is; ndx::all is a range.
  enum class Kind { index, range, new_axis, ellipsis };

  /// Implicit from each of them. Nothing is checked until an array is indexed.
  template <Integer T>
  constexpr Subscript(T value) : kind(Kind::index), index(detail::to_index(value)) {}
  constexpr Subscript(const Range& value) : kind(Kind::range), range(value) {}
  constexpr Subscript(All) : kind(Kind::range) {}
  constexpr Subscript(NewAxis) : kind(Kind::new_axis) {}
  constexpr Subscript(Ellipsis) : kind(Kind::ellipsis) {}
  /// From an integer array of rank 0, as argmax gives. Any other array is an error at once.
  NDX_API Subscript(const NDArray& index);

  Kind kind;        ///< Says which of the fields below holds.
  Index index = 0;  ///< For Kind::index.
  Range range;      ///< For Kind::range.
};

}  // namespace ndx
