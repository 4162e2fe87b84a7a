// The tasks that one thread has deferred, in order.
#pragma once

#include <span>
#include <vector>

#include "array/claim.hpp"
#include "ndx/abi/primitives/axes.hpp"
#include "primitives/task.hpp"

namespace ndx {

namespace runtime {
class Driver;
}

/// The elements that a copy, a map or a reduction goes through.
Shape work_shape(const Task&);
Index work_size(const Task&);

class Queue {
public:
  static constexpr int nobody = -1;
  static constexpr std::size_t most_statements = 128;

  /// A buffer that some of the tasks use.
  struct Slot {
    Claim<Holder::deferral> buffer;
    bool was_blank;  ///< whether it had no memory when it came
    int last_writer = nobody;
  };

  /// An input or an output.
  struct Port : Borrowed {
    int slot;
    int writer;  ///< the last statement before this one that writes anything in the buffer
  };

  /// A run in one of the queue's lists.
  struct Run {
    int first;
    int count;
  };

  /// A task, as a program: a copy has one instruction, which converts.
  struct Statement {
    std::string_view operation;
    abi::Primitive primitive;
    abi::Reduce reduce;  ///< but for its program
    Run inputs;          ///< among the ports, where the output follows
    Run instructions;
    Run constants;
    Index size;            ///< as work_size
    bool spans_its_shape;  ///< whether the inputs alone broadcast to that
    const runtime::Driver* device;
  };

  static bool takes(const Task& task) {
    return task.primitive == abi::Primitive::map || task.primitive == abi::Primitive::copy ||
           task.primitive == abi::Primitive::reduce;
  }
  /// No array of the task is empty. If it throws, nothing is to be run for the task.
  void append(const Task&);
  /// Whether it must run, to keep its own size and the memory that it holds bounded.
  bool is_full() const;
  /// Whether it writes the array's buffer, or `also_reads` uses it at all.
  bool uses(const NDArray&, bool also_reads) const;

  /// Lets go of a buffer whose work is done.
  void release(int slot);
  void clear();

  std::span<const Statement> statements() const { return statements_; }
  std::span<const Slot> slots() const { return slots_; }
  std::span<const Port> inputs_of(const Statement& statement) const {
    return {ports_.data() + statement.inputs.first,
            static_cast<std::size_t>(statement.inputs.count)};
  }
  const Port& output_of(const Statement& statement) const {
    return ports_[statement.inputs.first + statement.inputs.count];
  }
  abi::Program program_of(const Statement& statement) const {
    return {constants_.data() + statement.constants.first,
            instructions_.data() + statement.instructions.first, statement.constants.count,
            statement.instructions.count};
  }
  /// Whether anything but the queue can ever read the buffer.
  bool is_reachable(int slot) const {
    const auto& buffer = slots_[slot].buffer;
    return buffer->count(Holder::handle) > 0 || buffer->count(Holder::tape) > 0;
  }

private:
  int find(const NDArray&) const;
  void add_port(const NDArray&);

  std::vector<Statement> statements_;
  std::vector<Slot> slots_;
  std::vector<Port> ports_;
  std::vector<abi::Instruction> instructions_;
  std::vector<abi::Constant> constants_;
  Index held_bytes_ = 0;  // of the buffers that were not blank
};

}  // namespace ndx
