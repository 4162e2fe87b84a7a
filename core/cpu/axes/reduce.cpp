#include <algorithm>

#include "cpu/axes/slices.hpp"
#include "cpu/elements/line_program.hpp"
#include "cpu/indexing/flags.hpp"
#include "cpu/run.hpp"

namespace ndx::cpu {
namespace {

void reduce_slices(const abi::Reduce& reduce, const Elements& elements, const NDArray& out) {
  using abi::Reduction;
  const Slices slices{elements, AxisSet(reduce.axes)};
  switch (reduce.kind) {
    case Reduction::sum: return slices.accumulate(Accumulation::sum, out);
    case Reduction::mean:
      return slices.accumulate(Accumulation::sum, out, static_cast<double>(slices.count()));
    case Reduction::product: return slices.accumulate(Accumulation::product, out);
    case Reduction::min: return slices.accumulate(Accumulation::min, out);
    case Reduction::max: return slices.accumulate(Accumulation::max, out);
    case Reduction::argmin: return slices.accumulate(Accumulation::argmin, out);
    case Reduction::argmax: return slices.accumulate(Accumulation::argmax, out);
    case Reduction::variance:
    case Reduction::deviation:
    case Reduction::norm: return reduce_squares(reduce, slices, out);
    case Reduction::logsumexp: return reduce_exponentials(slices, out);
  }
}

/// Whether the program is `where(isnan(x), 0, x)`, for one input of float32 or float64.
bool zeroes_nan(const abi::Program& program, Arrays inputs) {
  if (program.instruction_count != 2 || inputs.size() != 1) return false;
  const DType dtype = inputs[0]->dtype();
  const auto is_x = [dtype](const abi::Source& source) {
    return source.origin == abi::Origin::input && source.dtype == dtype;
  };
  const auto is_zero = [&](const abi::Source& source) {
    if (source.origin != abi::Origin::constant) return false;
    const abi::Constant& number = program.constants[source.index];
    return std::all_of(number.value, number.value + itemsize(number.dtype),
                       [](unsigned char byte) { return byte == 0; });
  };
  const abi::Instruction& test = program.instructions[0];
  const abi::Instruction& choice = program.instructions[1];
  return (dtype == DType::float32 || dtype == DType::float64) &&
         test.operation == Operation::isnan && is_x(test.sources[0]) &&
         choice.operation == Operation::where && choice.result == dtype &&
         choice.sources[0].origin == abi::Origin::instruction && is_zero(choice.sources[1]) &&
         is_x(choice.sources[2]);
}

[[gnu::noinline]] void reduce_program(const abi::Reduce& reduce, const Task& task) {
  // That sum has a kernel of its own, but no second try after an overflow.
  if (reduce.kind == abi::Reduction::sum && zeroes_nan(reduce.program, task.inputs) &&
      reduce_elements(kernels::number_sum_reducer(task.input().dtype()), task.input(),
                      AxisSet(reduce.axes), task.output(), 1)) {
    return;
  }
  Shape shape;
  for (const NDArray* input : task.inputs)
    shape = broadcast_shapes(task.operation, shape, input->shape());
  const LineProgram program(reduce.program, task.inputs);
  const LineFunction function = program;
  reduce_slices(reduce, {function, program.inputs(), shape, program.result(), program.weight()},
                task.output());
}

}  // namespace

void run(const abi::Reduce& reduce, const Task& task) {
  if (reduce.program.instruction_count > 0) return reduce_program(reduce, task);
  const NDArray& input = task.input();
  const NDArray& out = task.output();
  if (input.dtype() == DType::boolean && reduce.kind == abi::Reduction::sum &&
      out.dtype() == DType::int64 && out.size() == 1 && input.is_contiguous()) {
    *elements_of<Index>(out) = count_true(input);
    return;
  }
  reduce_slices(reduce, input, out);
}

}  // namespace ndx::cpu
