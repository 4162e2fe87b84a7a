#include "ops/elementwise/formula.hpp"

#include <algorithm>
#include <array>

#include "base/message.hpp"
#include "dispatch/run.hpp"
#include "ndx/wrap.hpp"

namespace ndx {

Operand Formula::Term::stand_in() const {
  static const auto* const arrays = [] {
    auto* made = new std::array<NDArray, dtype_count>;
    for (int i = 0; i < dtype_count; ++i)
      (*made)[i] = wrap(static_cast<void*>(nullptr), static_cast<DType>(i), {0}, {1});
    return made;
  }();
  return source ? Operand((*arrays)[static_cast<int>(source->dtype)]) : Operand(number);
}

Formula::Term Formula::read(const Operand& operand) {
  const NDArray* array = operand.array();
  if (array == nullptr) return operand.number();
  const auto index = static_cast<std::int32_t>(std::ranges::find(inputs_, array) - inputs_.begin());
  if (index == max_inputs)
    fail<ValueError>(name_, "the function reads more than ", max_inputs, " arrays; split it");
  if (index == std::ssize(inputs_)) {
    inputs_.reserve(max_inputs);
    operands_.reserve(max_inputs);
    inputs_.push_back(array);
    operands_.push_back(operand);
  }
  return abi::Source{abi::Origin::input, index, array->dtype()};
}

Formula::Term Formula::apply(std::string_view name, Operation operation,
                             std::span<const Term> terms) {
  Operand operands[3] = {false, false, false};
  std::ranges::transform(terms, operands, &Term::stand_in);
  const Application application(name, operation, {operands, terms.size()});
  abi::Instruction instruction = application.instruction();
  for (std::size_t k = 0; k < terms.size(); ++k) {
    abi::Source& source = instruction.sources[k];
    const abi::Source own =
        terms[k].source ? *terms[k].source : append(application.program().constants[source.index]);
    source = {own.origin, own.index, source.dtype};
  }
  return append(instruction);
}

Formula::Term Formula::convert(const Term& term, DType dtype) {
  const abi::Source source =
      term.source ? *term.source : append(constant_of(term.number, term.number.dtype()));
  return append({Operation::convert, dtype, {source}});
}

abi::Program Formula::program() const {
  return {constants_.data(), instructions_.data(), static_cast<std::int32_t>(constants_.size()),
          static_cast<std::int32_t>(instructions_.size())};
}

void Formula::map_into(const NDArray& out) const {
  run({name_, abi::Map{program()}, inputs_, {&out}});
}

Formula::Term Formula::append(const abi::Instruction& instruction) {
  instructions_.reserve(16);
  instructions_.push_back(instruction);
  return abi::Source{abi::Origin::instruction, static_cast<std::int32_t>(instructions_.size() - 1),
                     instruction.result};
}

abi::Source Formula::append(const abi::Constant& constant) {
  constants_.push_back(constant);
  return {abi::Origin::constant, static_cast<std::int32_t>(constants_.size() - 1), constant.dtype};
}

}  // namespace ndx
