#include "cpu/elements/kernel_choice.hpp"
#include "cpu/elements/line_program.hpp"
#include "cpu/run.hpp"

namespace ndx::cpu {
namespace {

/// One instruction needs no registers if the planner's conversions give the same values. Returns
/// whether they do.
bool map_with_one_kernel(const abi::Program& program, const Task& task) {
  const abi::Instruction& only = program.instructions[0];
  const KernelChoice choice = choose_kernel(only);
  const NDArray& out = task.output();
  if (choice.kernel == nullptr || (choice.writes != only.result && out.dtype() != only.result))
    return false;
  const auto count = static_cast<std::size_t>(row_of(only.operation).inputs);
  Input inputs[3];
  for (std::size_t k = 0; k < count; ++k) {
    const abi::Source& source = only.sources[k];
    if (source.origin == abi::Origin::constant) {
      inputs[k] = Input(program.constants[source.index], source.dtype, choice.reads[k]);
      continue;
    }
    const NDArray& array = task.input(source.index);
    if (source.dtype != choice.reads[k] && !can_cast(array.dtype(), source.dtype)) return false;
    inputs[k].array = &array;
    inputs[k].dtype = choice.reads[k];
  }
  map_elements(choice.kernel, {inputs, count}, choice.writes, out, choice.weight);
  return true;
}

[[gnu::noinline]] void map_with_registers(const abi::Program& program, const Task& task) {
  const LineProgram lines(program, task.inputs);
  map_elements(lines, lines.inputs(), lines.result(), task.output(), lines.weight());
}

}  // namespace

void run(const abi::Map& map, const Task& task) {
  if (map.program.instruction_count != 1 || !map_with_one_kernel(map.program, task))
    map_with_registers(map.program, task);
}

}  // namespace ndx::cpu
