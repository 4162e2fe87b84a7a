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

[[gnu::noinline]] void reduce_program(const abi::Reduce& reduce, const Task& task) {
  Shape shape;
  for (const NDArray* input : task.inputs)
    shape = broadcast_shapes(task.operation, shape, input->shape());
  const LineProgram program(reduce.program, task.inputs);
  const LineFunction function = program;
  reduce_slices(reduce, {function, program.inputs(), shape, program.result()}, task.output());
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
