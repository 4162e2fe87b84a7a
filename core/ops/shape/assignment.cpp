// The members of NDArray that write or copy elements.
#include "array/access.hpp"
#include "array/buffer.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "dispatch/run.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/logic.hpp"
#include "ops/operands.hpp"

namespace ndx {
namespace {

void assign_to(Destination target, const Operand& source) {
  require_writable("assign", target);
  if (source.array() == nullptr) {
    require_number_fits("assign", source.number(), target->dtype());
    return fill_with(source.number(), target);
  }
  const NDArray& array = *source.array();
  if (array.rank() > target->rank() && array.shape()[0] == 1)
    return assign_to(target, array.slice(0));
  if (array.rank() > 0 && !broadcasts_to(array.shape(), target->shape())) {
    fail<ShapeError>("assign", "shape ", array.shape(), " does not broadcast to the target's ",
                     target->shape(), "; counted from the last axis, its sizes must be equal or 1");
  }
  const bool is_itself = array.dtype() == target->dtype() && may_share_memory(array, target) &&
                         is_in_place(array, target);
  if (!is_itself) copy_into(array, target);
}

}  // namespace

void NDArray::assign(const Operand& source) const& { assign_to(*this, source); }

void NDArray::assign(const Operand& source) const&& {
  assign_to(static_cast<const NDArray&&>(*this), source);
}

void NDArray::operator=(const Operand& source) && {
  assign_to(static_cast<const NDArray&&>(*this), source);
}

#define NDX_DEFINE_IN_PLACE(symbol, function)                \
  NDArray& NDArray::operator symbol(const Operand& x)& {     \
    function(*this, x, *this);                               \
    return *this;                                            \
  }                                                          \
  NDArray NDArray::operator symbol(const Operand& x)&& {     \
    function(*this, x, static_cast<const NDArray&&>(*this)); \
    return *this;                                            \
  }
NDX_DEFINE_IN_PLACE(+=, add)
NDX_DEFINE_IN_PLACE(-=, subtract)
NDX_DEFINE_IN_PLACE(*=, multiply)
NDX_DEFINE_IN_PLACE(/=, divide)
NDX_DEFINE_IN_PLACE(%=, remainder)
NDX_DEFINE_IN_PLACE(&=, bitwise_and)
NDX_DEFINE_IN_PLACE(|=, bitwise_or)
NDX_DEFINE_IN_PLACE(^=, bitwise_xor)
NDX_DEFINE_IN_PLACE(<<=, left_shift)
NDX_DEFINE_IN_PLACE(>>=, right_shift)

NDArray NDArray::copy(Order order) const {
  NDArray result = allocate("copy", shape_, dtype_, order);
  copy_into(*this, result);
  return result;
}

NDArray NDArray::astype(DType dtype) const { return with_new_values(copy_as(*this, dtype)); }

NDArray NDArray::reshaped_copy(const Shape& shape, Order order) const {
  NDArray result = copy(order);
  result.shape_ = shape;
  result.strides_ = dense_strides(shape, order);
  result.is_stand_in_ = true;
  result.was_made_in_c_order_ = order == Order::c;
  return result;
}

NDArray NDArray::reshape(const Shape& wanted, Order order) const& {
  Shape shape = resolve_shape("reshape", shape_, wanted, dtype_);
  std::optional<Shape> strides = reshaped_strides(*this, shape, order);
  return strides ? make_view(*this, std::move(shape), std::move(*strides))
                 : reshaped_copy(shape, order);
}

NDArray NDArray::ravel(Order order) const& {
  return is_contiguous(order) ? make_view(*this, {size_}, {1}) : reshaped_copy({size_}, order);
}

const NDArray NDArray::flatten(Order order) const { return reshaped_copy({size_}, order); }

#define NDX_DEFINE_GUARDED_VIEW(name, parameters, arguments) \
  NDArray NDArray::name parameters const&& {                 \
    const bool is_marked = is_unclaimed_copy();              \
    NDArray view = name arguments;                           \
    view.is_stand_in_ = view.is_stand_in_ || is_marked;      \
    return view;                                             \
  }
NDX_DEFINE_GUARDED_VIEW(operator(), (std::span<const Subscript> subscripts), (subscripts))
NDX_DEFINE_GUARDED_VIEW(reshape, (const Shape& shape, Order order), (shape, order))
NDX_DEFINE_GUARDED_VIEW(reshape_view, (const Shape& shape, Order order), (shape, order))
NDX_DEFINE_GUARDED_VIEW(ravel, (Order order), (order))
NDX_DEFINE_GUARDED_VIEW(permute, (const Axes& axes), (axes))
NDX_DEFINE_GUARDED_VIEW(transpose, (), ())
NDX_DEFINE_GUARDED_VIEW(slice, (Index index, int axis), (index, axis))
NDX_DEFINE_GUARDED_VIEW(tensor_along_dimension, (Index i, const Axes& kept), (i, kept))

void NDArray::read_item(void* destination, DType dtype) const {
  if (size_ != 1) {
    fail<ShapeError>("item", "shape ", shape_, " has ", size_,
                     " elements, not one; index it, or reduce it with all_of, any_of or sum");
  }
  if (dtype != dtype_) require_elements_in_range("item", *this, dtype);
  read_elements("item", *this, destination, dtype);
}

void NDArray::read_all(void* destination, DType dtype) const {
  require_elements_in_range("to_vector", *this, dtype);
  read_elements("to_vector", *this, destination, dtype);
}

}  // namespace ndx
