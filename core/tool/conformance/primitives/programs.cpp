#include "tool/conformance/primitives/programs.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "tool/conformance/primitives/draws.hpp"

namespace ndx::conformance {
namespace {

constexpr Int most_inputs = 16;

bool is_among(Operation operation, std::initializer_list<Operation> list) {
  return std::ranges::count(list, operation) > 0;
}

/// Whether it takes any values, and gives the later instructions the same on every backend.
bool suits_a_chain(Operation operation, DType dtype) {
  using enum Operation;
  // The sign of a NaN that arithmetic made depends on the processor.
  return row_of(operation).takes(dtype) && is_exact(operation, dtype) &&
         !is_among(operation, {power, round_to_multiple, copysign, signbit}) &&
         !(is_inexact(dtype) && picks_between_zeros(operation));
}

Operation draw_operation(Case& c, DType dtype) {
  // A product and then a sum show a fused multiply-add, or a half type that was not rounded.
  const bool is_plain = c.one_in(2);
  while (true) {
    const auto operation = is_plain ? (c.one_in(2) ? Operation::multiply : Operation::add)
                                    : static_cast<Operation>(c.integer(0, operation_count - 1));
    // Truths would leave the rest of a chain of numbers little to show.
    const bool is_test = result_dtype(row_of(operation).rule, DType::int8) == DType::boolean;
    if (suits_a_chain(operation, dtype) && (!is_test || c.one_in(3))) return operation;
  }
}

abi::Source draw_source(Case& c, Expression& e, const Sizes& shape, DType dtype) {
  const auto reuse = [&](abi::Origin origin, Int count) {
    return abi::Source{origin, static_cast<std::int32_t>(c.integer(0, count - 1)), dtype};
  };
  const Int inputs = std::ssize(e.inputs);
  if (!e.instructions.empty() && c.one_in(6)) {
    return reuse(abi::Origin::instruction, std::ssize(e.instructions));
  }
  if (inputs == most_inputs || (inputs > 0 && c.one_in(6)))
    return reuse(abi::Origin::input, inputs);
  const bool is_constant = inputs > 0 && c.one_in(4);
  Sizes own = is_constant ? Sizes{} : inputs > 0 && c.one_in(3) ? draw_part_of(c, shape) : shape;
  const DType stored = c.one_in(4) ? draw_dtype(c) : dtype;
  return e.add(draw_sample(c, text('x', inputs), stored, std::move(own), Fill::ordinary), dtype,
               is_constant);
}

/// Such as "add:int8(x0,c0)>int8"; an earlier instruction is r0, r1 and so on.
std::string in_words(const abi::Instruction& instruction) {
  const OperationRow& row = row_of(instruction.operation);
  std::string words = text(row.name, ':', instruction.sources[row.inputs - 1].dtype);
  for (int k = 0; k < row.inputs; ++k) {
    const abi::Source& source = instruction.sources[k];
    words += text(k == 0 ? '(' : ',', "xcr"[static_cast<int>(source.origin)], source.index);
  }
  return text(words, ")>", instruction.result);
}

}  // namespace

bool is_mathematical(Operation operation) {
#define NDX_X(id, name, ...) Operation::name,
  return is_among(operation, {NDX_MATH_OPERATIONS(NDX_X, NDX_X)});
#undef NDX_X
}

bool is_exact(Operation operation, DType dtype) {
  using enum Operation;
  if (!is_inexact(dtype)) return true;
  if (is_mathematical(operation)) return operation == sqrt && !is_complex(dtype);
  return is_complex(dtype) ? !is_among(operation, {multiply, divide, square, reciprocal, abs, sign})
                           : operation != round_to_places;
}

bool picks_between_zeros(Operation operation) {
  using enum Operation;
  return is_among(operation, {maximum, minimum, fmax, fmin, relu, clip});
}

abi::Source Expression::add(Sample sample, DType dtype, bool is_constant) {
  if (is_constant) {
    constants.push_back(sample.constant(0));
    return {abi::Origin::constant, static_cast<std::int32_t>(constants.size() - 1), dtype};
  }
  inputs.push_back(std::move(sample));
  return {abi::Origin::input, static_cast<std::int32_t>(inputs.size() - 1), dtype};
}

abi::Program Expression::program() const {
  return {constants.data(), instructions.data(), static_cast<std::int32_t>(constants.size()),
          static_cast<std::int32_t>(instructions.size())};
}

Expression draw_expression(Case& c, const Sizes& shape) {
  Expression e;
  const Int length = c.size_kind() <= Kind::small && c.one_in(5) ? 48 : c.integer(2, 5);
  for (std::int32_t step = 0; step < length; ++step) {
    const DType dtype = c.one_in(5) ? draw_dtype(c) : c.dtype;
    const Operation operation = draw_operation(c, dtype);
    const OperationRow& row = row_of(operation);
    abi::Instruction instruction{operation, result_dtype(row.rule, dtype), {}};
    if (step == length - 1) instruction.result = c.dtype;
    // Each instruction reads the one before it, so that all of them count.
    const Int chained = step > 0 ? c.integer(0, row.inputs - 1) : -1;
    for (int k = 0; k < row.inputs; ++k) {
      const DType wanted = operation == Operation::where && k == 0 ? DType::boolean : dtype;
      instruction.sources[k] = k == chained
                                   ? abi::Source{abi::Origin::instruction, step - 1, wanted}
                                   : draw_source(c, e, shape, wanted);
    }
    e.instructions.push_back(instruction);
    c.add_argument(text('r', step), in_words(instruction));
  }
  return e;
}

}  // namespace ndx::conformance
