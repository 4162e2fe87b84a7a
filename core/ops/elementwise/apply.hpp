// Runs one of the listed element-wise operations.
#pragma once

#include <initializer_list>

#include "cpu/kernels/operations.hpp"
#include "ops/operands.hpp"

namespace ndx {

/// An operation, resolved for the promoted dtype of its operands. `name` stands in errors.
struct Signature {
  /// A DTypeError if the operation does not take the dtype.
  Signature(std::string_view name, kernels::Operation, DType promoted);
  /// A kernel that reads and writes one dtype.
  Signature(kernels::Kernel, DType);

  kernels::Kernel kernel;
  DType operands;  // what the operands become
  DType read;      // what the kernel reads: the same, but float32 for most half types
  DType written;   // what the kernel writes
  DType result;
  int weight;  // as for map_elements
};

/// An operation with its operands, to which it refers.
struct Call : Signature {
  Call(std::string_view name, kernels::Operation, Operands);
  /// A call of `where`.
  Call(const Operand& condition, const Operand& a, const Operand& b);

  NDArray run(std::string_view name, Operands) const;
  void run(std::string_view name, Operands, Destination& out) const;

  Input inputs[3];
  std::size_t count;
};

/// Whether a power is the square of a float, which a product gives exactly and many times faster.
bool is_squaring(const Operand& base, const Operand& exponent);

/// Whether one operand of a comparison is an integer that promotion could round into a tie with the
/// other, a float.
bool may_tie_by_rounding(const Operand& a, const Operand& b);

/// The result as a new array.
NDArray apply(std::string_view name, kernels::Operation, std::initializer_list<Operand>);
/// The out form.
void apply(std::string_view name, kernels::Operation, std::initializer_list<Operand>,
           Destination& out);

}  // namespace ndx
