// Which kernel serves an instruction, and in which dtypes.
#pragma once

#include <array>

#include "cpu/kernels/operations.hpp"
#include "ndx/abi/primitives/elements.hpp"

namespace ndx::cpu {

struct KernelChoice {
  kernels::Kernel kernel;  // null for `convert`
  DType reads[3];          // the sources' dtypes, but float32 for most half types
  DType writes;
  int weight;  // as for map_elements
};

using KernelChoices = std::array<std::array<KernelChoice, dtype_count>, operation_count>;
KernelChoices work_out_kernel_choices();

inline const KernelChoice& choose_kernel(Operation operation, DType operands) {
  static const KernelChoices table = work_out_kernel_choices();
  return table[static_cast<int>(operation)][static_cast<int>(operands)];
}

/// For `where`, and for comparisons of two dtypes.
KernelChoice choose_mixed_kernel(const abi::Instruction&);

inline KernelChoice choose_kernel(const abi::Instruction& instruction) {
  const DType first = instruction.sources[0].dtype;
  const bool is_mixed =
      row_of(instruction.operation).inputs > 1 && first != instruction.sources[1].dtype;
  return is_mixed ? choose_mixed_kernel(instruction) : choose_kernel(instruction.operation, first);
}

}  // namespace ndx::cpu
