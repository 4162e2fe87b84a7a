/// \file
/// The array.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "ndx/dtype.hpp"
#include "ndx/errors.hpp"
#include "ndx/scalar.hpp"
#include "ndx/shape.hpp"
#include "ndx/subscript.hpp"
#include "ndx/write_watch.hpp"

namespace ndx {

class Backend;
class Destination;
class Operand;
class Selection;

namespace detail {
struct Access;
struct Brackets;
struct Buffer;
}  // namespace detail

/// A handle to elements of one dtype, like a NumPy array: copies and views share the buffer and
/// keep it alive. A const handle cannot be pointed elsewhere, but its elements can be written.
class NDX_API NDX_DEBUGGABLE NDArray {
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
  /// Writes through an unnamed view: `a(0) = x` is `a(0).assign(x)`. Like every write, it is a
  /// ValueError if it would be lost; see Destination.
  void operator=(const Operand&) &&;

  /// The size of each axis. An unnamed array gives a copy, which outlasts it.
  /// \{
  const Shape& shape() const& { return shape_; }
  const Shape shape() const&& { return shape_; }
  /// \}
  /// The step along each axis, in elements.
  /// \{
  const Shape& strides() const& { return strides_; }
  const Shape strides() const&& { return strides_; }
  /// \}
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
  /// \cond
  template <class... Subscripts>
  requires(std::floating_point<Subscripts> || ...) NDArray operator()(Subscripts...)
      const& NDX_SLIP("ndx: an index is an integer, not a float; cast it to ndx::Index");
  // Generic code asks whether a[0] compiles, so this one is deleted. Compilers show its line.
  template <Integer Number>
  NDArray operator[](Number) const& = delete;  // for a number write a(i)
  template <Integer... Sizes>
  NDArray reshape(Index, Index, Sizes...) const& NDX_SLIP(
      "ndx: a shape is one argument; write reshape({rows, columns})");
  double item() const NDX_SLIP("ndx: item needs the type to give; write item<double>()");
  /// \endcond
  /// The same, with a list built at run time.
  /// \{
  NDArray operator()(std::span<const Subscript>) const&;
  NDArray operator()(std::span<const Subscript>) const&&;
  /// \}

  /// One element, with type and bounds checked: `a.at<double>(i, j)`. A read-only array needs a
  /// const T. A statement that changes an unnamed copy through it ends in a ValueError. An array
  /// on a device moves to the host for good, with all its views.
  /// \{
  template <class T, Integer... Indices>
  T& at(detail::FirstIndex&& first = {}, Indices... others) const& {
    const Index indices[] = {first.value, detail::to_index(others)...};
    return *static_cast<T*>(
        element(dtype_of<T>, !std::is_const_v<T>, {indices, first.count + sizeof...(others)}));
  }
  template <class T, Integer... Indices>
  T& at(detail::FirstIndex&& first = {}, Indices... others) const&& {
    T& found = at<T>(static_cast<detail::FirstIndex&&>(first), others...);
    if constexpr (!std::is_const_v<T>) {
      if (is_unclaimed_copy()) first.start("at", *this, &found);
    }
    return found;
  }
  /// \}
  /// The address of element (0, 0, ...), with the checks and the move of at(). It is valid while
  /// an array shares the memory.
  /// \{
  template <class T>
  T* data() const& {
    return static_cast<T*>(typed_data("data", dtype_of<T>, !std::is_const_v<T>));
  }
  template <class T>
  T* data(detail::WriteWatch&& watch = {}) const&& {
    T* first = data<T>();
    if (!std::is_const_v<T> && is_unclaimed_copy()) watch.start("data", *this);
    return first;
  }
  /// \}
  /// The only element, converted. A fraction is cut off; a value that T cannot hold is a
  /// ValueError.
  template <Element T>
  T item() const {
    T value;
    read_item(&value, dtype_of<T>);
    return value;
  }
  /// The truth of the only element, so that `if (max(a) > 1)` works.
  explicit operator bool() const { return item<bool>(); }
  /// The same for `static_cast<double>(sum(a))` and the other numbers.
  template <Element T>
  requires(!std::is_same_v<T, bool>) explicit operator T() const { return item<T>(); }
  /// The elements in C order, converted as by item().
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

  class Iterator;
  /// The ends of the views along the first axis, for `for (NDArray row : a)`. A ShapeError for rank
  /// 0.
  /// \{
  Iterator begin() const;
  Iterator end() const;
  /// \}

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

  /// The same views of an unnamed array. Those of an unnamed copy count as unnamed copies too.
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

  /// The name of the backend in whose memory the elements are, or "cpu" for the host's.
  std::string device() const;
  /// The array itself if it is in that backend's memory, and otherwise a copy there. For a backend
  /// that is no device, that is the host's memory.
  NDArray to(const Backend&) const;
  /// The same for the host's memory.
  NDArray to_host() const;

