// Joins a queue's statements into passes over memory. A value that nothing can read later is not
// stored: it is left out, or computed inside the one pass that needs it.
#pragma once

#include <string>

#include "dispatch/queue.hpp"

namespace ndx {

/// One task that stands for several.
struct Pass {
  /// Calls `use` with the task, on these arrays in place of the pass's own.
  template <class Use>
  auto as_task(Arrays read, const NDArray& written, Use use) const {
    const abi::Program program = this->program();
    const abi::CopyElements copy{read.empty() ? constants.data() : nullptr};
    const abi::Map map{program};
    const abi::Reduce reduce{root->reduce.kind, root->reduce.axes, root->reduce.ddof, program};
    const void* attributes = &map;
    if (primitive == abi::Primitive::copy) attributes = &copy;
    if (primitive == abi::Primitive::reduce) attributes = &reduce;
    return use(Task(root->operation, primitive, attributes, read, {&written}));
  }
  template <class Use>
  auto as_task(Use use) const {
    const NDArray* arrays[max_inputs];
    for (std::size_t k = 0; k < inputs.size(); ++k) arrays[k] = &inputs[k]->array;
    return as_task(Arrays(arrays, inputs.size()), output->array, use);
  }

  abi::Program program() const {
    return {constants.data(), instructions.data(), static_cast<std::int32_t>(constants.size()),
            static_cast<std::int32_t>(instructions.size())};
  }

  const Queue::Statement* root;  ///< the last of them, whose output it writes
  const Queue::Port* output;
  abi::Primitive primitive;
  PooledVector<const Queue::Port*> inputs{};
  PooledVector<abi::Instruction> instructions{};
  PooledVector<abi::Constant> constants{};
  std::string operations{};  ///< their names, if a plugin watches
};

/// In the order in which they must run. They refer to the queue.
PooledVector<Pass> plan_passes(const Queue&);

/// Whether the two are the very same elements, in the same shape.
bool is_same_view(const Queue::Port&, const Queue::Port&);

}  // namespace ndx
