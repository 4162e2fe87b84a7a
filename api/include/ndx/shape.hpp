/// \file
/// Sizes, shapes, storage orders and lists of axes.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <string>
#include <vector>

#include "ndx/export.hpp"

namespace ndx {

/// Every size, index and stride.
using Index = std::int64_t;

/// The most axes that an array can have.
inline constexpr int max_rank = 32;

/// Which axis varies fastest: the last (c) or the first (f).
enum class Order { c, f };

/// The type of ndx::all.
struct All {};
/// As an index, a whole axis; as a list of axes, every one.
inline constexpr All all;

/// One number for each axis: sizes, or strides counted in elements. Up to six need no heap.
/// More than max_rank are a ShapeError.
class NDX_API NDX_DEBUGGABLE Shape {
public:
  /// The shape of rank 0.
  Shape() = default;
  /// A copy of the values, one for each axis.
  Shape(std::initializer_list<Index> values) : Shape(values.begin(), values.size()) {}
  Shape(const std::vector<Index>& values) : Shape(values.data(), values.size()) {}
  /// The shape of a vector of this length.
  template <std::integral Length>
  Shape(Length length) : Shape({static_cast<Index>(length)}) {}

  /// A value: a copy is independent, and a shape that was moved from has rank 0.
  /// \{
  Shape(const Shape& other) : size_(other.size_), storage_(other.storage_) {
    if (on_heap()) storage_.heap = copy_to_heap(other.begin(), size_);
  }
  Shape(Shape&& other) noexcept : size_(other.size_), storage_(other.storage_) { other.size_ = 0; }
  Shape& operator=(Shape other) noexcept {
    if (on_heap()) delete[] storage_.heap;
    size_ = other.size_;
    storage_ = other.storage_;
    other.size_ = 0;
    return *this;
  }
  /// \}
  ~Shape() {
    if (on_heap()) delete[] storage_.heap;
  }

  /// The number of axes.
  std::size_t size() const { return size_; }
  /// Whether the rank is 0; not whether a size is.
  bool empty() const { return size_ == 0; }
  /// The value for an axis, unchecked. As in Python, `shape[-1]` is the last.
  Index operator[](std::size_t axis) const { return begin()[from_front(axis)]; }
  Index& operator[](std::size_t axis) { return begin()[from_front(axis)]; }
  /// The ends of the values, which are contiguous.
  /// \{
  const Index* begin() const { return on_heap() ? storage_.heap : storage_.local; }
  Index* begin() { return on_heap() ? storage_.heap : storage_.local; }
  const Index* end() const { return begin() + size_; }
  Index* end() { return begin() + size_; }
  /// \}

  /// Adds an axis at the end.
  void push_back(Index value) {
    if (size_ < local_capacity) {
      storage_.local[size_++] = value;
    } else {
      push_back_on_heap(value);
    }
  }

  /// Whether the ranks and all the values are equal.
  bool operator==(const Shape& other) const {
    if (size_ != other.size_) return false;
    const Index* values = begin();
    const Index* others = on_heap() ? other.storage_.heap : other.storage_.local;
    for (std::size_t axis = 0; axis < size_; ++axis) {
      if (values[axis] != others[axis]) return false;
    }
    return true;
  }

private:
  static constexpr std::size_t local_capacity = 6;

  Shape(const Index* values, std::size_t count) {
    for (std::size_t axis = 0; axis < count; ++axis) push_back(values[axis]);
  }
  std::size_t from_front(std::size_t axis) const {
    return static_cast<std::ptrdiff_t>(axis) < 0 ? axis + size_ : axis;
  }
  bool on_heap() const { return size_ > local_capacity; }
  static Index* copy_to_heap(const Index* values, std::size_t count);
  void push_back_on_heap(Index value);

  std::size_t size_ = 0;
  union {
    Index local[local_capacity];
    Index* heap;
  } storage_{};
};

/// The shape as Python writes a tuple: "(2, 3)", "(4,)" or "()".
NDX_API std::string to_string(const Shape&);
/// Writes to_string(shape).
NDX_API std::ostream& operator<<(std::ostream&, const Shape&);

/// The shape to which both broadcast, or a ShapeError.
NDX_API Shape broadcast_shapes(const Shape&, const Shape&);

/// One axis, a list of them, or ndx::all. Negative axes count from the end.
class NDX_API Axes {
public:
  /// These axes, in this order. The function that takes them checks their range.
  Axes(int axis) : listed_{axis} {}
  Axes(std::initializer_list<int> axes) {
    for (const int axis : axes) listed_.push_back(axis);
  }
  Axes(const std::vector<int>& axes) {
    for (const int axis : axes) listed_.push_back(axis);
  }
  /// Every axis, whatever the rank.
  Axes(All) : is_all_(true) {}
  /// No axis is a fraction or a truth: `max(a, 0.0)` is a slip for `maximum`.
  /// \{
  Axes(std::floating_point auto) = delete;
  Axes(std::same_as<bool> auto) = delete;
  /// \}

  /// Whether this is ndx::all, which lists nothing.
  bool is_all() const { return is_all_; }
  /// The axes as they were given.
  /// \{
  const Shape& listed() const& { return listed_; }
  const Shape listed() const&& { return listed_; }
  /// \}

private:
  Shape listed_;
  bool is_all_ = false;
};

}  // namespace ndx
