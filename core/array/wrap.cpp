#include "ndx/wrap.hpp"

#include <cstdint>

#include "array/access.hpp"
#include "array/buffer.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"

namespace ndx {
namespace {

/// The lowest and highest offsets that strides reach, in elements.
struct Reach {
  Index lowest = 0;
  Index highest = 0;
};

Reach checked_reach(std::string_view operation, const Shape& shape, const Shape& strides,
                    DType dtype) {
  checked_count(operation, shape, dtype);
  if (strides.size() != shape.size()) {
    fail<ShapeError>(operation, "strides ", strides, " do not go with shape ", shape,
                     "; give one for each axis");
  }
  // No memory is this large, and below it no sum or product of strides can overflow.
  const Index limit = (Index{1} << 56) / itemsize(dtype);
  Reach reach;
  for (int axis = 0; axis < rank_of(shape); ++axis) {
    const Index size = std::max<Index>(shape[axis], 1);
    if (strides[axis] > limit / size || strides[axis] < -limit / size) {
      fail<ShapeError>(operation, "strides ", strides, " with shape ", shape,
                       " reach beyond any memory; strides count elements, not bytes");
    }
    (strides[axis] < 0 ? reach.lowest : reach.highest) += (size - 1) * strides[axis];
  }
  return reach;
}

}  // namespace

NDArray wrap(void* data, DType dtype, const Shape& shape, const Shape& strides,
             std::shared_ptr<const void> owner) {
  checked_reach("wrap", shape, strides, dtype);
  if (data == nullptr && element_count(shape) > 0) {
    fail<ValueError>("wrap", "the pointer is null but shape ", shape,
                     " has elements; pass their address");
  }
  const Index alignment = itemsize(real_dtype(dtype));
  if (reinterpret_cast<std::uintptr_t>(data) % alignment != 0) {
    fail<ValueError>("wrap", "the pointer is not aligned to the ", alignment, " bytes of ", dtype,
                     "; copy the elements to aligned memory");
  }
  Shape own_shape = shape;
  Shape own_strides = strides;
  NDArray view =
      detail::Access::adopt(foreign_buffer(static_cast<std::byte*>(data), std::move(owner)), dtype,
                            std::move(own_shape), std::move(own_strides));
  if (may_overlap_itself(shape, strides)) detail::Access::make_read_only(view);
  return view;
}

NDArray wrap(const void* data, DType dtype, const Shape& shape, const Shape& strides,
             std::shared_ptr<const void> owner) {
  return wrap(const_cast<void*>(data), dtype, shape, strides, std::move(owner)).read_only();
}

Shape contiguous_strides(const Shape& shape, Order order) {
  checked_count("contiguous_strides", shape, DType::uint8);
  return dense_strides(shape, order);
}

NDArray as_strided(Viewed buffer, const Shape& shape, const Shape& strides, Index offset) {
  if (!buffer->is_contiguous(Order::c) && !buffer->is_contiguous(Order::f)) {
    fail<ValueError>("as_strided", "the buffer of shape ", buffer->shape(), " has strides ",
                     buffer->strides(), " and is not contiguous; pass a copy()");
  }
  const Reach reach = checked_reach("as_strided", shape, strides, buffer->dtype());
  const bool inside = element_count(shape) == 0
                          ? offset >= 0 && offset <= buffer->size()
                          : offset >= -reach.lowest && offset < buffer->size() - reach.highest;
  if (!inside) {
    fail<ShapeError>("as_strided", "shape ", shape, " with strides ", strides, " at offset ",
                     offset, " reaches outside the buffer of ", buffer->size(),
                     " elements; make it smaller");
  }
  NDArray view = make_view(buffer, shape, strides, offset);
  if (may_overlap_itself(shape, strides)) detail::Access::make_read_only(view);
  return view;
}

}  // namespace ndx
