// Arithmetic on shapes, strides and axes. `operation` names the caller in errors.
#pragma once

#include <cstdint>
#include <string_view>

#include "ndx/dtype.hpp"
#include "ndx/shape.hpp"

namespace ndx {

inline int rank_of(const Shape& shape) { return static_cast<int>(shape.size()); }

/// `count / divisor`. Many processors divide 32-bit numbers several times faster.
constexpr Index quotient(Index count, Index divisor) {
  if (((count | divisor) >> 32) != 0) return count / divisor;
  return static_cast<std::uint32_t>(count) / static_cast<std::uint32_t>(divisor);
}

constexpr Index divide_up(Index count, Index divisor) {
  return quotient(count + divisor - 1, divisor);
}

/// The product of a shape that is known to be valid.
inline Index element_count(const Shape& shape) {
  Index count = 1;
  for (const Index size : shape) count *= size;
  return count;
}

/// The product of the shape. A ShapeError if a size is negative or the bytes overflow an Index;
/// sizes of 0 do not excuse the others, so strides never overflow either.
Index checked_count(std::string_view operation, const Shape&, DType);

/// A sum or product of sizes, or a ShapeError if it overflows.
Index checked_add(std::string_view operation, Index, Index);
Index checked_multiply(std::string_view operation, Index, Index);

Shape dense_strides(const Shape&, Order);
bool is_dense(const Shape&, const Shape& strides, Order);

Shape filled_shape(int rank, Index value);
/// The axes from `first` up to `last`.
Shape sub_shape(const Shape&, int first, int last);
Shape joined(Shape, const Shape&);
Shape with_inserted(const Shape&, int axis, Index value);
Shape without_axis(const Shape&, int axis);

Shape broadcast_shapes(std::string_view operation, const Shape&, const Shape&);
NDX_API bool broadcasts_to(const Shape& from, const Shape& to);
/// The strides with which an array is read as `target`, to which it must broadcast.
Shape broadcast_strides(const Shape&, const Shape& strides, const Shape& target);

/// The axis counted from the front, or an IndexError.
NDX_API int resolve_axis(std::string_view operation, Index axis, int rank);
/// The axes counted from the front, in the order given. An IndexError if one is out of range, a
/// ValueError if one repeats.
Shape resolve_axes(std::string_view operation, const Axes&, int rank);

/// A set of axes.
class AxisSet {
public:
  NDX_API AxisSet(std::string_view operation, const Axes&, int rank);
  /// Bit k stands for axis k.
  explicit AxisSet(std::uint64_t bits) : bits_(bits) {}
  std::uint64_t bits() const { return bits_; }
  bool contains(int axis) const { return ((bits_ >> axis) & 1U) != 0; }

private:
  std::uint64_t bits_ = 0;
};

/// The shape with size 1 along those axes.
Shape with_ones(Shape, const AxisSet&);
Shape without_axes(const Shape&, const AxisSet&);

/// The index counted from the front, or an IndexError.
Index resolve_index(std::string_view operation, Index index, int axis, Index size);

}  // namespace ndx
