// What the rest of the library may do with an array beyond its public interface. `operation` names
// the caller in errors.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include "array/buffer.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

struct detail::Access {
  /// Takes over one reference to `buffer`, and views it from its start.
  static NDArray adopt(Buffer* buffer, DType dtype, Shape&& shape, Shape&& strides) {
    return {buffer, 0, dtype, std::move(shape), std::move(strides), true};
  }
  /// A new array over the buffer that `make_buffer()` returns.
  template <class Make>
  static NDArray create(const Shape& shape, const Shape& strides, Index size, DType dtype,
                        bool is_in_c_order, Make make_buffer) {
    NDArray array(shape, strides, size, dtype);
    array.was_made_in_c_order_ = is_in_c_order;
    array.buffer_ = make_buffer();
    return array;
  }
  /// Every view is made here, `step` bytes from its base, and learns whether that is read-only or
  /// an unnamed copy.
  static NDArray view(Viewed base, Index step, DType, Shape&&, Shape&& strides);

  /// Counts as no holder of the buffer, so forget() must come before its end.
  static NDArray uncounted(const NDArray& array) {
    NDArray alias(array.shape_, array.strides_, array.size_, array.dtype_);
    alias.buffer_ = array.buffer_;
    alias.offset_ = array.offset_;
    alias.was_made_in_c_order_ = array.was_made_in_c_order_;
    return alias;
  }
  static void forget(NDArray& array) { array.buffer_ = nullptr; }
  /// Moves a view in its buffer, unchecked.
  static void set_offset(NDArray& array, Index offset) { array.offset_ = offset; }
  /// Changes the size of an axis of a view, unchecked.
  static void set_size(NDArray& array, int axis, Index size) {
    array.size_ = array.size_ / array.shape_[axis] * size;
    array.shape_[axis] = size;
    array.was_made_in_c_order_ = false;
    array.was_made_in_c_order_ = array.is_contiguous();
  }

  static Buffer* buffer(const NDArray& array) { return array.buffer_; }
  /// The bytes from the start of the buffer to element (0, 0, ...).
  static Index offset(const NDArray& array) { return array.offset_; }
  /// True only if the array is contiguous in C order.
  static bool was_made_in_c_order(const NDArray& array) { return array.was_made_in_c_order_; }
  /// Whether the array is about to be destroyed, so that a result may take over its memory.
  static bool is_temporary(const Operand& operand) { return operand.is_temporary_; }
  static void set_view(NDArray& array, bool is_view) { array.is_view_ = is_view; }
  static void mark_stand_in(NDArray& array) { array.is_stand_in_ = true; }
  static void make_read_only(NDArray& array) { array.is_writable_ = false; }
};

/// The host's address of element (0, 0, ...), whether or not the array is writable. A buffer that
/// is not on the host moves there for good. It is for below the seam: see dispatch/touch.hpp.
inline std::byte* bytes_of(const NDArray& array) {
  detail::Buffer* buffer = detail::Access::buffer(array);
  if (buffer == nullptr) return nullptr;
  std::byte* start = buffer->start.load(std::memory_order_acquire);
  if (start == nullptr) [[unlikely]]
    start = buffer->bring_to_host();
  return start + detail::Access::offset(array);
}

/// The same as a T, unchecked.
template <class T>
T* elements_of(const NDArray& array) {
  return reinterpret_cast<T*>(bytes_of(array));
}

/// A new array whose elements are not initialised. See array/residence.hpp for where it is.
NDX_API NDArray allocate(std::string_view operation, const Shape&, DType, Order = Order::c);
/// The same, with its axes in memory in the order of the strides of `model`, one for each axis.
NDArray allocate_like(std::string_view operation, const Shape&, DType, const Shape& model);

/// The same, with the shape and strides of a dense array that is not empty.
NDArray allocate_twin(const NDArray& contiguous, DType);

/// The converted number, as an array of rank 0 on the host.
NDArray host_scalar(const Scalar&, DType);

