#include "cpu/elements/kernel_choice.hpp"

#include <array>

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

KernelChoice choose_kernel(Operation operation, DType operands) {
  static const auto table = [] {
    std::array<std::array<KernelChoice, dtype_count>, operation_count> choices{};
    for (int row = 0; row < operation_count; ++row) {
      for (int column = 0; column < dtype_count; ++column)
        choices[row][column] =
            work_out_choice(static_cast<Operation>(row), static_cast<DType>(column));
    }
    return choices;
  }();
  return table[static_cast<int>(operation)][static_cast<int>(operands)];
}

}  // namespace ndx::cpu
