#include <memory>

#include "cpu/elements/kernel_choice.hpp"
#include "cpu/elements/line_program.hpp"
#include "cpu/run.hpp"

namespace ndx::cpu {
namespace {

[[gnu::noinline]] void map_with_registers(const abi::Program& program, const Task& task) {
  const LineProgram lines(program, task.inputs);
  map_elements(lines, lines.inputs(), lines.result(), task.output(), lines.weight());
}

/// One instruction needs no registers if the planner's conversions give the same values.
template <std::size_t count>
[[gnu::noinline]] void map_one_instruction(const abi::Program& program, const Task& task) {
  const abi::Instruction& only = program.instructions[0];
  const DType first = only.sources[0].dtype;
  KernelChoice mixed;
  const KernelChoice& choice = count > 1 && first != only.sources[1].dtype
                                   ? mixed = choose_mixed_kernel(only)
                                   : choose_kernel(only.operation, first);
  const NDArray& out = task.output();
  if (choice.kernel == nullptr || (choice.writes != only.result && out.dtype() != only.result))
    return map_with_registers(program, task);
  Input inputs[count];
  for (std::size_t k = 0; k < count; ++k) {
    const abi::Source& source = only.sources[k];
    if (source.origin == abi::Origin::constant) {
      std::construct_at(&inputs[k], program.constants[source.index], source.dtype, choice.reads[k]);
      continue;
    }
    inputs[k].array = task.inputs[source.index];
    inputs[k].dtype = choice.reads[k];
    if (source.dtype != choice.reads[k] && !can_cast(inputs[k].array->dtype(), source.dtype))
      return map_with_registers(program, task);
  }
  map_elements(choice.kernel, inputs, choice.writes, out, choice.weight);
}

}  // namespace

void run(const abi::Map& map, const Task& task) {
  const abi::Program& program = map.program;
  if (program.instruction_count != 1) return map_with_registers(program, task);
  switch (row_of(program.instructions[0].operation).inputs) {
    case 1: return map_one_instruction<1>(program, task);
    case 2: return map_one_instruction<2>(program, task);
    default: return map_one_instruction<3>(program, task);
  }
}

}  // namespace ndx::cpu
