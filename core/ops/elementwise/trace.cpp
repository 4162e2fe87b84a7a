#include "ops/elementwise/trace.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/message.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"

namespace ndx {
namespace {

using detail::TraceNode;

/// Walking and destroying a trace recurse.
constexpr int deepest_trace = 1000;

NDArray array_of(const Operand& x) { return as_array(x, x.number().dtype()); }

#define NDX_EAGER_1(name) [](Operands x) { return name(array_of(x[0])); }
#define NDX_EAGER_2(name) [](Operands x) { return name(x[0], x[1]); }
#define NDX_ROW(id, name, inputs, ...) {#name, NDX_EAGER_##inputs(name), Operation::name},
#define NDX_SKIP(...)

constexpr TracedOperation traced_operations[] = {
    NDX_OPERATIONS(NDX_ROW, NDX_SKIP)  //
    {"equal", NDX_EAGER_2(equal), Operation::equal},
    {"not_equal", NDX_EAGER_2(not_equal), Operation::not_equal},
    {"less", NDX_EAGER_2(less), Operation::less},
    {"less_equal", NDX_EAGER_2(less_equal), Operation::less_equal},
    {"greater", NDX_EAGER_2(greater), Operation::less, true},
    {"greater_equal", NDX_EAGER_2(greater_equal), Operation::less_equal, true},
    {"power", NDX_EAGER_2(power), Operation::power},
    {"clip", [](Operands x) { return clip(x[0], x[1], x[2]); }, Operation::clip},
    {"round", [](Operands x) { return round(array_of(x[0]), x[1].number().item<int>()); },
     Operation::rint},
    {"where", [](Operands x) { return where(array_of(x[0]), x[1], x[2]); }, Operation::where},
    {"real", NDX_EAGER_1(real), Operation::convert},
    {"imag", NDX_EAGER_1(imag), {}},
};

Traced with_operands(TraceNode node, std::initializer_list<Traced> operands) {
  for (const Traced& operand : operands) {
    node.operands.push_back(operand.node());
    node.depth = std::max(node.depth, operand.node()->depth + 1);
  }
  if (node.depth > deepest_trace) {
    fail<ValueError>("fuse", "the function chains more than ", deepest_trace,
                     " operations; split it, or loop outside it");
  }
  return Traced(std::make_shared<const TraceNode>(std::move(node)));
}

/// Appends the node after its operands, unless it is there already, and returns its place.
int add_value(const TraceNode& node, std::unordered_map<const TraceNode*, int>& places,
              std::vector<Trace::Value>& values) {
  if (const auto found = places.find(&node); found != places.end()) return found->second;
  Trace::Value value{&node, {}, 0};
  for (std::size_t k = 0; k < node.operands.size(); ++k)
    value.operands[k] = add_value(*node.operands[k], places, values);
  const auto place = static_cast<int>(values.size());
  for (std::size_t k = 0; k < node.operands.size(); ++k) values[value.operands[k]].last_use = place;
  values.push_back(value);
  return places[&node] = place;
}

}  // namespace

Traced::Traced(const Operand& constant)
    : node_(std::make_shared<const TraceNode>(
          constant.array() != nullptr
              ? TraceNode{.kind = TraceNode::Kind::array, .array = *constant.array()}
              : TraceNode{.kind = TraceNode::Kind::number, .number = constant.number()})) {}

Traced Traced::astype(DType dtype) const {
  return with_operands({.kind = TraceNode::Kind::cast, .dtype = dtype}, {*this});
}

Traced detail::trace(const char* name, std::initializer_list<Traced> operands) {
  for (const TracedOperation& operation : traced_operations) {
    if (operation.name == name)
      return with_operands({.kind = TraceNode::Kind::operation, .operation = &operation}, operands);
  }
  fail<ValueError>("fuse", name, " cannot be fused; apply it outside the function");
}

Trace::Trace(detail::TracedReduction result) : ending(std::move(result)) {
  std::unordered_map<const TraceNode*, int> places;
  add_value(*ending.value.node(), places, values);
}

}  // namespace ndx
