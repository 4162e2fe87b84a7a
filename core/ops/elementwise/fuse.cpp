#include "ndx/fuse.hpp"

#include <map>
#include <mutex>

#include "base/shapes.hpp"
#include "ops/elementwise/line_program.hpp"
#include "ops/reduce/reduction.hpp"

namespace ndx {
namespace {

NDArray map_program(const LineProgram& program, NDArray out) {
  map_elements(program, program.inputs(), program.result(), out, program.weight());
  return out;
}

NDArray evaluate(const LineProgram& program) {
  return map_program(program, result_for("fuse", program.operands(), program.result()));
}

NDArray reduce_program(const LineProgram& program, const detail::TracedReduction& ending) {
  if (program.inputs().empty())
    return reduce_by_name(ending.name, evaluate(program), ending.axes, ending.options);
  const Shape shape = broadcast_operands("fuse", program.operands());
  checked_count("fuse", shape, program.result());
  const LineFunction function = program;
  return reduce_by_name(ending.name, {function, program.inputs(), shape, program.result()},
                        ending.axes, ending.options);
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
  const LineProgram program(trace, arguments);
  if (trace.ending.name != nullptr) {
    NDArray result = reduce_program(program, trace.ending);
    if (out != nullptr) deliver_exactly("fuse", result, *out);
    return result;
  }
  if (out == nullptr) return evaluate(program);
  require_broadcast_output("fuse", program.operands(), program.result(), *out);
  if (!program.may_throw()) return map_program(program, **out);
  copy_elements(evaluate(program), *out);
  return **out;
}

}  // namespace ndx
