#include "ops/operands.hpp"

#include <algorithm>
#include <cmath>

#include "array/residence.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "dispatch/recorder.hpp"
#include "ndx/logic.hpp"
#include "ndx/reductions.hpp"
#include "ndx/selection.hpp"
#include "primitives/task.hpp"
#include "runtime/roles.hpp"

namespace ndx {
namespace {

DType promote_with_number(DType arrays, DType number) {
  if (is_complex(number))
    return is_inexact(arrays) ? promote_types(arrays, DType::complex64) : number;
  if (is_floating(number)) return is_inexact(arrays) ? arrays : number;
  return arrays == DType::boolean ? number : arrays;
}

bool can_give_memory(const Operand& operand, DType dtype) {
  const NDArray& array = *operand.array();
  // A gradient may need the operand. Beside a device, memory on the host would draw the result
  // there.
  return detail::Access::is_temporary(operand) && array.dtype() == dtype && !array.is_view() &&
         is_sole_owner(array) && Recorder::current() == nullptr &&
         !(runtime::is_any_loaded(runtime::Role::device) && is_on_host(array));
}

/// Whether each operand has this shape or no axes, which spares working out how they broadcast.
bool all_have_shape(Operands operands, const Shape& shape) {
  for (const Operand& operand : operands) {
    const NDArray* array = operand.array();
    if (array != nullptr && array->rank() > 0 && array->shape() != shape) return false;
  }
  return true;
}

NDArray result_of_shape(std::string_view operation, Operands operands, const Shape& shape,
                        DType dtype) {
  const NDArray* model = nullptr;
  for (const Operand& operand : operands) {
    const NDArray* array = operand.array();
    if (array == nullptr || array->shape() != shape) continue;
    // One element is allocated sooner than it is found to be in place.
    if (!shape.empty() && can_give_memory(operand, dtype)) return *array;
    // Where layouts differ, C order wins.
    if (model == nullptr ||
        (!detail::Access::was_made_in_c_order(*model) && array->is_contiguous()))
      model = array;
  }
  if (model != nullptr && detail::Access::was_made_in_c_order(*model) && model->size() > 0)
    return allocate_twin(*model, dtype);
  if (model == nullptr || model->is_contiguous()) return allocate(operation, shape, dtype);
  return allocate_like(operation, shape, dtype, model->strides());
}

}  // namespace

Shape broadcast_operands(std::string_view operation, Operands operands) {
  Shape shape;
  for (const Operand& operand : operands) {
    const NDArray* array = operand.array();
    if (array == nullptr || array->shape() == shape) continue;
    shape = shape.empty() ? array->shape() : broadcast_shapes(operation, shape, array->shape());
  }
  return shape;
}

DType promote_operands(Operands operands) {
  // The highest kind goes first: int8 and uint8 each fit float16, but their int16 does not.
  DType promoted = DType::boolean;
  for (const Operand& operand : operands) {
    if (operand.array() != nullptr) promoted = std::max(promoted, operand.array()->dtype());
  }
  for (const Operand& operand : operands) {
    if (operand.array() != nullptr) promoted = promote_types(promoted, operand.array()->dtype());
  }
  for (const Operand& operand : operands) {
    if (operand.array() == nullptr)
      promoted = promote_with_number(promoted, operand.number().dtype());
  }
  return promoted;
}

void require_real(std::string_view operation, DType dtype) {
  if (is_complex(dtype))
    fail<DTypeError>(operation, "not defined for ", dtype, "; take real() or abs() first");
}

Scalar number_in(const NDArray& array) {
  return visit_dtype(array.dtype(), [&]<class T>(T) { return Scalar(array.item<T>()); });
}

void require_elements_in_range(std::string_view operation, const NDArray& array, DType dtype) {
  if (array.size() == 0 || dtype == DType::boolean || can_cast(array.dtype(), dtype, Casting::safe))
    return;
  if (array.size() == 1) return require_in_range(operation, number_in(array), dtype);
  if (is_complex(array.dtype())) {
    for (int part = 0; part < (is_complex(dtype) ? 2 : 1); ++part)
      require_elements_in_range(operation, complex_part(array, part), dtype);
    return;
  }
  for (const Scalar& end : {number_in(min(array)), number_in(max(array))}) {
    require_in_range(operation, end, dtype);
    // A NaN or an infinity fits a float, and hides the finite values.
    if (!std::isfinite(end.item<double>()))
      return require_elements_in_range(operation, array[isfinite(array)], dtype);
  }
}

abi::Constant checked_constant(std::string_view operation, const Scalar& number, DType dtype) {
  if (!is_inexact(dtype) || (is_complex(number.dtype()) && !is_complex(dtype)))
    require_number_fits(operation, number, dtype);
  return constant_of(number, dtype);
}

NDArray result_for_any(std::string_view operation, Operands operands, DType dtype) {
  const NDArray* highest = nullptr;
  for (const Operand& operand : operands) {
    const NDArray* array = operand.array();
    if (array != nullptr && (highest == nullptr || array->rank() > highest->rank()))
      highest = array;
  }
  if (highest != nullptr && all_have_shape(operands, highest->shape()))
    return result_of_shape(operation, operands, highest->shape(), dtype);
  return result_of_shape(operation, operands, broadcast_operands(operation, operands), dtype);
}

void require_broadcast_output(std::string_view operation, Operands operands, DType result,
                              Destination& out) {
  require_writable(operation, out);
  if (!all_have_shape(operands, out->shape())) {
    const Shape shape = broadcast_operands(operation, operands);
    if (!broadcasts_to(shape, out->shape())) {
      fail<ShapeError>(operation, "the result has shape ", shape,
                       ", which does not broadcast to the output's ", out->shape(),
                       "; give an output of the result's shape");
    }
  }
  if (result != out->dtype()) require_output_dtype(operation, out, result);
}

NDArray as_array(const Operand& operand, DType promoted) {
  return operand.array() != nullptr ? *operand.array() : host_scalar(operand.number(), promoted);
}

void deliver(std::string_view operation, const NDArray& result, Destination& out) {
  const Operand operand(result);
  require_broadcast_output(operation, {&operand, 1}, result.dtype(), out);
  copy_into(result, out);
}

}  // namespace ndx
