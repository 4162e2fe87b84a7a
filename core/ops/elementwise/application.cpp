#include "ops/elementwise/application.hpp"

#include <algorithm>
#include <cmath>
#include <new>

#include "base/message.hpp"

namespace ndx {
namespace {

using abi::Rule;

/// The integer operands of a float function become floats one by one, so int8 with uint8 gives
/// float16 although together they would be int16.
DType promoted_for(Rule rule, Operands operands) {
  const DType promoted = promote_operands(operands);
  if (rule != Rule::inexact || !is_integer(promoted)) return promoted;
  DType smallest = DType::float16;
  for (const Operand& operand : operands) {
    smallest =
        promote_types(smallest, operand.array() != nullptr ? operand.array()->dtype() : promoted);
  }
  return smallest;
}

/// Whether the operand is a finite number that would become infinite in that dtype.
bool overflows(const Operand& operand, DType dtype) {
  if (operand.array() != nullptr || !is_inexact(dtype) || real_dtype(dtype) == DType::float64)
    return false;
  const Scalar& number = operand.number();
  constexpr double within_every_float = 65504;
  if (number.dtype() == DType::float64 && std::abs(number.item<double>()) <= within_every_float)
    return false;
  return !number_fits(number, dtype);
}

/// Whether `a` is an integer that promotion could round into a tie with `b`, a float.
bool may_tie_by_rounding(const Operand& a, const Operand& b) {
  const DType integer = dtype_of_operand(a);
  if (!is_integer(integer) || itemsize(integer) < 8 || !is_floating(dtype_of_operand(b)))
    return false;
  if (a.array() != nullptr)
    return b.array() != nullptr || std::abs(b.number().item<double>()) >= first_inexact_integer;
  const auto number = a.number().item<double>();
  return std::abs(number) >= first_inexact_integer ||
         visit_dtype(dtype_of_operand(b),
                     [&]<class T>(T) { return convert<double>(convert<T>(number)) != number; });
}

/// Whether promotion would round or refuse the operands of a comparison.
bool needs_exact_comparison(Operands both, DType promoted) {
  if (!is_integer(dtype_of_operand(both[0])) || !is_integer(dtype_of_operand(both[1])))
    return may_tie_by_rounding(both[0], both[1]) || may_tie_by_rounding(both[1], both[0]);
  return !is_integer(promoted) || std::ranges::any_of(both, [&](const Operand& x) {
    return x.array() == nullptr && !number_fits(x.number(), promoted);
  });
}

DType widest_of_kind(DType dtype) {
  return is_floating(dtype)         ? DType::float64
         : is_signed_integer(dtype) ? DType::int64
                                    : DType::uint64;
}

}  // namespace

void Application::choose_dtypes(std::string_view name, Operands operands) {
  input_count_ = 0;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const NDArray* array = operands[k].array();
    instruction_.sources[k] = array != nullptr
                                  ? abi::Source{abi::Origin::input, input_count_, {}}
                                  : abi::Source{abi::Origin::constant, constant_count_++, {}};
    if (array != nullptr) inputs_[input_count_++] = array;
  }
  const Operation operation = instruction_.operation;
  const Rule rule = row_of(operation).rule;
  const bool is_where = operation == Operation::where;
  const DType promoted = promoted_for(rule, operands.subspan(is_where ? 1 : 0));
  const Signature signature = signature_of(name, operation, promoted);
  instruction_.result = signature.result;

  // float16 / 70000 is not 0: the work is done in double precision, and only its result is rounded.
  // nextafter takes no more than a direction from the number, and `where` does no work.
  const bool widens = operation != Operation::nextafter && !is_where &&
                      std::ranges::any_of(operands, [&](const Operand& x) {
                        return overflows(x, signature.operands);
                      });
  const DType common =
      widens ? promote_types(signature.operands, DType::float64) : signature.operands;
  for (abi::Source& source : instruction_.sources) source.dtype = common;
  if (is_where) instruction_.sources[0].dtype = DType::boolean;
  if (rule == Rule::test && needs_exact_comparison(operands, promoted)) {
    for (const int k : {0, 1})
      instruction_.sources[k].dtype = widest_of_kind(dtype_of_operand(operands[k]));
  }
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const abi::Source& source = instruction_.sources[k];
    if (source.origin != abi::Origin::constant) continue;
    // It is made in its place, as a copy would have to wait for the stores that made it.
    new (&constants_[source.index])
        abi::Constant(checked_constant(name, operands[k].number(), source.dtype));
  }
}

}  // namespace ndx
