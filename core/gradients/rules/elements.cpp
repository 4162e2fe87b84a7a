// The rules of the element-wise primitives, and of those that pass no gradient on.
#include "gradients/rules/program.hpp"

namespace ndx::gradients {

Rule rule_for(const abi::CopyElements&, const Task&, Inputs) {
  return {[](const Step& step) { step.add(0, step.gradient()); }};
}

Rule rule_for(const abi::Map& map, const Task& task, Inputs followed) {
  const DType result = map.program.instructions[map.program.instruction_count - 1].result;
  KeptProgram program(map.program, followed, task.output().dtype() == result, false);
  if (!program.is_followed()) return {};
  Rule rule{{}, program.inputs_read(), program.reads_output()};
  rule.pull = [program = std::move(program)](const Step& step) {
    KeptProgram::Pass(program, step).pull(step.gradient());
  };
  return rule;
}

// These read no floats, or give none.
Rule rule_for(const abi::Iota&, const Task&, Inputs) { return {}; }
Rule rule_for(const abi::Random&, const Task&, Inputs) { return {}; }
Rule rule_for(const abi::Nonzero&, const Task&, Inputs) { return {}; }
Rule rule_for(const abi::Argsort&, const Task&, Inputs) { return {}; }
Rule rule_for(const abi::Searchsorted&, const Task&, Inputs) { return {}; }

}  // namespace ndx::gradients
