#include "gradients/recording.hpp"

#include <algorithm>

#include "base/elements.hpp"
#include "base/message.hpp"
#include "dispatch/run.hpp"
#include "gradients/picks.hpp"
#include "ndx/ndindex.hpp"
#include "ndx/views.hpp"
#include "ops/copying.hpp"
#include "ops/elementwise/apply.hpp"
#include "primitives/indexing.hpp"

namespace ndx::gradients {
namespace {

using detail::Access;

bool can_have_gradient(const NDArray* array) {
  return is_inexact(array->dtype()) && array->size() > 0;
}

void require_unexposed(std::string_view operation, const NDArray& out) {
  if (Access::buffer(out)->exposure == 0) return;
  fail<ValueError>(
      operation, "a gradient cannot follow values into the array of shape ", out.shape(),
      ", whose address the program has, from wrap, data, at, a TypedView or DLPack; write to a "
      "copy() of it, or write their stop_gradient()");
}

/// A scatter that multiplies or divides needs each value that a slice has on the way, so it is made
/// of other tasks, a pick at a time. Returns whether it was one.
bool scatter_one_by_one(const Task& task) {
  if (task.primitive != abi::Primitive::scatter) return false;
  const abi::Combiner combiner = static_cast<const abi::Scatter*>(task.attributes)->combiner;
  using enum abi::Combiner;
  if (combiner == assign || combiner == add || combiner == subtract) return false;
  const Picks every = picks_of(task, task.output());
  const NDArray values = broadcast_to(task.input(), every.shape());
  gather(every);  // which checks the indices before anything is written
  const bool is_reversed = combiner == reverse_subtract || combiner == reverse_divide;
  for (const Shape& position : ndindex(every.common_shape)) {
    const auto at_position = [&](NDArray array, int first_axis) {
      for (const Index index : position) array = array.slice(index, first_axis);
      return array;
    };
    Picks one = every;
    for (NDArray& indices : one.indices)
      indices = at_position(broadcast_to(indices, every.common_shape), 0);
    one.common_shape = {};
    one.are_distinct = true;
    const NDArray old = as_dtype(gather(one), values.dtype()),
                  value = at_position(values, every.place);
    const NDArray updated = ndx::apply(task.operation, operation_of(combiner),
                                       {is_reversed ? value : old, is_reversed ? old : value});
    combine(one, assign, as_dtype(updated, task.output().dtype()));
  }
  return true;
}

}  // namespace

Rule rule_for(const Task& task, Inputs followed) {
  switch (task.primitive) {
#define NDX_X(id, name, Attributes, writes) \
  case abi::Primitive::name:                \
    return rule_for(*static_cast<const abi::Attributes*>(task.attributes), task, followed);
    NDX_PRIMITIVES(NDX_X)
#undef NDX_X
  }
  return {};
}

struct Tapes::Draft {
  Tape& tape;
  Tape::Node node;
  bool saves_outputs;
};

Inputs Tapes::followed_by(const Tape& tape, Arrays arrays) const {
  Inputs followed = 0;
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    if (arrays[k]->size() > 0 && tape.follows(name_of(*arrays[k]))) followed |= input_bit(k);
  }
  return followed;
}

Tapes::Draft Tapes::draft(Tape& tape, std::string_view operation, Arrays inputs, Rule rule) {
  Draft made{
      tape,
      {operation, std::move(rule.pull), {}, {}, static_cast<std::uint32_t>(inputs.size()), false},
      rule.saves_outputs};
  Tape::Node& node = made.node;
  node.places.reserve(inputs.size() + 1);
  if (rule.saved != 0 || rule.saves_outputs) {
    node.saved.reserve(inputs.size() + (rule.saves_outputs ? 1 : 0));
    node.saved.resize(inputs.size());
  }
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    node.places.push_back(tape.place_of(*inputs[k], name_of(*inputs[k])));
    if ((rule.saved & input_bit(k)) != 0)
      node.saved[k] = tape.save(*inputs[k], is_following(*inputs[k]));
  }
  return made;
}

void Tapes::commit(std::span<Draft> drafts, Arrays outputs) {
  PooledVector<Tape::Node*> nodes;
  for (Draft& made : drafts) {
    for (const NDArray* out : outputs) {
      made.node.places.push_back(can_have_gradient(out) ? made.tape.follow(*out, give_name(*out))
                                                        : made.tape.place_of(*out, 0));
    }
    nodes.push_back(&made.tape.append(std::move(made.node)));
  }
  // Saving may take a copy, which must follow the node on every tape.
  for (std::size_t k = 0; k < drafts.size(); ++k) {
    for (const NDArray* out : outputs) {
      if (drafts[k].saves_outputs) nodes[k]->saved.push_back(drafts[k].tape.save(*out, true));
    }
  }
}

