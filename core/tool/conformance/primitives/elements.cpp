// The cases of copy and map. Every row of the table of operations gets its turn in each dtype that
// it takes.
#include <algorithm>

#include "base/message.hpp"
#include "tool/conformance/primitives/programs.hpp"
#include "tool/conformance/primitives/proof.hpp"

namespace ndx::conformance {
namespace {

/// The turns of map that go to programs of several instructions.
constexpr Int program_turns = 8;

/// Starts the sample with every special value, each `run` times in a row, for as long as it takes
/// to meet those of another operand in every pair.
void put_special_values(Case& c, Sample& sample, Int run) {
  const std::vector<Wide>& values = special_values(sample.dtype);
  const Int count = std::ssize(values);
  for (Int i = 0; i < std::min(count * count, sample.size()); ++i) {
    sample.set(i, {values[i / run % count], values[c.integer(0, count - 1)]});
  }
}

/// With room for the pairs of special values, and as many again.
Sizes shape_for_pairs(DType dtype) {
  const Int count = std::ssize(special_values(dtype));
  return {2 * count + 1, count};
}

void copy_case(Case& c) {
  const Int turn = c.next_choice(dtype_count + 2);
  const Sizes shape = draw_shape(c);
  const bool fills = turn == dtype_count;
  const DType target = turn < dtype_count     ? static_cast<DType>(turn)
                       : fills && c.one_in(2) ? draw_dtype(c)
                                              : c.dtype;
  const Fill fill = pick_fill(c, {Fill::ordinary, Fill::special, Fill::wide});
  const Sample out("out", target, shape);
  if (fills) {
    const Sample value = draw_sample(c, "value", c.dtype, {}, fill);
    c.record("value", value.get(0));
    const abi::Constant constant = value.constant(0);
    return expect_like_core(c, {abi::CopyElements{&constant}, {}, {out}}, Match::signs);
  }
  const bool is_medium = c.size_kind() == Kind::medium;
  Sample x = draw_sample(c, "x", c.dtype,
                         !is_medium && c.one_in(4) ? draw_part_of(c, shape) : shape, fill);
  if (is_medium && !c.one_in(8)) put_special_values(c, x, 1);
  expect_like_core(c, {abi::CopyElements{}, {x}, {out}}, Match::signs);
}

std::vector<Operation> operations_taking(DType dtype) {
  std::vector<Operation> operations;
  for (int id = 0; id < operation_count; ++id) {
    if (operation_table[id].takes(dtype)) operations.push_back(static_cast<Operation>(id));
  }
  return operations;
}

/// The error that docs/reference/accuracy.md allows a real function, in units in the last place.
Wide documented_ulps(Operation operation) {
  if (operation == Operation::sigmoid) return 3;
  return operation == Operation::tanh || operation == Operation::erfc ? 1.5L : 1;
}

/// Keeps the second operand of some operations to what ndx gives them. Returns whether it did.
bool restrict_second(Case& c, Operation operation, Sample& operand) {
  const auto fill = [&](auto draw) {
    for (Int i = 0; i < operand.size(); ++i) operand.set(i, static_cast<Wide>(draw()));
    return true;
  };
  if (operation == Operation::round_to_multiple)
    return fill([&] { return c.one_in(2) ? 10 : 100; });
  if (operation == Operation::round_to_places) return fill([&] { return c.integer(-2, 3); });
  if (operation != Operation::power || is_inexact(operand.dtype)) return false;
  return fill([&] { return c.integer(0, c.one_in(2) ? 3 : 70); });
}

Expression draw_operands(Case& c, Operation operation, const Sizes& shape) {
  const OperationRow& row = row_of(operation);
  const bool has_pairs = c.size_kind() == Kind::medium;
  // No bound is stated for complex functions at their poles, cuts and infinities.
  const bool is_tame = c.is_complex && !is_exact(operation, c.dtype);
  const Fill fill = is_tame ? Fill::ordinary
                    : has_pairs
                        ? Fill::wide
                        : pick_fill(c, {Fill::ordinary, Fill::ordinary, Fill::ties, Fill::special});
  const bool compares = row.rule == abi::Rule::test && row.inputs == 2;
  const auto is_widest = [](DType dtype) { return itemsize(dtype) == 8 && !is_complex(dtype); };

  Expression e;
  abi::Instruction instruction{operation, result_dtype(row.rule, c.dtype), {}};
  for (int k = 0; k < row.inputs; ++k) {
    DType dtype = operation == Operation::where && k == 0 ? DType::boolean : c.dtype;
    if (compares && k == 1 && is_widest(dtype) && !c.one_in(3)) dtype = draw_dtype(c, is_widest);
    const bool may_vary = !has_pairs && !is_tame;
    const bool is_constant = may_vary && c.one_in(6) && (k + 1 < row.inputs || !e.inputs.empty());
    const Sizes own = is_constant               ? Sizes{}
                      : may_vary && c.one_in(4) ? draw_part_of(c, shape)
                                                : shape;
    const std::string name = text('x', k);
    Sample operand = draw_sample(c, name, dtype, own, fill);
    if (k != 1 || !restrict_second(c, operation, operand)) {
      if (may_vary && c.one_in(8)) operand = draw_sample(c, name, draw_real_dtype(c), own, fill);
      if (has_pairs && !is_tame) put_special_values(c, operand, k == 1 ? shape[1] : k + 1);
    }
    if (is_constant) c.record(name, operand.get(0));
    instruction.sources[k] = e.add(std::move(operand), dtype, is_constant);
  }
  e.instructions.push_back(instruction);
  return e;
}

/// Each of the two results may be off by the documented error.
void expect_within_bounds(Case& c, const Expression& e, const Problem& problem) {
  const Operation operation = e.instructions[0].operation;
  const FloatFormat format(c.dtype);
  if (c.is_complex) {
    return expect_near_core(c, problem, Match::numbers, [&](Int, const Value& expected) {
      return is_mathematical(operation) ? 64 * c.epsilon * (magnitude(expected) + 1)
                                        : 8 * c.epsilon * magnitude(expected);
    });
  }
  if (operation != Operation::logaddexp) {
    const Wide ulps = is_half(c.dtype) ? 1 : 2 * documented_ulps(operation);
    return expect_near_core(c, problem, Match::signs, [&](Int, const Value& expected) {
      const Wide size = std::fabs(expected.real());
      return ulps * format.ulp(size + ulps * format.ulp(size));
    });
  }
  // Its two terms may cancel.
  Expression larger = e;
  larger.instructions[0].operation = Operation::maximum;
  const Sample top = on_core({abi::Map{larger.program()}, larger.inputs, problem.outputs});
  expect_near_core(c, problem, Match::numbers, [&](Int i, const Value& expected) {
    return 8 * c.epsilon * (magnitude(top.get(i)) + magnitude(expected - top.get(i))) +
           2 * format.ulp(expected.real());
  });
}

void map_case(Case& c) {
  const std::vector<Operation> operations = operations_taking(c.dtype);
  const Int turn = c.next_choice(std::ssize(operations) + program_turns);
  if (turn >= std::ssize(operations)) {
    const Sizes shape = draw_shape(c);
    const Expression e = draw_expression(c, shape);
    const Sample out("out", c.one_in(4) ? draw_dtype(c) : c.dtype, shape);
    return expect_like_core(c, {abi::Map{e.program()}, e.inputs, {out}}, Match::signs);
  }
  const Operation operation = operations[turn];
  c.add_argument("operation", row_of(operation).name);
  const Sizes shape = c.size_kind() == Kind::medium ? shape_for_pairs(c.dtype) : draw_shape(c);
  const Expression e = draw_operands(c, operation, shape);
  const abi::Map map{e.program()};
  if (!is_exact(operation, c.dtype)) {
    return expect_within_bounds(c, e, {map, e.inputs, {{"out", e.result(), shape}}});
  }
  const bool converts = c.size_kind() == Kind::small && c.one_in(6);
  expect_like_core(c, {map, e.inputs, {{"out", converts ? draw_dtype(c) : e.result(), shape}}},
                   picks_between_zeros(operation) ? Match::numbers : Match::signs);
}

}  // namespace

Plan primitive_plans::copy(DType) { return plan_of(copy_case, dtype_count + 2, 3); }

Plan primitive_plans::map(DType dtype) {
  return plan_of(map_case, std::ssize(operations_taking(dtype)) + program_turns, 3);
}

}  // namespace ndx::conformance
