// The handle itself: its lifetime, and the checks of a write.
#include "ndx/ndarray.hpp"

#include <utility>

#include "array/access.hpp"
#include "array/buffer.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"

namespace ndx {

NDArray::NDArray() noexcept : shape_{0}, strides_{1} {}

NDArray::NDArray(const NDArray& other)
    : buffer_(other.buffer_),
      offset_(other.offset_),
      shape_(other.shape_),
      strides_(other.strides_),
      size_(other.size_),
      dtype_(other.dtype_),
      is_view_(other.is_view_),
      is_writable_(other.is_writable_),
      was_made_in_c_order_(other.was_made_in_c_order_) {
  if (buffer_ != nullptr) buffer_->retain();
}

NDArray::NDArray(NDArray&& other) noexcept
    : buffer_(std::exchange(other.buffer_, nullptr)),
      offset_(std::exchange(other.offset_, 0)),
      shape_(std::exchange(other.shape_, Shape{0})),
      strides_(std::exchange(other.strides_, Shape{1})),
      size_(std::exchange(other.size_, 0)),
      dtype_(std::exchange(other.dtype_, DType::float64)),
      is_view_(std::exchange(other.is_view_, false)),
      is_writable_(std::exchange(other.is_writable_, true)),
      is_stand_in_(std::exchange(other.is_stand_in_, false)),
      was_made_in_c_order_(std::exchange(other.was_made_in_c_order_, false)) {}

NDArray::~NDArray() {
  if (buffer_ != nullptr) buffer_->release();
}

NDArray& NDArray::operator=(const NDArray& other) & { return *this = NDArray(other); }

NDArray& NDArray::operator=(NDArray&& other) & noexcept {
  if (this == &other) return *this;
  detail::Buffer* previous = std::exchange(buffer_, std::exchange(other.buffer_, nullptr));
  offset_ = std::exchange(other.offset_, 0);
  shape_ = std::exchange(other.shape_, Shape{0});
  strides_ = std::exchange(other.strides_, Shape{1});
  size_ = std::exchange(other.size_, 0);
  dtype_ = std::exchange(other.dtype_, DType::float64);
  is_view_ = std::exchange(other.is_view_, false);
  is_writable_ = std::exchange(other.is_writable_, true);
  is_stand_in_ = std::exchange(other.is_stand_in_, false);
  was_made_in_c_order_ = std::exchange(other.was_made_in_c_order_, false);
  if (previous != nullptr) previous->release();
  return *this;
}

NDArray::NDArray(detail::Buffer* buffer, Index offset, DType dtype, Shape&& shape, Shape&& strides,
                 bool is_view) noexcept
    : buffer_(buffer),
      offset_(offset),
      shape_(std::move(shape)),
      strides_(std::move(strides)),
      size_(element_count(shape_)),
      dtype_(dtype),
      is_view_(is_view) {}

NDArray detail::Access::view(Viewed base, Index step, DType dtype, Shape&& shape, Shape&& strides) {
  if (base->buffer_ != nullptr) base->buffer_->retain();
  NDArray view(base->buffer_, base->offset_ + step, dtype, std::move(shape), std::move(strides),
               true);
  view.is_writable_ = base->is_writable_;
  view.is_stand_in_ = base.is_unnamed_copy();
  return view;
}

bool NDArray::is_only_handle() const { return is_sole_owner(*this); }

Destinations::Destinations(const std::vector<NDArray>&& arrays) {
  for (const NDArray& array : arrays) list.emplace_back(static_cast<const NDArray&&>(array));
}

Index NDArray::size(int axis) const { return shape_[resolve_axis("size", axis, rank())]; }

bool NDArray::is_contiguous(Order order) const {
  return (was_made_in_c_order_ && order == Order::c) || is_dense(shape_, strides_, order);
}

void require_writable(std::string_view operation, Destination& target) {
  if (!target->is_writable()) {
    fail<ValueError>(operation, "the target of shape ", target->shape(),
                     " is read-only, as broadcast views and const memory are; write to a copy()");
  }
  if (target.is_unnamed_copy()) refuse_lost_write(operation, target->shape());
}

void refuse_lost_write(std::string_view operation, const Shape& target) {
  fail<ValueError>(operation, "the target of shape ", target,
                   " lies in an unnamed copy, as a[...], take, ravel and astype make, so the write "
                   "would be lost; write to the array itself, or give the copy a name");
}

void require_output_dtype(std::string_view operation, const NDArray& out, DType result) {
  if (!can_cast(result, out.dtype(), Casting::same_kind)) {
    fail<DTypeError>(operation, "the result is ", result, " but the output is ", out.dtype(),
                     "; give a wider output, or convert on purpose with assign");
  }
}

void require_output(std::string_view operation, Destination& out, const Shape& shape, DType dtype) {
  require_writable(operation, out);
  if (out->shape() != shape) {
    fail<ShapeError>(operation, "the result has shape ", shape, " but the output has ",
                     out->shape(), "; give an output of the result's shape");
  }
  require_output_dtype(operation, out, dtype);
}

}  // namespace ndx