void Tapes::prepare_for_write(const NDArray& target, const Task* scatter) {
  if (target.size() == 0 || Access::buffer(target)->count(Holder::tape) == 0) return;
  for (Tape* tape : active) tape->prepare_for_write(target, scatter);
  count_write(target);
}

void Tapes::record(const Task& task) {
  PooledVector<Draft> drafts;
  for (Tape* tape : active) {
    if (std::ranges::none_of(task.outputs, can_have_gradient)) break;
    const Inputs followed = followed_by(*tape, task.inputs);
    if (followed == 0 && followed_by(*tape, task.outputs) == 0) continue;
    for (const NDArray* out : task.outputs) {
      if (followed != 0 && out->size() > 0) require_unexposed(task.operation, *out);
    }
    if (scatter_one_by_one(task)) return;
    if (followed == 0 && !tape->copied_out.empty()) tape->has_put_back = true;
    const bool updates = task.primitive == abi::Primitive::scatter;
    drafts.push_back(draft(*tape, task.operation, task.inputs,
                           followed != 0 || updates ? rule_for(task, followed) : Rule{}));
    drafts.back().node.updates = updates;
  }
  for (const NDArray* out : task.outputs)
    prepare_for_write(*out, task.primitive == abi::Primitive::scatter ? &task : nullptr);
  run_unrecorded(task);
  commit(drafts, task.outputs);
}

void Tapes::attach(std::string_view operation, const std::vector<NDArray>& inputs,
                   const NDArray& result, const Pullback& pullback) {
  const auto pull = [pullback](const Step& step) {
    std::vector<NDArray> given;
    std::vector<bool> is_wanted;
    for (std::size_t k = 0; k < step.input_count; ++k) {
      given.push_back(step.input(k));
      is_wanted.push_back(step.wants(k));
    }
    std::vector<NDArray> found =
        pullback({step.gradient().read_only(), step.output(), given, is_wanted});
    for (std::size_t k = 0; k < step.input_count; ++k) {
      if (step.wants(k)) step.add(k, std::move(found[k]));
    }
  };
  const auto arrays = pointers_to(inputs);
  PooledVector<Draft> drafts;
  for (Tape* tape : active) {
    if (can_have_gradient(&result) && followed_by(*tape, arrays) != 0)
      drafts.push_back(draft(*tape, operation, arrays, {pull, every_input, true}));
  }
  commit(drafts, {&result});
}

void Tapes::use(std::string_view operation, const NDArray& array, Use use) {
  if (use == Use::copy_out) {
    // If the innermost gradient does without the numbers, so may those of that gradient.
    for (auto tape = active.rbegin(); tape != active.rend(); ++tape) {
      const Variable* variable = (*tape)->place_of(array, name_of(array)).variable;
      if (variable == nullptr) continue;
      (*tape)->copied_out.insert(variable);
      break;
    }
    return;
  }
  if (is_following(array)) {
    fail<ValueError>(
        operation, "a gradient cannot follow the array of shape ", array.shape(),
        " through this; use other operations, or custom_gradient(), or stop_gradient() to "
        "take it for a constant");
  }
  if (use != Use::write || array.size() == 0) return;
  if ((Access::buffer(array)->exposure & to_writes) == 0) return prepare_for_write(array, nullptr);
  // An address may be used anywhere in its buffer.
  for (Tape* tape : active) tape->let_go_of(array);
  count_write(array);
}

bool Tapes::is_following(const NDArray& array) const {
  return std::ranges::any_of(active,
                             [&](const Tape* tape) { return followed_by(*tape, {&array}) != 0; });
}

Recording::Recording(Tape& tape)
    : tape_(tape),
      tapes_(Recorder::current() != nullptr ? static_cast<Tapes&>(*Recorder::current())
                                            : outermost_.emplace()) {
  tapes_.active.push_back(&tape);
}

Place Recording::follow(const NDArray& array) {
  if (array.size() == 0) return tape_.place_of(array, 0);
  return tape_.follow(array, tapes_.give_name(array));
}

}  // namespace ndx::gradients
