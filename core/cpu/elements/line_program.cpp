#include "cpu/elements/line_program.hpp"

#include <algorithm>

#include "cpu/elements/kernel_choice.hpp"
#include "cpu/kernels/tiles.hpp"

namespace ndx::cpu {
namespace {

/// The operation, two conversions of each source, and one of the result.
constexpr Index most_steps_per_instruction = 8;

}  // namespace

LineProgram::LineProgram(const abi::Program& program, Arrays inputs)
    : memory_(8 * cache_line +
              program.instruction_count *
                  Index{sizeof(Place) + sizeof(Role) + sizeof(kernels::Link) + 3 * sizeof(Input) +
                        most_steps_per_instruction *
                            (sizeof(Step) + 2 * sizeof(Place) + 2 * sizeof(int))}),
      places_(take<Place>(program.instruction_count)),
      steps_(take<Step>(most_steps_per_instruction * program.instruction_count)),
      next_source_(take<Place>(2 * most_steps_per_instruction * program.instruction_count)),
      next_link_(take<kernels::Link>(program.instruction_count)),
      constants_(take<Input>(3 * Index{program.instruction_count})),
      holds_(take<int>(most_steps_per_instruction * program.instruction_count)),
      free_registers_(take<int>(most_steps_per_instruction * program.instruction_count)),
      input_count_(inputs.size()) {
  for (std::size_t k = 0; k < input_count_; ++k) inputs_[k] = Input(*inputs[k], inputs[k]->dtype());
  const int count = program.instruction_count;
  const std::span roles(take<Role>(count), count);
  assign_roles(program, roles);
  for (int i = 0; i < count; ++i) {
    if (roles[i].is_absorbed) continue;
    const abi::Instruction& instruction = program.instructions[i];
    places_[i] = roles[i].links > 1
                     ? add_chain(program, Chain(program, roles, i), instruction.result)
                     : add_instruction(program, instruction);
    if (places_[i].kind == Place::Kind::reg) holds_[places_[i].index] += roles[i].uses;
    release(places_[i]);
  }
  const Place last = places_[count - 1];
  result_ = last.dtype;
  if (last.kind != Place::Kind::reg || steps_[step_count_ - 1].to.index != last.index)
    add_step({kernels::cast_kernel(result_, result_)}, {&last, 1}, result_);
  steps_[step_count_ - 1].to.kind = Place::Kind::output;
  spread_constants();
}

LineProgram::Place LineProgram::add_instruction(const abi::Program& program,
                                                const abi::Instruction& instruction) {
  const KernelChoice choice = choose_kernel(instruction);
  weight_ = std::max(weight_, choice.weight);
  Place from[3];
  const std::size_t count = sources_of(instruction).size();
  for (std::size_t k = 0; k < count; ++k)
    from[k] = fetch(program, instruction.sources[k], choice.reads[k]);
  return converted(
      choice.kernel != nullptr ? add_step({choice.kernel}, {from, count}, choice.writes) : from[0],
      instruction.result);
}

LineProgram::Place LineProgram::add_chain(const abi::Program& program, const Chain& chain,
                                          DType dtype) {
  Place from[most_chain_operands];
  for (int k = 0; k < chain.operand_count; ++k) from[k] = fetch(program, chain.operands[k], dtype);
  const kernels::Link* links = next_link_;
  next_link_ = std::copy_n(chain.links, chain.link_count, next_link_);
  if (std::ranges::count(links, next_link_, kernels::Link::root) > 0)
    weight_ = std::max(weight_, choose_kernel(Operation::sqrt, dtype).weight);
  return add_step({nullptr, kernels::chain_kernel(dtype), {links, next_link_}},
                  std::span(from, chain.operand_count), dtype);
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

LineProgram::Place LineProgram::add_step(Step step, std::span<const Place> from, DType result) {
  step.from = {next_source_, from.size()};
  next_source_ = std::ranges::copy(from, next_source_).out;
  // The result's register is taken first: a kernel may not write over narrower inputs.
  step.to = {Place::Kind::reg, result,
             free_count_ > 0 ? free_registers_[--free_count_] : register_count_++};
  holds_[step.to.index] = 1;
  for (const Place& source : from) release(source);
  make_room_for(result);
  steps_[step_count_++] = step;
  return step.to;
}

LineProgram::Place LineProgram::converted(Place from, DType dtype) {
  if (from.dtype == dtype) return from;
  return add_step({kernels::cast_kernel(from.dtype, dtype)}, {&from, 1}, dtype);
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
      const void* from[most_chain_operands];
      for (std::size_t k = 0; k < step.from.size(); ++k) from[k] = address(step.from[k]);
      auto* to = const_cast<std::byte*>(address(step.to));
      step.kernel != nullptr ? step.kernel(from, to, length)
                             : step.chain(step.links, from, to, length);
    }
  }
}

}  // namespace ndx::cpu