  /// Writes `source` to every element, broadcasting it and converting as astype() does. A C++
  /// number that an integer dtype cannot hold is a ValueError.
  void assign(const Operand& source) const&;
  /// The same through an unnamed view.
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
  /// The same through an unnamed view.
  /// \{
  NDArray operator+=(const Operand&) &&;
  NDArray operator-=(const Operand&) &&;
  NDArray operator*=(const Operand&) &&;
  NDArray operator/=(const Operand&) &&;
  NDArray operator%=(const Operand&) &&;
  NDArray operator&=(const Operand&) &&;
  NDArray operator|=(const Operand&) &&;
  NDArray operator^=(const Operand&) &&;
  NDArray operator<<=(const Operand&) &&;
  NDArray operator>>=(const Operand&) &&;
  /// \}

  /// Reads or writes by a boolean mask or an index array, or over several axes: `a[mask]`,
  /// `a[{rows, columns}]`, `a[{all, mask}]`. See ndx/selection.hpp.
  /// \{
  Selection operator[](detail::Brackets&&) const&;
  Selection operator[](detail::Brackets&&) const&&;
  /// \}

private:
  friend class Destination;
  friend struct detail::Access;

  NDArray(detail::Buffer*, Index offset, DType, Shape&&, Shape&& strides, bool is_view) noexcept;
  NDArray(const Shape& shape, const Shape& strides, Index size, DType dtype)
      : shape_(shape), strides_(strides), size_(size), dtype_(dtype) {}
  NDArray reshaped_copy(const Shape&, Order) const;
  bool is_unclaimed_copy() const { return is_stand_in_ && (is_view_ || is_only_handle()); }
  bool is_only_handle() const;
  void* typed_data(const char* operation, DType, bool writing) const;
  void* element(DType, bool writing, std::span<const Index>) const;
  void read_item(void* destination, DType) const;
  void read_all(void* destination, DType) const;

  detail::Buffer* buffer_ = nullptr;
  Index offset_ = 0;  // in bytes; not an address, since the buffer may move to the host
  Shape shape_;
  Shape strides_;
  Index size_ = 0;
  DType dtype_ = DType::float64;
  bool is_view_ = false;
  bool is_writable_ = true;
  // Marks a copy that its caller may take for the original, or a view of one that had no name. It
  // counts only on an unnamed handle, and a copy of the handle goes without it.
  bool is_stand_in_ = false;
  bool was_made_in_c_order_ = false;  // which spares small calls a look at the strides
};

/// Goes through the views along an array's first axis. It refers to the array.
class NDArray::Iterator {
public:
  /// \cond
  using value_type = NDArray;
  using difference_type = Index;

  Iterator() = default;
  Iterator(const NDArray& array, Index position) : array_(&array), position_(position) {}
  NDArray operator*() const { return array_->slice(position_); }
  Iterator& operator++() { return ++position_, *this; }
  Iterator operator++(int) { return {*array_, position_++}; }
  bool operator==(const Iterator&) const = default;
  /// \endcond

private:
  const NDArray* array_ = nullptr;
  Index position_ = 0;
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
  /// \{
  const Scalar& number() const& { return number_; }
  Scalar number() const&& { return number_; }
  /// \}

private:
  friend struct detail::Access;

  const NDArray* array_ = nullptr;
  Scalar number_ = false;
  bool is_temporary_ = false;
};

/// An argument that a function writes: any array. It refers to the array, so it is for parameters
/// only.
///
/// A write into an unnamed copy would be lost, so the function throws a ValueError. Such copies
/// come from `a[...]`, take(), astype() and others that docs/reference/indexing.md lists, and from
/// reshape(), ravel() and diag() where they cannot give a view. Their unnamed views count too. A
/// copy that has a name, or that copy() made, is the caller's to write.
class Destination {
public:
  /// An array that has a name.
  Destination(const NDArray& array) : array_(&array) {}
  /// One that has none.
  Destination(const NDArray&& array)
      : array_(&array), is_unnamed_copy_(array.is_unclaimed_copy()) {}

  /// The array.
  /// \{
  const NDArray& operator*() const { return *array_; }
  const NDArray* operator->() const { return array_; }
  operator const NDArray&() const { return *array_; }
  /// \}
  /// Whether a write would be lost.
  bool is_unnamed_copy() const { return is_unnamed_copy_; }

private:
  const NDArray* array_;
  bool is_unnamed_copy_ = false;
};

/// An argument of which a function gives views. They may be written, so they need to know the same.
using Viewed = Destination;

/// An argument that lists arrays to write.
struct Destinations {
  /// Refers to the arrays between the braces, or to those of a vector.
  /// \{
  Destinations(std::initializer_list<Destination> arrays) : list(arrays) {}
  Destinations(const std::vector<NDArray>& arrays) : list(arrays.begin(), arrays.end()) {}
  NDX_API Destinations(const std::vector<NDArray>&& arrays);
  /// \}

  std::vector<Destination> list;  ///< In the order given.
};

/// Whether the two have an element's memory in common. Exact, except that strides contrived to
/// need a search of more than ten million steps give true.
NDX_API bool shares_memory(const NDArray&, const NDArray&);

}  // namespace ndx
