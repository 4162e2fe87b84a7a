#include "gradients/rules/program.hpp"

#include <cstring>

#include "dispatch/run.hpp"
#include "gradients/rules/derivatives.hpp"
#include "gradients/rules/helpers.hpp"
#include "ops/repeats.hpp"

namespace ndx::gradients {
namespace {

Scalar number_of(const abi::Constant& constant) {
  return visit_dtype(constant.dtype, [&]<class T>(T value) {
    std::memcpy(static_cast<void*>(&value), constant.value, sizeof value);
    return Scalar(value);
  });
}

}  // namespace

KeptProgram::KeptProgram(const abi::Program& program, Inputs followed, bool has_output,
                         bool needs_value)
    : constants_(program.constants, program.constants + program.constant_count) {
  instructions_.reserve(program.instruction_count);
  for (const abi::Instruction& given : std::span(program.instructions, program.instruction_count)) {
    Instruction instruction{given};
    const DType operands = sources_of(given).back().dtype;
    const bool gives_floats = is_inexact(given.result) &&
                              is_inexact(result_dtype(row_of(given.operation).rule, operands));
    for (int k = 0; gives_floats && k < std::ssize(sources_of(given)); ++k) {
      const abi::Source& source = given.sources[k];
      const bool is_followed = source.origin == abi::Origin::input
                                   ? (followed & input_bit(source.index)) != 0
                                   : source.origin == abi::Origin::instruction &&
                                         instructions_[source.index].is_followed;
      if (is_followed && is_inexact(source.dtype) && derivative_of(given.operation).reads[k] != "0")
        instruction.pulls |= static_cast<std::uint8_t>(1 << k);
    }
    instruction.is_followed = instruction.pulls != 0;
    instructions_.push_back(instruction);
  }
  instructions_.back().is_read = needs_value;
  for (auto instruction = instructions_.rbegin(); instruction != instructions_.rend();
       ++instruction) {
    for (int k = 0; k < std::ssize(sources_of(*instruction)); ++k) {
      if ((instruction->pulls >> k & 1) == 0) continue;
      for (const char letter : derivative_of(instruction->operation).reads[k]) {
        if (letter == 'y') {
          instruction->is_read = true;
        } else {
          mark_read(instruction->sources[letter - 'a']);
        }
      }
    }
    if (!instruction->is_read) continue;
    if (has_output && instruction == instructions_.rbegin()) {
      reads_output_ = true;
      continue;
    }
    for (const abi::Source& source : sources_of(*instruction)) mark_read(source);
  }
}

void KeptProgram::mark_read(const abi::Source& source) {
  if (source.origin == abi::Origin::input) inputs_read_ |= input_bit(source.index);
  if (source.origin == abi::Origin::instruction) instructions_[source.index].is_read = true;
}

KeptProgram::Pass::Pass(const KeptProgram& program, const Step& step)
    : program_(program), step_(step), values_(program.instructions_.size()) {
  if (program.reads_output_) values_.back() = step.output();
}

NDArray KeptProgram::Pass::source_of(const abi::Source& source) {
  if (source.origin == abi::Origin::constant)
    return host_scalar(number_of(program_.constants_[source.index]), source.dtype);
  return distinct_as(
      source.origin == abi::Origin::input ? step_.input(source.index) : value_of(source.index),
      source.dtype);
}

NDArray KeptProgram::Pass::value_of(std::size_t number) {
  if (const std::optional<NDArray>& known = values_[number]) return *known;
  abi::Instruction alone = program_.instructions_[number];
  PooledVector<NDArray> inputs;
  Shape shape;
  for (abi::Source& source : sources_of(alone)) {
    if (source.origin == abi::Origin::constant) continue;
    inputs.push_back(source_of(source));
    source = {abi::Origin::input, static_cast<std::int32_t>(inputs.size()) - 1, source.dtype};
    shape = broadcast_shapes(step_.operation, shape, inputs.back().shape());
  }
  const NDArray& value = values_[number].emplace(allocate(step_.operation, shape, alone.result));
  const abi::Program program{program_.constants_.data(), &alone,
                             static_cast<std::int32_t>(program_.constants_.size()), 1};
  run({step_.operation, abi::Map{program}, pointers_to(inputs), {&value}});
  return value;
}

void KeptProgram::Pass::pull(const NDArray& gradient) {
  // Each has the shape of the whole loop, and only those by the inputs are summed.
  PooledVector<std::optional<NDArray>> gradients(values_.size());
  gradients.back() = gradient;
  for (std::size_t number = values_.size(); number-- > 0;) {
    const Instruction& instruction = program_.instructions_[number];
    std::optional<NDArray> found = std::exchange(gradients[number], std::nullopt);
    if (!found || !instruction.is_followed) continue;
    const DType dtype = working_dtype(sources_of(instruction).back().dtype);
    const NDArray g =
        converted_back(converted_back(std::move(*found), working_dtype(instruction.result)),
                       result_dtype(row_of(instruction.operation).rule, dtype));
    const auto array = [&](int k) {
      const NDArray value = k == 3 ? value_of(number) : source_of(instruction.sources[k]);
      return distinct_as(value, working_dtype(value.dtype()));
    };
    const auto constant = [&](int k) -> std::optional<Scalar> {
      const abi::Source& source = instruction.sources[k];
      if (source.origin != abi::Origin::constant) return std::nullopt;
      return number_of(program_.constants_[source.index]);
    };
    for (int k = 0; k < std::ssize(sources_of(instruction)); ++k) {
      if ((instruction.pulls >> k & 1) == 0) continue;
      NDArray part = derivative_of(instruction.operation).gradient({g, k, dtype, array, constant});
      const abi::Source& source = instruction.sources[k];
      if (source.origin == abi::Origin::input) {
        step_.add(source.index, std::move(part));
      } else {
        std::optional<NDArray>& total = gradients[source.index];
        total = total ? std::move(*total) + std::move(part) : std::move(part);
      }
    }
  }
}

}  // namespace ndx::gradients
