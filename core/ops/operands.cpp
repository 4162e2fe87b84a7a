#include "ops/operands.hpp"

#include <algorithm>
#include <cmath>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "ndx/logic.hpp"
#include "ndx/reductions.hpp"
#include "ndx/selection.hpp"

namespace ndx {
namespace {

DType promote_with_number(DType arrays, DType number) {
  if (is_complex(number))
    return is_inexact(arrays) ? promote_types(arrays, DType::complex64) : number;
  if (is_floating(number)) return is_inexact(arrays) ? arrays : number;
  return arrays == DType::boolean ? number : arrays;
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

Input input_of(std::string_view operation, const Operand& operand, DType promoted, DType computed) {
  if (operand.array() != nullptr) return {*operand.array(), computed};
  const Scalar& number = operand.number();
  if (!is_inexact(promoted) || (is_complex(number.dtype()) && !is_complex(promoted)))
    require_number_fits(operation, number, promoted);
  if (promoted == DType::float16) return {convert<Float16>(number.item<double>()), computed};
  if (promoted == DType::bfloat16) return {convert<BFloat16>(number.item<double>()), computed};
  return {number, computed};
}

NDArray result_for(std::string_view operation, Operands operands, DType dtype) {
  const Shape shape = broadcast_operands(operation, operands);
  const NDArray* model = nullptr;
  for (const Operand& operand : operands) {
    const NDArray* array = operand.array();
    if (array == nullptr || array->shape() != shape) continue;
    if (detail::Access::is_temporary(operand) && array->dtype() == dtype && !array->is_view() &&
        is_sole_owner(*array)) {
      return *array;
    }
    // Where layouts differ, C order wins.
    if (model == nullptr || array->is_contiguous()) model = array;
  }
  if (model == nullptr || model->is_contiguous()) return allocate(operation, shape, dtype);
  return allocate_like(operation, shape, dtype, model->strides());
}

void require_broadcast_output(std::string_view operation, Operands operands, DType result,
                              Destination& out) {
  require_writable(operation, out);
  const Shape shape = broadcast_operands(operation, operands);
  if (!broadcasts_to(shape, out->shape())) {
    fail<ShapeError>(operation, "the result has shape ", shape,
                     ", which does not broadcast to the output's ", out->shape(),
                     "; give an output of the result's shape");
  }
  require_output_dtype(operation, out, result);
}

NDArray as_array(const Operand& operand, DType promoted) {
  if (operand.array() != nullptr) return *operand.array();
  NDArray array = allocate("scalar", {}, promoted);
  operand.number().store(bytes_of(array), promoted);
  return array;
}

void deliver(std::string_view operation, const NDArray& result, Destination& out) {
  const Operand operand(result);
  require_broadcast_output(operation, {&operand, 1}, result.dtype(), out);
  copy_elements(result, out);
}

}  // namespace ndx
