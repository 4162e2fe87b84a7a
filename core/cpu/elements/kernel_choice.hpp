// Which kernel serves an instruction, and in which dtypes.
#pragma once

#include "cpu/kernels/operations.hpp"
#include "ndx/abi/primitives/elements.hpp"

namespace ndx::cpu {

struct KernelChoice {
  kernels::Kernel kernel;  // null for `convert`
  DType reads[3];          // the sources' dtypes, but float32 for most half types
  DType writes;
  int weight;  // as for map_elements
};

KernelChoice choose_kernel(Operation, DType operands);

inline KernelChoice choose_kernel(const abi::Instruction& instruction) {
  const Operation operation = instruction.operation;
  const DType first = instruction.sources[0].dtype;
  const DType second = instruction.sources[1].dtype;
  if (row_of(operation).rule == abi::Rule::test && first != second)
    return {kernels::mixed_comparison_kernel(operation, first, second),
            {first, second},
            DType::boolean,
            1};
  return choose_kernel(operation, operation == Operation::where ? second : first);
}

}  // namespace ndx::cpu
