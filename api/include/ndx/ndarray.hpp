/// \file
/// The array.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <vector>

#include "ndx/dtype.hpp"
#include "ndx/errors.hpp"
#include "ndx/scalar.hpp"
#include "ndx/shape.hpp"
#include "ndx/subscript.hpp"

namespace ndx {

class Operand;
class Selection;
class Selector;

namespace detail {
struct Access;
struct Buffer;
}  // namespace detail

/// A handle to elements of one dtype, like a NumPy array: copies and views share the buffer and
/// keep it alive. A const handle cannot be pointed elsewhere, but its elements can be written.
class NDX_API NDArray {
public:
  /// An empty float64 vector, as is an array that was moved from.
  NDArray() noexcept;
  /// Another handle to the same elements; copy() copies them.
  NDArray(const NDArray&);
  NDArray(NDArray&&) noexcept;
  ~NDArray();

  /// Points a named handle at another array, as `b = a` does in Python.
  NDArray& operator=(const NDArray&) &;
  NDArray& operator=(NDArray&&) & noexcept;
  /// Writes through an unnamed view: `a(0) = x` is `a(0).assign(x)`. A ValueError if the write
  /// would be lost: if the target is an unnamed copy from reshape(), ravel() or take(), or a
  /// view of one that a member gave.
  void operator=(const Operand&) &&;

  /// The size of each axis.
  const Shape& shape() const { return shape_; }
  /// The step along each axis, in elements.
  const Shape& strides() const { return strides_; }
  /// The number of axes, from 0 to max_rank.
  int rank() const { return static_cast<int>(shape_.size()); }
  /// The number of elements.
  Index size() const { return size_; }
  /// The size of one axis; a negative axis counts from the end.
  Index size(int axis) const;
  /// The type of every element.
  DType dtype() const { return dtype_; }
  /// Whether the elements lie next to each other in this order.
  bool is_contiguous(Order = Order::c) const;
  /// Whether the elements belong to another array or to wrapped memory.
  bool is_view() const { return is_view_; }
  /// False for broadcast views and const memory; writing to those is a ValueError.
  bool is_writable() const { return is_writable_; }

  /// A view, by integers, ndx::all, range(), ndx::new_axis and ndx::ellipsis.
  /// \{
  template <std::convertible_to<Subscript>... Subscripts>
  NDArray operator()(Subscripts... subscripts) const& {
    const std::initializer_list<Subscript> list{Subscript(subscripts)...};
    return (*this)(std::span(list.begin(), list.size()));
  }
  template <std::convertible_to<Subscript>... Subscripts>
  NDArray operator()(Subscripts... subscripts) const&& {
    const std::initializer_list<Subscript> list{Subscript(subscripts)...};
    return static_cast<const NDArray&&>(*this)(std::span(list.begin(), list.size()));
  }
  /// \}
  /// The same, with a list built at run time.
  /// \{
  NDArray operator()(std::span<const Subscript>) const&;
  NDArray operator()(std::span<const Subscript>) const&&;
  /// \}

  /// One element, with type and bounds checked. A read-only array needs a const T.
  template <class T, Integer... Indices>
  T& at(Indices... indices) const {
    return *static_cast<T*>(
        element(dtype_of<T>, !std::is_const_v<T>, {detail::to_index(indices)...}));
  }
  /// The address of element (0, 0, ...), type checked. A read-only array needs a const T.
  template <class T>
  T* data() const {
    return static_cast<T*>(typed_data("data", dtype_of<T>, !std::is_const_v<T>));
  }
  /// The only element, converted.
  template <Element T>
  T item() const {
    T value;
    read_item(&value, dtype_of<T>);
    return value;
  }
  /// The truth of the only element, so that `if (max(a) > 1)` works.
  explicit operator bool() const { return item<bool>(); }
  /// The elements in C order, converted.
  template <Element T>
  std::vector<T> to_vector() const {
    constexpr bool packed = std::is_same_v<T, bool>;
    std::vector<std::conditional_t<packed, char, T>> values(static_cast<std::size_t>(size_));
    read_all(values.data(), dtype_of<T>);
    if constexpr (packed) {
      return std::vector<T>(values.begin(), values.end());
    } else {
      return values;
    }
  }

  /// The same elements, read and laid out in `order`; one size may be -1. A view if the strides
  /// allow, else a copy.
  NDArray reshape(const Shape&, Order = Order::c) const&;
  /// As reshape(), but a ShapeError where that would copy.
  NDArray reshape_view(const Shape&, Order = Order::c) const&;
  /// A contiguous vector of the elements in `order`: a view if the array is contiguous so.
  NDArray ravel(Order = Order::c) const&;
  /// A view whose axis k is this array's axis `axes[k]`.
  NDArray permute(const Axes& axes) const&;
  /// A view with the axes reversed.
  NDArray transpose() const&;
  /// A view through which nothing can be written.
  NDArray read_only() const;
  /// The view at `index` along `axis`, without that axis.
  NDArray slice(Index index, int axis = 0) const&;
  /// The view over the `kept` axes at position `i` of the others, counted in C order.
  NDArray tensor_along_dimension(Index i, const Axes& kept) const&;
  /// How many such views there are.
  Index tensors_along_dimension(const Axes& kept) const;

  /// The same views of an unnamed array. They pass on its guard against a lost write.
  /// \{
  NDArray reshape(const Shape&, Order = Order::c) const&&;
  NDArray reshape_view(const Shape&, Order = Order::c) const&&;
  NDArray ravel(Order = Order::c) const&&;
  NDArray permute(const Axes& axes) const&&;
  NDArray transpose() const&&;
  NDArray slice(Index index, int axis = 0) const&&;
  NDArray tensor_along_dimension(Index i, const Axes& kept) const&&;
  /// \}

