#include <bit>
#include <cstring>
#include <optional>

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

bool is_constant(const abi::Program& program, const abi::Source& source, double wanted) {
  if (source.origin != abi::Origin::constant) return false;
  const Input number(program.constants[source.index], source.dtype, DType::float64);
  std::uint64_t bits = 0;
  std::memcpy(&bits, number.constant, sizeof bits);
  return bits == std::bit_cast<std::uint64_t>(wanted);
}

/// The accumulation, if all that the program does is to keep NaN out of it: for one input of
/// float32 or float64, by `where(isnan(x), 0, x)`, `fmin(x, inf)` or `fmax(x, -inf)`.
std::optional<Accumulation> accumulation_of_numbers(const abi::Reduce& reduce, Arrays inputs) {
  const abi::Program& program = reduce.program;
  const DType dtype = inputs[0]->dtype();
  const abi::Instruction& first = program.instructions[0];
  const abi::Instruction& last = program.instructions[program.instruction_count - 1];
  const auto is_x = [dtype](const abi::Source& source) {
    return source.origin == abi::Origin::input && source.dtype == dtype;
  };
  if (inputs.size() != 1 || (dtype != DType::float32 && dtype != DType::float64) ||
      last.result != dtype || !is_x(first.sources[0])) {
    return std::nullopt;
  }
  const auto is = [&](abi::Reduction kind, int instructions, Operation operation, double number) {
    return reduce.kind == kind && program.instruction_count == instructions &&
           last.operation == operation && is_constant(program, last.sources[1], number);
  };
  if (is(abi::Reduction::min, 1, Operation::fmin, infinity)) return Accumulation::min;
  if (is(abi::Reduction::max, 1, Operation::fmax, -infinity)) return Accumulation::max;
  if (is(abi::Reduction::sum, 2, Operation::where, 0) && first.operation == Operation::isnan &&
      last.sources[0].origin == abi::Origin::instruction && is_x(last.sources[2])) {
    return Accumulation::sum;
  }
  return std::nullopt;
}

[[gnu::noinline]] void reduce_program(const abi::Reduce& reduce, const Task& task) {
  // These have kernels of their own, but no second try after an overflow.
  const std::optional<Accumulation> kind = accumulation_of_numbers(reduce, task.inputs);
  if (kind && reduce_elements(kernels::number_reducer(*kind, task.input().dtype()), task.input(),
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
