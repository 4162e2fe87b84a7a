// One element-wise operation with its operands, as an instruction: NumPy's rules for dtypes, and
// numbers turned into constants.
#pragma once

#include "ndx/abi/primitives/elements.hpp"
#include "ops/operands.hpp"
#include "primitives/operations.hpp"
#include "primitives/task.hpp"

namespace ndx {

/// The dtypes of an operation for its promoted operands.
struct Signature {
  /// A DTypeError if the operation does not take them. `name` stands in errors.
  Signature(std::string_view name, Operation, DType promoted);

  DType operands;
  DType result;
};

/// It refers to the arrays among the operands.
class Application {
public:
  /// Throws a DTypeError, or a ValueError for a number that does not fit.
  Application(std::string_view name, Operation, Operands);

  /// Source k is operand k.
  const abi::Instruction& instruction() const { return instruction_; }
  DType result() const { return instruction_.result; }
  abi::Program program() const { return {constants_, &instruction_, constant_count_, 1}; }
  Arrays inputs() const { return {inputs_, static_cast<std::size_t>(input_count_)}; }

private:
  /// Any but the most common case, which is arrays of one dtype.
  void choose_dtypes(std::string_view name, Operands);

  abi::Instruction instruction_;
  abi::Constant constants_[3];
  const NDArray* inputs_[3];
  int constant_count_ = 0;
  int input_count_ = 0;
};

}  // namespace ndx
