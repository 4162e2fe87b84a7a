#include "cpu/elements/line_program.hpp"

#include <algorithm>

#include "cpu/elements/kernel_choice.hpp"
#include "cpu/kernels/tiles.hpp"

namespace ndx::cpu {
namespace {

/// The operation, two conversions of each source, and one of the result.
constexpr Index most_steps_per_instruction = 8;

std::span<const abi::Source> sources_of(const abi::Instruction& instruction) {
  return {instruction.sources, static_cast<std::size_t>(row_of(instruction.operation).inputs)};
}

}  // namespace

LineProgram::LineProgram(const abi::Program& program, Arrays inputs)
    : memory_(6 * cache_line +
              program.instruction_count *
                  Index{sizeof(Place) + sizeof(int) + 3 * sizeof(Input) +
                        most_steps_per_instruction * (sizeof(Step) + 2 * sizeof(int))}),
      places_(take<Place>(program.instruction_count)),
      uses_(take<int>(program.instruction_count)),
      steps_(take<Step>(most_steps_per_instruction * program.instruction_count)),
      constants_(take<Input>(3 * Index{program.instruction_count})),
      holds_(take<int>(most_steps_per_instruction * program.instruction_count)),
      free_registers_(take<int>(most_steps_per_instruction * program.instruction_count)),
      input_count_(inputs.size()) {
  for (std::size_t k = 0; k < input_count_; ++k) inputs_[k] = Input(*inputs[k], inputs[k]->dtype());
  const int count = program.instruction_count;
  std::fill_n(uses_, count, 0);
  for (const abi::Instruction& instruction : std::span(program.instructions, count)) {
    for (const abi::Source& source : sources_of(instruction)) {
      if (source.origin == abi::Origin::instruction) ++uses_[source.index];
    }
  }
  ++uses_[count - 1];
  for (int i = 0; i < count; ++i) {
    places_[i] = add_instruction(program, program.instructions[i]);
    if (places_[i].kind == Place::Kind::reg) holds_[places_[i].index] += uses_[i];
    release(places_[i]);
  }
  const Place last = places_[count - 1];
  result_ = last.dtype;
  if (last.kind != Place::Kind::reg || steps_[step_count_ - 1].to.index != last.index)
    add_step({kernels::cast_kernel(result_, result_), {last}, 1, {}}, result_);
  steps_[step_count_ - 1].to.kind = Place::Kind::output;
  spread_constants();
}

LineProgram::Place LineProgram::add_instruction(const abi::Program& program,
                                                const abi::Instruction& instruction) {
  const KernelChoice choice = choose_kernel(instruction);
  weight_ = std::max(weight_, choice.weight);
  Step step{choice.kernel, {}, 0, {}};
  for (const abi::Source& source : sources_of(instruction)) {
    step.from[step.count] = fetch(program, source, choice.reads[step.count]);
    ++step.count;
  }
  return converted(step.kernel != nullptr ? add_step(step, choice.writes) : step.from[0],
                   instruction.result);
}

LineProgram::Place LineProgram::fetch(const abi::Program& program, const abi::Source& source,
                                      DType read) {
  if (source.origin == abi::Origin::constant) {
    constants_[constant_count_] = Input(program.constants[source.index], source.dtype, read);
    make_room_for(read);
    return {Place::Kind::constant, read, constant_count_++};
  }
  const Place place = source.origin == abi::Origin::input
                          ? Place{Place::Kind::input, inputs_[source.index].dtype, source.index}
                          : places_[source.index];
  const bool is_exact = source.dtype == read || can_cast(place.dtype, source.dtype);
  return converted(is_exact ? place : converted(place, source.dtype), read);
}

LineProgram::Place LineProgram::add_step(Step step, DType result) {
  // The result's register is taken first: a kernel may not write over narrower inputs.
  step.to = {Place::Kind::reg, result,
             free_count_ > 0 ? free_registers_[--free_count_] : register_count_++};
  holds_[step.to.index] = 1;
  for (const Place& from : std::span(step.from, step.count)) release(from);
  make_room_for(result);
  steps_[step_count_++] = step;
  return step.to;
}

LineProgram::Place LineProgram::converted(Place from, DType dtype) {
  if (from.dtype == dtype) return from;
  return add_step({kernels::cast_kernel(from.dtype, dtype), {from}, 1, {}}, dtype);
}

void LineProgram::release(Place place) {
  if (place.kind == Place::Kind::reg && --holds_[place.index] == 0)
    free_registers_[free_count_++] = place.index;
}

void LineProgram::make_room_for(DType dtype) {
  block_ = std::min(block_, register_bytes / itemsize(dtype));
}

void LineProgram::spread_constants() {
  const Index bytes = constant_count_ * register_bytes;
  constant_blocks_ = constant_memory_.emplace(bytes).take(bytes);
  for (int i = 0; i < constant_count_; ++i) {
    kernels::tile_copy(itemsize(constants_[i].dtype))(constant_blocks_ + i * register_bytes, {0, 1},
                                                      constants_[i].constant, {0, 0}, 1, block_);
  }
}

void LineProgram::operator()(const void* const* inputs, void* output, Index count) const {
  alignas(cache_line) std::byte room[8192];
  Scratch scratch(register_count_ * register_bytes, room);
  std::byte* registers = scratch.take(register_count_ * register_bytes);
  for (Index done = 0; done < count; done += block_) {
    const auto address = [&](Place place) -> const std::byte* {
      if (place.kind == Place::Kind::constant)
        return constant_blocks_ + place.index * register_bytes;
      if (place.kind == Place::Kind::reg) return registers + place.index * register_bytes;
      const void* line = place.kind == Place::Kind::input ? inputs[place.index] : output;
      return static_cast<const std::byte*>(line) + done * itemsize(place.dtype);
    };
    const Index length = std::min(block_, count - done);
    for (const Step& step : std::span(steps_, step_count_)) {
      const void* from[3];
      for (int k = 0; k < step.count; ++k) from[k] = address(step.from[k]);
      step.kernel(from, const_cast<std::byte*>(address(step.to)), length);
    }
  }
}

}  // namespace ndx::cpu