  /// A contiguous copy.
  NDArray copy(Order = Order::c) const;
  /// A vector of the elements in `order`. Unlike ravel() it always copies.
  const NDArray flatten(Order = Order::c) const;
  /// A converted copy whose axes lie in memory as this array's do. Integers wrap; floats truncate
  /// and saturate into integers, NaN giving 0; complex numbers lose the imaginary part.
  NDArray astype(DType) const;

  /// Writes `source` to every element, broadcasting it and converting as astype() does. A C++
  /// number that an integer dtype cannot hold is a ValueError.
  void assign(const Operand& source) const&;
  /// The same through an unnamed view, with the guard of `=` against a lost write.
  void assign(const Operand& source) const&&;

  /// In place, as the out form of the operation: the result must fit this shape and kind of dtype.
  /// \{
  NDArray& operator+=(const Operand&) &;
  NDArray& operator-=(const Operand&) &;
  NDArray& operator*=(const Operand&) &;
  NDArray& operator/=(const Operand&) &;
  NDArray& operator%=(const Operand&) &;
  NDArray& operator&=(const Operand&) &;
  NDArray& operator|=(const Operand&) &;
  NDArray& operator^=(const Operand&) &;
  NDArray& operator<<=(const Operand&) &;
  NDArray& operator>>=(const Operand&) &;
  /// \}
  /// The same through an unnamed view, with the guard of `=` against a lost write.
  /// \{
  NDArray& operator+=(const Operand& x) && { return lasting_target() += x; }
  NDArray& operator-=(const Operand& x) && { return lasting_target() -= x; }
  NDArray& operator*=(const Operand& x) && { return lasting_target() *= x; }
  NDArray& operator/=(const Operand& x) && { return lasting_target() /= x; }
  NDArray& operator%=(const Operand& x) && { return lasting_target() %= x; }
  NDArray& operator&=(const Operand& x) && { return lasting_target() &= x; }
  NDArray& operator|=(const Operand& x) && { return lasting_target() |= x; }
  NDArray& operator^=(const Operand& x) && { return lasting_target() ^= x; }
  NDArray& operator<<=(const Operand& x) && { return lasting_target() <<= x; }
  NDArray& operator>>=(const Operand& x) && { return lasting_target() >>= x; }
  /// \}

  /// Reads or writes by a boolean mask or an index array; see ndx/selection.hpp.
  /// \{
  Selection operator[](const NDArray&) const&;
  Selection operator[](const NDArray&) const&&;
  /// \}
  /// The same over several axes: `a[{rows, columns}]`, `a[{all, mask}]`.
  /// \{
  Selection operator[](std::initializer_list<Selector>) const&;
  Selection operator[](std::initializer_list<Selector>) const&&;
  /// \}

private:
  friend struct detail::Access;

  NDArray(detail::Buffer*, std::byte* data, DType, Shape&&, Shape&& strides, bool is_view) noexcept;
  NDArray(const Shape& shape, const Shape& strides, Index size, DType dtype)
      : shape_(shape), strides_(strides), size_(size), dtype_(dtype) {}
  NDArray reshaped_copy(const Shape&, Order) const;
  NDArray& lasting_target();
  void* typed_data(const char* operation, DType, bool writing) const;
  void* element(DType, bool writing, std::initializer_list<Index>) const;
  void read_item(void* destination, DType) const;
  void read_all(void* destination, DType) const;

  detail::Buffer* buffer_ = nullptr;
  std::byte* data_ = nullptr;
  Shape shape_;
  Shape strides_;
  Index size_ = 0;
  DType dtype_ = DType::float64;
  bool is_view_ = false;
  bool is_writable_ = true;
  // Marks a copy that its caller may take for a view. Only the members for unnamed arrays read it.
  bool is_stand_in_ = false;
};

/// An argument that is an array or a number. It refers to the array, so it is for parameters only.
class Operand {
public:
  /// Refers to an array, which must outlive it.
  Operand(const NDArray& array) : array_(&array) {}
  /// The same for a temporary, whose memory the result of an arithmetic operator may take over.
  Operand(NDArray&& array) : array_(&array), is_temporary_(true) {}
  /// Holds a number, which promotes as a Scalar does.
  Operand(const Scalar& number) : number_(number) {}
  template <Number T>
  Operand(T number) : number_(number) {}
  /// A named operand may be used again, so a copy does not offer the array's memory; a move does.
  /// \{
  Operand(const Operand& other) : array_(other.array_), number_(other.number_) {}
  Operand(Operand&&) = default;
  Operand& operator=(const Operand& other) { return *this = Operand(other); }
  Operand& operator=(Operand&&) = default;
  /// \}

  /// The array, or null for a number.
  const NDArray* array() const { return array_; }
  /// The number, if array() is null.
  const Scalar& number() const { return number_; }

private:
  friend struct detail::Access;

  const NDArray* array_ = nullptr;
  Scalar number_ = false;
  bool is_temporary_ = false;
};

/// The array into which a reduction writes. Unlike an NDArray it cannot be spelt `{}`, which
/// therefore always means default options.
struct ReduceOutput {
  /// Refers to the array, which must outlive it.
  ReduceOutput(const NDArray& destination) : array(destination) {}
  const NDArray& array;  ///< The destination.
};

/// Whether the two have an element's memory in common. Exact, except that strides contrived to
/// need a search of more than ten million steps give true.
NDX_API bool shares_memory(const NDArray&, const NDArray&);

}  // namespace ndx
