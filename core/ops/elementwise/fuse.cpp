#include "ndx/fuse.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "base/message.hpp"
#include "base/shapes.hpp"
#include "ops/elementwise/apply.hpp"
#include "ops/elementwise/formula.hpp"
#include "ops/elementwise/trace.hpp"
#include "ops/reduce/reductions.hpp"

namespace ndx {
namespace {

using Term = Formula::Term;
using NodeKind = detail::TraceNode::Kind;

/// An argument, an array or a number.
Operand leaf_of(const detail::TraceNode& node, Operands arguments) {
  if (node.kind == NodeKind::array) return node.array;
  if (node.kind == NodeKind::number) return node.number;
  if (node.argument >= arguments.size()) {
    fail<ValueError>("fuse", "the function uses argument ", node.argument,
                     " of another; keep traced values inside their function");
  }
  return arguments[node.argument];
}

/// Nothing if the public function does more for these operands than one instruction can.
std::optional<Term> add_operation(Formula& formula, const TracedOperation& traced,
                                  std::span<Term> terms) {
  Operand stand_ins[3] = {false, false, false};
  std::ranges::transform(terms, stand_ins, &Term::stand_in);
  const Operands given(stand_ins, terms.size());
  if (std::ranges::none_of(terms, [](const Term& term) { return term.source.has_value(); }))
    return number_in(traced.eager(given));
  if (!traced.row) return std::nullopt;
  const DType first = dtype_of_operand(given[0]);
  switch (*traced.row) {
    case Operation::convert: return formula.convert(terms[0], real_dtype(first));
    case Operation::rint:
      if (is_integer(first) || given[1].number().item<int>() != 0) return std::nullopt;
      return formula.apply(traced.name, Operation::rint, terms.first(1));
    case Operation::power:
      if (is_squaring(given[0], given[1]))
        return formula.apply(traced.name, Operation::square, terms.first(1));
      if (is_signed_integer(promote_operands(given)) &&
          (terms[1].source || given[1].number().item<double>() < 0))
        return std::nullopt;
      break;
    case Operation::clip:
      for (const int k : {1, 2}) {
        if (!terms[k].source) terms[k] = bound_for(given[0], given[k], k == 1).number();
      }
      break;
    default:
      if (traced.swaps_operands) std::swap(terms[0], terms[1]);
  }
  return formula.apply(traced.name, *traced.row, terms);
}

/// Returns whether the whole trace can be one program.
bool add_trace(Formula& formula, const Trace& trace, Operands arguments) {
  PooledVector<Term> terms;
  terms.reserve(trace.values.size());
  for (const Trace::Value& value : trace.values) {
    const detail::TraceNode& node = *value.node;
    Term operands[3] = {Scalar(false), Scalar(false), Scalar(false)};
    for (std::size_t k = 0; k < node.operands.size(); ++k) operands[k] = terms[value.operands[k]];
    const std::optional<Term> term =
        node.kind == NodeKind::operation
            ? add_operation(formula, *node.operation, {operands, node.operands.size()})
        : node.kind == NodeKind::cast ? formula.convert(operands[0], node.dtype)
                                      : formula.read(leaf_of(node, arguments));
    if (!term) return false;
    terms.push_back(*term);
  }
  const Term& last = terms.back();
  if (!last.source || last.source->origin != abi::Origin::instruction)
    formula.convert(last, dtype_of_operand(last.stand_in()));
  return true;
}

/// The trace's value, by its public functions one after another.
NDArray evaluate_eagerly(const Trace& trace, Operands arguments) {
  std::vector<NDArray> arrays(trace.values.size());
  std::vector<Operand> values;
  for (const Trace::Value& value : trace.values) {
    const detail::TraceNode& node = *value.node;
    if (node.operands.empty()) {
      values.push_back(leaf_of(node, arguments));
      continue;
    }
    std::vector<Operand> given;
    for (const int k : std::span(value.operands, node.operands.size())) given.push_back(values[k]);
    NDArray& result = arrays[values.size()];
    result = node.kind == NodeKind::cast
                 ? copy_as(as_array(given[0], dtype_of_operand(given[0])), node.dtype)
                 : node.operation->eager(given);
    const bool is_number =
        node.kind == NodeKind::operation &&
        std::ranges::none_of(given, [](const Operand& x) { return x.array() != nullptr; });
    for (const int k : std::span(value.operands, node.operands.size())) {
      if (trace.values[k].last_use == std::ssize(values)) arrays[k] = {};
    }
    values.push_back(is_number ? Operand(number_in(result)) : Operand(result));
  }
  return arrays.back().is_view() ? arrays.back().copy() : arrays.back();
}

NDArray evaluate(const Formula& formula) {
  NDArray result = result_for("fuse", formula.operands(), formula.result());
  formula.map_into(result);
  return result;
}

NDArray end_with(const detail::TracedReduction& ending, const Terms& terms, Destination* out) {
  const ReductionRow* row = find_reduction(ending.name);
  if (row == nullptr)
    fail<ValueError>("fuse", ending.name,
                     " cannot end a fused function; apply it to the result instead");
  if (out == nullptr) return reduce(*row, terms, ending.axes, ending.options);
  reduce(*row, terms, ending.axes, ending.options, *out);
  return **out;
}

}  // namespace

struct detail::FusedProgram::Traces {
  const Trace& find(Tracer tracer, std::size_t arguments) {
    const std::scoped_lock lock(mutex);
    if (const auto found = by_count.find(arguments); found != by_count.end()) return found->second;
    std::vector<Traced> traced;
    for (std::size_t i = 0; i < arguments; ++i) {
      traced.emplace_back(std::make_shared<const TraceNode>(
          TraceNode{.kind = TraceNode::Kind::argument, .argument = i}));
    }
    return by_count.emplace(arguments, Trace(tracer(traced))).first->second;
  }

  std::mutex mutex;
  std::map<std::size_t, Trace> by_count;
};

detail::FusedProgram::FusedProgram() : traces_(std::make_shared<Traces>()) {}

NDArray detail::FusedProgram::run(Tracer tracer, Operands arguments, Destination* out) const {
  const Trace& trace = traces_->find(tracer, arguments.size());
  const bool reduces = trace.ending.name != nullptr;
  Formula formula("fuse");
  const bool is_whole = add_trace(formula, trace, arguments);
  if (!is_whole || (reduces && formula.inputs().empty())) {
    NDArray values = is_whole ? evaluate(formula) : evaluate_eagerly(trace, arguments);
    if (reduces) return end_with(trace.ending, values, out);
    if (out != nullptr) deliver("fuse", values, *out);
    return values;
  }
  if (reduces) {
    const Shape shape = broadcast_operands("fuse", formula.operands());
    checked_count("fuse", shape, formula.result());
    return end_with(trace.ending, {formula.program(), formula.inputs(), shape, formula.result()},
                    out);
  }
  if (out == nullptr) return evaluate(formula);
  require_broadcast_output("fuse", formula.operands(), formula.result(), *out);
  formula.map_into(**out);
  return **out;
}

}  // namespace ndx
