/// \file
/// Typed, unchecked access to elements, for your own loops and the standard algorithms.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>

#include "ndx/ndarray.hpp"

namespace ndx {

/// The rank of a TypedView that takes arrays of every rank.
inline constexpr int any_rank = -1;

namespace detail {

NDX_API void check_typed_view(Destination, DType, int rank, bool writing);

/// Where the nth line along the last axis starts, in elements.
inline Index line_offset(const NDArray& array, Index line) {
  Index offset = 0;
  for (int axis = array.rank() - 2; axis >= 0 && line > 0; --axis) {
    const auto k = static_cast<std::size_t>(axis);
    offset += line % array.shape()[k] * array.strides()[k];
    line /= array.shape()[k];
  }
  return offset;
}

}  // namespace detail

/// A random-access iterator over the elements of a TypedView in C order, valid while the view is.
template <class T, int Rank>
class ElementIterator {
public:
  /// The types of a standard random-access iterator.
  /// \{
  using iterator_category = std::random_access_iterator_tag;
  using value_type = std::remove_const_t<T>;
  using difference_type = Index;
  using reference = T&;
  using pointer = T*;
  /// \}

  /// Belongs to no view.
  ElementIterator() = default;

  /// The element here, or `n` places on, unchecked.
  /// \{
  T& operator*() const { return data_[line_offset_ + (position_ - line_start_) * stride_]; }
  T* operator->() const { return &**this; }
  T& operator[](Index n) const { return *(*this + n); }
  /// \}

  /// Moves by elements in C order, in a time that does not depend on how far.
  /// \{
  ElementIterator& operator+=(Index n) {
    position_ += n;
    if (Rank != 1 && (position_ < line_start_ || position_ >= line_start_ + line_length_)) {
      const Index line = position_ / line_length_;
      line_start_ = line * line_length_;
      line_offset_ = detail::line_offset(*array_, line);
    }
    return *this;
  }
  ElementIterator& operator-=(Index n) { return *this += -n; }
  ElementIterator& operator++() { return *this += 1; }
  ElementIterator& operator--() { return *this -= 1; }
  ElementIterator operator++(int) { return std::exchange(*this, *this + 1); }
  ElementIterator operator--(int) { return std::exchange(*this, *this - 1); }
  friend ElementIterator operator+(ElementIterator it, Index n) { return it += n; }
  friend ElementIterator operator+(Index n, ElementIterator it) { return it += n; }
  friend ElementIterator operator-(ElementIterator it, Index n) { return it -= n; }
  /// \}

  /// The distance and order of two iterators of one view.
  /// \{
  Index operator-(const ElementIterator& other) const { return position_ - other.position_; }
  bool operator==(const ElementIterator& other) const { return position_ == other.position_; }
  auto operator<=>(const ElementIterator& other) const { return position_ <=> other.position_; }
  /// \}

private:
  template <class, int>
  friend class TypedView;

  /// A contiguous array is one long line.
  ElementIterator(T* data, const NDArray& array, bool is_contiguous)
      : data_(data),
        array_(&array),
        stride_(is_contiguous ? 1 : *(array.strides().end() - 1)),
        line_length_(is_contiguous ? array.size() + 1 : *(array.shape().end() - 1)) {}

  T* data_ = nullptr;
  const NDArray* array_ = nullptr;
  Index stride_ = 0;
  Index line_length_ = 1;
  Index position_ = 0;
  Index line_start_ = 0;
  Index line_offset_ = 0;
};

/// The elements of an array as T, which is const for reading:
/// `TypedView<float, 2> v(a); v(i, j) = 1;`
/// Dtype, rank and writability are checked once, here; indices never are. It keeps the array alive.
template <class T, int Rank = any_rank>
class TypedView {
  static_assert(Rank >= any_rank && Rank <= max_rank);

public:
  /// T without its const.
  using value_type = std::remove_const_t<T>;
  /// Random-access, in C order whatever the layout.
  using iterator = ElementIterator<T, Rank>;

  /// Another dtype is a DTypeError, and another rank a ShapeError. Unless T is const, a read-only
  /// array is a ValueError, and so is an unnamed copy that could pass for a view, as `a[rows]` can.
  [[gnu::always_inline]] explicit TypedView(Viewed array) {
    detail::check_typed_view(array, dtype_of<T>, Rank, !std::is_const_v<T>);
    data_ = array->data<T>();
    is_contiguous_ = array->is_contiguous();
    copy_axes(array, std::make_index_sequence<stored_axes>());
    array_ = new NDArray(*array);
  }
  /// Views the same elements as the other; none is copied or written.
  /// \{
  [[gnu::always_inline]] TypedView(const TypedView& other) : TypedView(*other.array_) {}
  TypedView& operator=(const TypedView& other) {
    if (this == &other) return *this;
    *array_ = *other.array_;
    data_ = other.data_;
    is_contiguous_ = other.is_contiguous_;
    copy_axes(*array_, std::make_index_sequence<stored_axes>());
    return *this;
  }
  /// \}
  [[gnu::always_inline]] ~TypedView() { delete array_; }

  /// The element at one index for each axis, each from 0 to below the axis's size.
  template <Integer... Indices>
  requires(Rank == sizeof...(Indices)) [[gnu::always_inline]] T& operator()(
      Indices... indices) const {
    Index offset = 0;
    [[maybe_unused]] std::size_t axis = 0;
    ((offset += static_cast<Index>(indices) * strides_[axis++]), ...);
    return data_[offset];
  }
  /// The same with the indices in a list, as ndindex() gives them.
  T& operator[](const Shape& index) const {
    Index offset = 0;
    for (std::size_t axis = 0; axis < index.size(); ++axis)
      offset += index[axis] * array_->strides()[axis];
    return data_[offset];
  }

  /// The number of elements.
  Index size() const { return array_->size(); }
  /// The size of an axis, counted from 0.
  [[gnu::always_inline]] Index size(int axis) const {
    return Rank > 0 ? sizes_[axis] : array_->shape()[static_cast<std::size_t>(axis)];
  }
  /// The array that this views.
  /// \{
  const NDArray& array() const& { return *array_; }
  NDArray array() const&& { return *array_; }
  /// \}

  /// The ends of the elements, in C order.
  /// \{
  iterator begin() const { return {data_, *array_, is_contiguous_}; }
  iterator end() const { return begin() + size(); }
  /// \}

private:
  static constexpr std::size_t stored_axes = Rank > 0 ? Rank : 0;

  template <std::size_t... axis>
  [[gnu::always_inline]] void copy_axes([[maybe_unused]] const NDArray& array,
                                        std::index_sequence<axis...>) {
    ((sizes_[axis] = array.shape()[axis], strides_[axis] = array.strides()[axis]), ...);
  }

  T* data_;
  Index sizes_[stored_axes + 1] = {};
  Index strides_[stored_axes + 1] = {};
  bool is_contiguous_;
  // On the heap, so that no call takes this view's address: the compiler can then keep the fields
  // above in registers across stores to the elements.
  NDArray* array_;
};

}  // namespace ndx
