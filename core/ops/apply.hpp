// Runs one of the listed element-wise operations.
#pragma once

#include <initializer_list>

#include "kernels/operations.hpp"
#include "ops/operands.hpp"

namespace ndx {

/// An operation, resolved for the promoted dtype of its operands.
struct Signature {
  /// A DTypeError if the operation does not take the dtype.
  Signature(std::string_view name, kernels::Operation, DType promoted);

  kernels::Kernel kernel;
  DType operands;  // what the operands become
  DType read;      // what the kernel reads: the same, but float32 for most half types
  DType written;   // what the kernel writes
  DType result;
  int weight;  // as for map_elements
};

/// The result as a new array. `name` stands in errors.
NDArray apply(std::string_view name, kernels::Operation, std::initializer_list<Operand>);
/// The out form.
void apply(std::string_view name, kernels::Operation, std::initializer_list<Operand>,
           const NDArray& out);

}  // namespace ndx
