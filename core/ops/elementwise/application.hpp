// One element-wise operation with its operands, as an instruction: NumPy's rules for dtypes, and
// numbers turned into constants.
#pragma once

#include "ndx/abi/primitives/elements.hpp"
#include "ops/elementwise/signature.hpp"
#include "ops/operands.hpp"
#include "primitives/operations.hpp"
#include "primitives/task.hpp"

namespace ndx {

/// It refers to the arrays among the operands.
class Application {
public:
  /// Throws a DTypeError, or a ValueError for a number that does not fit.
  [[gnu::always_inline]] Application(std::string_view name, Operation operation, Operands operands)
      : input_count_(static_cast<int>(operands.size())) {
    instruction_.operation = operation;
    bool are_alike = operation != Operation::where;
    for (std::size_t k = 0; k < operands.size(); ++k) {
      inputs_[k] = operands[k].array();
      are_alike = are_alike && inputs_[k] != nullptr && inputs_[k]->dtype() == inputs_[0]->dtype();
    }
    if (!are_alike) {
      choose_dtypes(name, operands);
      return;
    }
    const Signature signature = signature_of(name, operation, inputs_[0]->dtype());
    instruction_.result = signature.result;
    for (std::int32_t k = 0; k < std::ssize(operands); ++k)
      instruction_.sources[k] = {abi::Origin::input, k, signature.operands};
  }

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
  int input_count_;
};

}  // namespace ndx
