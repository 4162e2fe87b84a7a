#include "cpu/elements/kernel_choice.hpp"

namespace ndx::cpu {
namespace {

constexpr int weight_of(Operation operation) {
  switch (operation) {
#define NDX_X(id, name, ...) case Operation::name:
    NDX_MATH_OPERATIONS(NDX_X, NDX_X)
#undef NDX_X
    case Operation::round_to_multiple:
    case Operation::round_to_places: return 4;
    default: return 1;
  }
}

KernelChoice work_out_choice(Operation operation, DType operands) {
  const bool is_own =
      operation == Operation::convert || kernels::find_kernel(operation, operands) != nullptr;
  const DType read = is_own ? operands : working_dtype(operands);
  return {kernels::find_kernel(operation, read),
          {operation == Operation::where ? DType::boolean : read, read, read},
          result_dtype(row_of(operation).rule, read),
          weight_of(operation)};
}

}  // namespace

KernelChoices work_out_kernel_choices() {
  KernelChoices choices{};
  for (int row = 0; row < operation_count; ++row) {
    for (int column = 0; column < dtype_count; ++column)
      choices[row][column] =
          work_out_choice(static_cast<Operation>(row), static_cast<DType>(column));
  }
  return choices;
}

KernelChoice choose_mixed_kernel(const abi::Instruction& instruction) {
  const DType first = instruction.sources[0].dtype;
  const DType second = instruction.sources[1].dtype;
  if (instruction.operation == Operation::where) return choose_kernel(Operation::where, second);
  return {kernels::mixed_comparison_kernel(instruction.operation, first, second),
          {first, second},
          DType::boolean,
          1};
}

}  // namespace ndx::cpu