/// An unchecked view that starts `offset` elements from `base`, and is read-only if that is.
inline NDArray make_view(Viewed base, Shape shape, Shape strides, Index offset = 0) {
  const Index step = base->size() > 0 ? offset * itemsize(base->dtype()) : 0;
  return detail::Access::view(base, step, base->dtype(), std::move(shape), std::move(strides));
}

/// A new copy that its caller may take for the original, and that therefore refuses writes while it
/// has no name.
inline NDArray stand_in(NDArray copy) {
  detail::Access::mark_stand_in(copy);
  return copy;
}

/// All the elements of a new result under another shape. Unlike make_view's this is no view.
inline NDArray with_layout(const NDArray& result, Shape shape, Shape strides) {
  NDArray array = make_view(result, std::move(shape), std::move(strides));
  detail::Access::set_view(array, result.is_view());
  return array;
}

/// NDArray::slice and NDArray::operator(), for functions that give views of their argument.
/// \{
NDArray slice_view(Viewed, Index index, int axis);
NDArray subscript_view(Viewed, std::span<const Subscript>);
/// \}

/// The view of `count` positions along one axis, unchecked.
NDX_API NDArray narrow(Viewed, int axis, Index start, Index count);

/// A view of the real (0) or imaginary (1) part of a complex array.
NDArray complex_part(Viewed, int part);

/// `wanted` with its -1 worked out, or a ShapeError if it cannot hold the elements of `from`.
Shape resolve_shape(std::string_view operation, const Shape& from, const Shape& wanted, DType);

/// The strides that give `array` a new shape without a copy, if there are any.
std::optional<Shape> reshaped_strides(const NDArray& array, const Shape&, Order);

/// Whether no other handle refers to the array's memory, and ndx allocated it.
NDX_API bool is_sole_owner(const NDArray&);

/// A ValueError if the array is read-only or an unnamed copy. Every public function that writes
/// calls it. An NDArray does not bind to the reference, so the function must take a Destination.
NDX_API void require_writable(std::string_view operation, Destination&);

/// The ValueError for a write to an unnamed copy.
[[noreturn]] void refuse_lost_write(std::string_view operation, const Shape& target);

/// A DTypeError unless `result` converts to the dtype of `out` within its kind.
void require_output_dtype(std::string_view operation, const NDArray& out, DType result);

/// Checks the `out` of an operation whose result has this shape and dtype: it must be writable,
/// have that very shape, and be of a dtype to which the result converts within its kind.
void require_output(std::string_view operation, Destination& out, const Shape&, DType);

/// The stride in bytes with which an array is read along an axis of a broadcast shape of rank
/// `rank`.
inline Index byte_stride(const NDArray& array, int axis, int rank) {
  const int own = axis - (rank - array.rank());
  return own < 0 || array.shape()[own] == 1 ? 0 : array.strides()[own] * itemsize(array.dtype());
}

/// The bytes from an array's lowest element to the end of its highest, counted from element
/// (0, 0, ...).
struct Extent {
  explicit Extent(const NDArray&);
  Index bytes() const { return end - first; }

  Index first = 0;
  Index end;
};

/// Whether the elements fill a range of memory from element (0, 0, ...) on, in any order of axes.
bool is_dense(const NDArray&);

/// Whether the two have one shape, and step alike along every axis longer than 1.
bool have_same_layout(const NDArray&, const NDArray&);

/// False for arrays that ndx allocated apart, which is most, at the cost of a few loads.
inline bool may_share_memory(const NDArray& a, const NDArray& b) {
  const detail::Buffer* of_a = detail::Access::buffer(a);
  const detail::Buffer* of_b = detail::Access::buffer(b);
  return of_a != nullptr && of_b != nullptr &&
         (of_a == of_b || of_a->is_foreign || of_b->is_foreign);
}

/// False only if the two have no byte in common. Unlike shares_memory it is always quick.
bool may_overlap(const NDArray&, const NDArray&);

/// Whether each element of an input, broadcast, lies just where that of the output does.
bool is_in_place(const NDArray& input, const NDArray& out);

/// False only if every element has its own address.
bool may_overlap_itself(const Shape&, const Shape& strides);

}  // namespace ndx
