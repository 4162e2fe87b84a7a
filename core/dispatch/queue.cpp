#include "dispatch/queue.hpp"

#include <algorithm>

#include "array/residence.hpp"
#include "base/shapes.hpp"
#include "device/serve.hpp"
#include "runtime/roles.hpp"

namespace ndx {
namespace {

/// The queue keeps alive what its program has dropped: this much, or a few of its largest arrays.
constexpr Index harmless_bytes = Index{4} << 20;

Shape shape_of_inputs(const Task& task) {
  Shape shape;
  for (const NDArray* input : task.inputs) {
    if (input->shape() == shape) continue;
    shape =
        shape.empty() ? input->shape() : broadcast_shapes(task.operation, shape, input->shape());
  }
  return shape;
}

template <class T>
Queue::Run append_run(std::vector<T>& list, const T* items, int count) {
  list.insert(list.end(), items, items + count);
  return {static_cast<int>(list.size()) - count, count};
}

}  // namespace

Shape work_shape(const Task& task) {
  return task.primitive == abi::Primitive::reduce ? shape_of_inputs(task) : task.output().shape();
}

Index work_size(const Task& task) {
  return task.primitive == abi::Primitive::reduce ? element_count(shape_of_inputs(task))
                                                  : task.output().size();
}

void Queue::append(const Task& task) {
  const NDArray& out = task.output();
  Statement statement{task.operation,  task.primitive, {},     {}, {}, {},
                      work_size(task), false,          nullptr};
  if (runtime::is_any_loaded(runtime::Role::device)) {
    statement.device = device::device_for(task);
    bind(out, statement.device);
  }
  statement.spans_its_shape =
      std::ranges::any_of(task.inputs,
                          [&](const NDArray* input) { return input->shape() == out.shape(); }) ||
      shape_of_inputs(task) == out.shape();

  abi::Program program{};
  abi::Instruction conversion{abi::Operation::convert, out.dtype(), {}};
  if (task.primitive == abi::Primitive::copy) {
    const abi::Constant* value = static_cast<const abi::CopyElements*>(task.attributes)->value;
    conversion.sources[0] = value != nullptr
                                ? abi::Source{abi::Origin::constant, 0, value->dtype}
                                : abi::Source{abi::Origin::input, 0, task.input().dtype()};
    program = {value, &conversion, value != nullptr ? 1 : 0, 1};
  } else if (task.primitive == abi::Primitive::map) {
    program = static_cast<const abi::Map*>(task.attributes)->program;
  } else {
    statement.reduce = *static_cast<const abi::Reduce*>(task.attributes);
    program = statement.reduce.program;
  }
  statement.instructions =
      append_run(instructions_, program.instructions, program.instruction_count);
  statement.constants = append_run(constants_, program.constants, program.constant_count);
  statement.inputs = {static_cast<int>(ports_.size()), static_cast<int>(task.inputs.size())};
  for (const NDArray* input : task.inputs) add_port(*input);
  add_port(out);
  statements_.push_back(statement);

  Slot& written = slots_[ports_.back().slot];
  if (written.last_writer == nobody) ++written.buffer->pending_writers;
  written.last_writer = static_cast<int>(statements_.size()) - 1;
}

void Queue::add_port(const NDArray& array) {
  int slot = find(array);
  if (slot == nobody) {
    slot = static_cast<int>(slots_.size());
    slots_.push_back({Claim<Holder::deferral>(array), !has_memory(array)});
    if (!slots_.back().was_blank) held_bytes_ += slots_.back().buffer->bytes;
  }
  ports_.push_back({Borrowed(array), slot, slots_[slot].last_writer});
}

int Queue::find(const NDArray& array) const {
  const detail::Buffer* buffer = detail::Access::buffer(array);
  if (buffer == nullptr || buffer->count(Holder::deferral) == 0) return nobody;
  int slot = static_cast<int>(slots_.size()) - 1;
  while (slot != nobody && slots_[slot].buffer.get() != buffer) --slot;
  return slot;
}

bool Queue::is_full() const {
  if (statements_.size() >= most_statements) return true;
  if (held_bytes_ <= harmless_bytes) return false;
  Index dropped = 0;
  Index largest = 0;
  for (int slot = 0; slot < std::ssize(slots_); ++slot) {
    if (is_reachable(slot) || slots_[slot].was_blank) continue;
    dropped += slots_[slot].buffer->bytes;
    largest = std::max(largest, slots_[slot].buffer->bytes);
  }
  return dropped > std::max(harmless_bytes, 3 * largest);
}

bool Queue::uses(const NDArray& array, bool also_reads) const {
  const int slot = find(array);
  return slot != nobody && (also_reads || slots_[slot].last_writer != nobody);
}

void Queue::release(int slot) {
  Slot& done = slots_[slot];
  if (done.buffer.get() != nullptr && done.last_writer != nobody) --done.buffer->pending_writers;
  done.buffer.reset();
}

void Queue::clear() {
  for (int slot = 0; slot < std::ssize(slots_); ++slot) release(slot);
  statements_.clear();
  ports_.clear();
  slots_.clear();
  instructions_.clear();
  constants_.clear();
  held_bytes_ = 0;
}

}  // namespace ndx
