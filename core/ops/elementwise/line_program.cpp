#include "ops/elementwise/line_program.hpp"

#include <algorithm>
#include <array>
#include <new>

#include "base/elements.hpp"
#include "base/message.hpp"
#include "cpu/kernels/tiles.hpp"
#include "ndx/wrap.hpp"

namespace ndx {
namespace {

using kernels::Operation;
using NodeKind = detail::TraceNode::Kind;

/// An operation, a conversion of each operand, and the rounding of a half result.
constexpr std::size_t most_steps_per_value = 5;

/// An array of no elements, by which an operation is resolved for a dtype.
const NDArray& empty_of(DType dtype) {
  static const auto* const arrays = [] {
    auto* made = new std::array<NDArray, dtype_count>;
    for (int i = 0; i < dtype_count; ++i)
      (*made)[i] = wrap(static_cast<void*>(nullptr), static_cast<DType>(i), {0}, {1});
    return made;
  }();
  return (*arrays)[static_cast<int>(dtype)];
}

/// Whether the public function does more for these operands than run its kernel.
bool needs_public_function(Operation operation, Operands operands) {
  const DType promoted = promote_operands(operands);
  if (operation == Operation::rint)
    return is_integer(operands[0].array()->dtype()) || operands[1].number().item<int>() != 0;
  if (operation == Operation::power) return is_signed_integer(promoted);
  if (operation < Operation::clip || operation > Operation::less_equal) return false;
  if (operation != Operation::clip && may_tie_by_rounding(operands[0], operands[1])) return true;
  bool has_inexact = false;
  for (const Operand& operand : operands) {
    if (operand.array() == nullptr && is_integer(promoted) &&
        !number_fits(operand.number(), promoted))
      return true;
    has_inexact = has_inexact || is_inexact(operand.array() != nullptr ? operand.array()->dtype()
                                                                       : operand.number().dtype());
  }
  return is_inexact(promoted) && !has_inexact;
}

}  // namespace

LineProgram::LineProgram(const Trace& trace, Operands arguments)
    : trace_(trace),
      arguments_(arguments),
      memory_(static_cast<Index>(6 * cache_line + max_inputs * sizeof(Operand) +
                                 (trace.values.size() + 1) *
                                     (sizeof(Place) + sizeof(Scalar) + 3 * sizeof(Input) +
                                      most_steps_per_value * (sizeof(Step) + sizeof(int))))),
      places_(take<Place>(trace.values.size())),
      numbers_(take<Scalar>(trace.values.size())),
      steps_(take<Step>(most_steps_per_value * (trace.values.size() + 1))),
      constants_(take<Input>(3 * (trace.values.size() + 1))),
      free_registers_(take<int>(most_steps_per_value * (trace.values.size() + 1))),
      operands_(take<Operand>(max_inputs)) {
  const auto count = static_cast<int>(trace.values.size());
  for (int value = 0; value < count; ++value) {
    places_[value] = place_value(value);
    const Trace::Value& done = trace.values[value];
    const int* end = done.operands + done.node->operands.size();
    for (const int* operand = done.operands; operand != end; ++operand) {
      if (trace.values[*operand].last_use == value &&
          std::find(done.operands, operand, *operand) == operand)
        release(places_[*operand]);
    }
  }
  Place last = places_[count - 1];
  result_ = last.dtype;
  if (last.kind == Place::Kind::number) last = add_constant({numbers_[last.index], result_});
  if (step_count_ == 0)
    add_step({kernels::cast_kernel(result_, result_), nullptr, {last}, 1, {}}, result_);
  steps_[step_count_ - 1].to.kind = Place::Kind::output;
  spread_constants();
}

void LineProgram::spread_constants() {
  const Index bytes = constant_count_ * register_bytes;
  constant_blocks_ = constant_memory_.emplace(bytes).take(bytes);
  for (int i = 0; i < constant_count_; ++i) {
    kernels::tile_copy(itemsize(constants_[i].dtype))(constant_blocks_ + i * register_bytes, {0, 1},
                                                      constants_[i].constant, {0, 0}, 1, block_);
  }
}

LineProgram::Place LineProgram::place_value(int value) {
  const detail::TraceNode& node = *trace_.values[value].node;
  switch (node.kind) {
    case NodeKind::argument:
      if (node.argument >= arguments_.size()) {
        fail<ValueError>("fuse", "the function uses argument ", node.argument,
                         " of another; keep traced values inside their function");
      }
      return place_operand(value, arguments_[node.argument]);
    case NodeKind::array: return place_operand(value, node.array);
    case NodeKind::number: return place_operand(value, node.number);
    case NodeKind::operation: return place_operation(value);
    case NodeKind::cast: break;
  }
  Place from = places_[trace_.values[value].operands[0]];
  if (from.kind == Place::Kind::number) from = add_constant({numbers_[from.index], from.dtype});
  return add_step({kernels::cast_kernel(from.dtype, node.dtype), nullptr, {from}, 1, {}},
                  node.dtype);
}

LineProgram::Place LineProgram::place_operand(int value, const Operand& operand) {
  const NDArray* array = operand.array();
  if (array == nullptr) {
    new (&numbers_[value]) Scalar(operand.number());
    return {Place::Kind::number, operand.number().dtype(), value};
  }
  std::size_t k = 0;
  while (k < input_count_ && inputs_[k].array != array) ++k;
  if (k == max_inputs)
    fail<ValueError>("fuse", "the function reads more than ", max_inputs, " arrays; split it");
  if (k == input_count_) {
    inputs_[k] = Input(*array, array->dtype());
    new (&operands_[input_count_++]) Operand(operand);
  }
  return {Place::Kind::input, array->dtype(), static_cast<int>(k)};
}

LineProgram::Place LineProgram::place_operation(int value) {
  const Trace::Value& traced = trace_.values[value];
  const TracedOperation& operation = *traced.node->operation;
  const std::size_t count = traced.node->operands.size();
  Step step{nullptr, operation.eager, {}, count, {}};
  Operand operands[3] = {false, false, false};
  bool has_array = false;
  for (std::size_t k = 0; k < count; ++k) {
    step.from[k] = places_[traced.operands[k]];
    operands[k] = stand_in(step.from[k]);
    has_array = has_array || operands[k].array() != nullptr;
  }
  Operands given(operands, count);
  if (!has_array) return place_operand(value, number_in(operation.eager(given)));
  if (operation.name == "where")
    return add_call(Call(operands[0], operands[1], operands[2]), step.from);
  if (!operation.kernel || needs_public_function(*operation.kernel, given)) {
    may_throw_ =
        may_throw_ || operation.kernel == Operation::power || operation.kernel == Operation::rint;
    return add_step(step, operation.eager(given).dtype());
  }

  Operation kernel = *operation.kernel;
  if (kernel == Operation::power && is_squaring(operands[0], operands[1]))
    kernel = Operation::square;
  if (kernel == Operation::square || kernel == Operation::rint) given = given.first(1);
  if (operation.swaps_operands) {
    std::swap(operands[0], operands[1]);
    std::swap(step.from[0], step.from[1]);
  }
  return add_call(Call(operation.name, kernel, given), step.from);
}

LineProgram::Place LineProgram::add_call(const Call& call, const Place* operands) {
  Step step{call.kernel, nullptr, {}, call.count, {}};
  for (std::size_t k = 0; k < call.count; ++k) {
    const Input& input = call.inputs[k];
    step.from[k] =
        input.array == nullptr ? add_constant(input) : converted(operands[k], input.dtype);
  }
  const Place written = add_step(step, call.written);
  for (std::size_t k = 0; k < call.count; ++k) {
    if (call.inputs[k].array != nullptr && operands[k].dtype != step.from[k].dtype)
      release(step.from[k]);
  }
  weight_ = std::max(weight_, call.weight);
  const Place rounded = converted(written, call.result);
  if (call.written != call.result) release(written);
  return rounded;
}

LineProgram::Place LineProgram::add_constant(const Input& value) {
  constants_[constant_count_] = value;
  make_room_for(value.dtype);
  return {Place::Kind::constant, value.dtype, constant_count_++};
}

LineProgram::Place LineProgram::add_step(Step step, DType result) {
  step.to = {Place::Kind::reg, result,
             free_count_ > 0 ? free_registers_[--free_count_] : register_count_++};
  make_room_for(result);
  steps_[step_count_++] = step;
  return step.to;
}

LineProgram::Place LineProgram::converted(Place from, DType dtype) {
  if (from.dtype == dtype) return from;
  return add_step({kernels::cast_kernel(from.dtype, dtype), nullptr, {from}, 1, {}}, dtype);
}

void LineProgram::make_room_for(DType dtype) {
  block_ = std::min(block_, register_bytes / itemsize(dtype));
}

void LineProgram::release(Place place) {
  if (place.kind == Place::Kind::reg) free_registers_[free_count_++] = place.index;
}

Operand LineProgram::stand_in(Place place) const {
  return place.kind == Place::Kind::number ? Operand(numbers_[place.index])
                                           : Operand(empty_of(place.dtype));
}

void LineProgram::run_eagerly(const Step& step, const void* const* from, void* to,
                              Index count) const {
  NDArray blocks[3];
  Operand operands[3] = {false, false, false};
  for (std::size_t k = 0; k < step.count; ++k) {
    const bool is_number = step.from[k].kind == Place::Kind::number;
    if (!is_number) blocks[k] = wrap(from[k], step.from[k].dtype, {count}, {1});
    operands[k] = is_number ? stand_in(step.from[k]) : Operand(blocks[k]);
  }
  copy_elements(step.eager({operands, step.count}), wrap(to, step.to.dtype, {count}, {1}));
}

void LineProgram::operator()(const void* const* inputs, void* output, Index count) const {
  alignas(cache_line) std::byte room[8192];
  Scratch scratch(register_count_ * register_bytes, room);
  std::byte* registers = scratch.take(register_count_ * register_bytes);
  for (Index done = 0; done < count; done += block_) {
    const auto address = [&](Place place) -> const std::byte* {
      if (place.kind == Place::Kind::number) return nullptr;
      if (place.kind == Place::Kind::constant)
        return constant_blocks_ + place.index * register_bytes;
      if (place.kind == Place::Kind::reg) return registers + place.index * register_bytes;
      const void* line = place.kind == Place::Kind::input ? inputs[place.index] : output;
      return static_cast<const std::byte*>(line) + done * itemsize(place.dtype);
    };
    const Index length = std::min(block_, count - done);
    for (const Step& step : std::span(steps_, step_count_)) {
      const void* from[3];
      for (std::size_t k = 0; k < step.count; ++k) from[k] = address(step.from[k]);
      void* to = const_cast<std::byte*>(address(step.to));
      step.kernel != nullptr ? step.kernel(from, to, length) : run_eagerly(step, from, to, length);
    }
  }
}

}  // namespace ndx
