#include "ops/operands.hpp"

#include <algorithm>
#include <utility>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"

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

bool number_fits(const Scalar& number, DType dtype) {
  if (!is_integer(dtype) || !is_integer(number.dtype())) return true;
  if (number.dtype() == DType::uint64) return dtype == DType::uint64;
  return visit_dtype(dtype, [&]<class T>(T) {
    if constexpr (IntegerElement<T>) return std::in_range<T>(number.item<std::int64_t>());
    return true;
  });
}

void require_number_fits(std::string_view operation, const Scalar& number, DType dtype) {
  if (!number_fits(number, dtype)) {
    fail<ValueError>(operation, "the number ", number, " is out of range for ", dtype,
                     "; use a wider dtype");
  }
  if (is_complex(number.dtype()) && !is_complex(dtype) && dtype != DType::boolean) {
    fail<DTypeError>(operation, "the complex number ", number, " does not convert to ", dtype,
                     "; use a complex dtype, or the real part");
  }
}

Input input_of(std::string_view operation, const Operand& operand, DType promoted, DType computed) {
  if (operand.array() != nullptr) return {*operand.array(), computed};
  const Scalar& number = operand.number();
  require_number_fits(operation, number, promoted);
  if (promoted == DType::float16) return {number.item<Float16>(), computed};
  if (promoted == DType::bfloat16) return {number.item<BFloat16>(), computed};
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
