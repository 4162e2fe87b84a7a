// What the operands of an element-wise operation have in common: a shape, a dtype and a layout.
#pragma once

#include <span>
#include <string_view>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/scalar.hpp"
#include "ndx/abi/primitives.hpp"
#include "ndx/ndarray.hpp"
#include "ops/copying.hpp"

namespace ndx {

using Operands = std::span<const Operand>;

inline DType dtype_of_operand(const Operand& x) {
  return x.array() != nullptr ? x.array()->dtype() : x.number().dtype();
}

/// The shape to which the operands broadcast, or a ShapeError.
Shape broadcast_operands(std::string_view operation, Operands);

/// NumPy 2's promotion: a number takes the arrays' dtype unless it is of a higher kind.
DType promote_operands(Operands);

/// The smallest float to which the dtype converts safely; floats and complex dtypes stay.
constexpr DType inexact_dtype(DType dtype) {
  if (is_inexact(dtype)) return dtype;
  return itemsize(dtype) == 1   ? DType::float16
         : itemsize(dtype) == 2 ? DType::float32
                                : DType::float64;
}

/// A DTypeError for a complex dtype.
void require_real(std::string_view operation, DType);

/// The only element of an array.
Scalar number_in(const NDArray&);

/// As require_in_range, for every element.
void require_elements_in_range(std::string_view operation, const NDArray&, DType);

/// The number in `dtype`, which it must fit unless that is inexact.
abi::Constant checked_constant(std::string_view operation, const Scalar&, DType);

/// As result_for, for any operands.
NDArray result_for_any(std::string_view operation, Operands, DType);

/// An array for the result, of the operands' broadcast shape and laid out as they are. It takes
/// over the memory of a temporary operand where it can.
[[gnu::always_inline]] inline NDArray result_for(std::string_view operation, Operands operands,
                                                 DType dtype) {
  using detail::Access;
  const NDArray* first = operands.empty() ? nullptr : operands[0].array();
  bool is_twin = first != nullptr && first->size() > 0;
#pragma GCC unroll 3
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const NDArray* array = operands[k].array();
    is_twin = is_twin && (array == nullptr || (!Access::is_temporary(operands[k]) &&
                                               Access::was_made_in_c_order(*array) &&
                                               (k == 0 || array->shape() == first->shape())));
  }
  return is_twin ? allocate_twin(*first, dtype) : result_for_any(operation, operands, dtype);
}

/// Checks that `out` is writable, that the operands broadcast to it, and that a `result` fits its
/// dtype.
void require_broadcast_output(std::string_view operation, Operands, DType result, Destination& out);

/// The operand as an array; a number becomes one of rank 0 and dtype `promoted` on the host.
NDArray as_array(const Operand&, DType promoted);

/// Ends the out form of an operation that was computed into a temporary: checks as
/// require_broadcast_output does, and copies.
void deliver(std::string_view operation, const NDArray& result, Destination& out);

}  // namespace ndx
