#include "dispatch/passes.hpp"

#include <algorithm>
#include <bitset>
#include <limits>

#include "dispatch/bands.hpp"
#include "primitives/operations.hpp"
#include "runtime/roles.hpp"

namespace ndx {
namespace {

using Port = Queue::Port;
using Statement = Queue::Statement;
constexpr int nobody = Queue::nobody;

bool reads_once(abi::Reduction kind) {
  using enum abi::Reduction;
  return kind != variance && kind != deviation && kind != norm && kind != logsumexp;
}

/// Decides, from the last statement to the first, in whose pass each one runs.
class Fates {
public:
  explicit Fates(const Queue& queue)
      : queue_(queue),
        statements_(queue.statements()),
        fates_(statements_.size()),
        later_(queue.slots().size()) {
    for (int i = static_cast<int>(statements_.size()); i-- > 0;) decide(i);
  }

  /// The statement itself if its output is stored, and nobody if it is left out.
  int root_of(int statement) const { return fates_[statement].root; }

private:
  struct Fate {
    int root = nobody;
    int reading_root = nobody;  // of the statements that read the output
    bool must_be_stored = false;
    int input_count = 0;  // of its pass so far, if it is a root
    const Port* inputs[max_inputs];
  };
  /// The next statements that write a buffer.
  struct Later {
    int write = nobody;
    int store = std::numeric_limits<int>::max();
  };

  void decide(int i) {
    const Statement& statement = statements_[i];
    const Port& out = queue_.output_of(statement);
    Fate& fate = fates_[i];
    Later& later = later_[out.slot];
    const bool outlasts_readers =
        later.write == nobody ? queue_.is_reachable(out.slot)
                              : !is_same_view(out, queue_.output_of(statements_[later.write]));
    later.write = i;
    const bool is_stored = outlasts_readers || fate.must_be_stored;
    if (!is_stored && fate.reading_root == nobody) return;
    if (!is_stored && may_join(i, fate.reading_root) && take_inputs(i, fate.reading_root)) {
      fate.root = fate.reading_root;
    } else {
      take_inputs(i, i);
      fate.root = later.store = i;
    }
    for (const Port& input : queue_.inputs_of(statement)) {
      if (input.writer == nobody) continue;
      Fate& source = fates_[input.writer];
      const Statement& writer = statements_[input.writer];
      // A value that is broadcast would be computed many times.
      source.must_be_stored = source.must_be_stored || writer.size != statement.size ||
                              !is_same_view(input, queue_.output_of(writer)) ||
                              (source.reading_root != nobody && source.reading_root != fate.root);
      source.reading_root = fate.root;
    }
  }

  bool may_join(int i, int root) const {
    const Statement& statement = statements_[i];
    const Statement& last = statements_[root];
    if (statement.primitive == abi::Primitive::reduce || statement.device != last.device)
      return false;
    const NDArray& values = queue_.output_of(statement).array;
    // A reduction takes its shape from its inputs, and is faster on a band that lies in the cache.
    // Those of squares and exponentials go over their elements more than once.
    if (last.primitive == abi::Primitive::reduce &&
        (!statement.spans_its_shape || !reads_once(last.reduce.kind) ||
         (last.device == nullptr && reduces_by_bands(values, last.reduce)))) {
      return false;
    }
    const NDArray& target = queue_.output_of(last).array;
    return std::ranges::all_of(queue_.inputs_of(statement), [&](const Port& input) {
      const int store = later_[input.slot].store;
      return store > root ||
             (store == root &&
              ((last.primitive != abi::Primitive::reduce && is_in_place(input.array, target)) ||
               !may_overlap(input.array, target)));
    });
  }

  /// Puts the statement's inputs in the place of its output among those of the pass, if they fit.
  bool take_inputs(int i, int root) {
    Fate& pass = fates_[root];
    const Port* joined[2 * max_inputs];
    const Port** end = std::copy_if(pass.inputs, pass.inputs + pass.input_count, joined,
                                    [i](const Port* input) { return input->writer != i; });
    for (const Port& input : queue_.inputs_of(statements_[i])) {
      const auto is_same = [&](const Port* other) {
        return other->writer == input.writer && is_same_view(*other, input);
      };
      if (std::none_of(joined, end, is_same)) *end++ = &input;
    }
    if (end - joined > max_inputs || (i != root && holds_too_much(i, {joined, end}))) return false;
    pass.input_count = static_cast<int>(std::copy(joined, end, pass.inputs) - pass.inputs);
    return true;
  }

  /// Whether these inputs of a pass include more than a few large values that are stored after
  /// statement `i` for its sake. Eager code would have freed each before it made the next.
  bool holds_too_much(int i, std::span<const Port* const> inputs) const {
    constexpr Index large_bytes = Index{1} << 20;
    std::bitset<Queue::most_statements> writers;
    for (const Port* input : inputs) {
      if (input->writer > i && !queue_.is_reachable(input->slot) &&
          queue_.slots()[input->slot].buffer->bytes >= large_bytes)
        writers.set(input->writer);
    }
    return writers.count() > 2;
  }

  const Queue& queue_;
  std::span<const Statement> statements_;
  PooledVector<Fate> fates_;
  PooledVector<Later> later_;
};

std::int32_t input_number(Pass& pass, const Port& input) {
  const auto found =
      std::ranges::find_if(pass.inputs, [&](auto* other) { return is_same_view(*other, input); });
  const auto number = static_cast<std::int32_t>(found - pass.inputs.begin());
  if (found == pass.inputs.end()) pass.inputs.push_back(&input);
  return number;
}

/// Adds a statement's program to the pass. `values` has the instruction that gives the output of
/// each earlier statement of a pass, unless that is stored.
void add_statement(const Queue& queue, const Statement& statement, std::span<const int> values,
                   Pass& pass) {
  abi::Source sources[max_inputs];
  abi::Source* next = sources;
  for (const Port& input : queue.inputs_of(statement)) {
    const bool is_computed = input.writer != nobody && values[input.writer] != nobody;
    *next++ = {is_computed ? abi::Origin::instruction : abi::Origin::input,
               is_computed ? values[input.writer] : input_number(pass, input), input.array.dtype()};
  }
  const abi::Program program = queue.program_of(statement);
  const auto first_instruction = static_cast<std::int32_t>(pass.instructions.size());
  const auto first_constant = static_cast<std::int32_t>(pass.constants.size());
  pass.constants.insert(pass.constants.end(), program.constants,
                        program.constants + program.constant_count);
  for (abi::Instruction instruction : std::span(program.instructions, program.instruction_count)) {
    for (abi::Source& source : sources_of(instruction)) {
      if (source.origin == abi::Origin::input) {
        source = {sources[source.index].origin, sources[source.index].index, source.dtype};
      } else {
        source.index += source.origin == abi::Origin::constant ? first_constant : first_instruction;
      }
    }
    pass.instructions.push_back(instruction);
  }
  // Storing would have converted it.
  const DType stored = queue.output_of(statement).array.dtype();
  if (&statement != pass.root && pass.instructions.back().result != stored) {
    const abi::Source last{abi::Origin::instruction,
                           static_cast<std::int32_t>(pass.instructions.size()) - 1,
                           pass.instructions.back().result};
    pass.instructions.push_back({Operation::convert, stored, {last}});
  }
  if (&statement != pass.root && pass.primitive == abi::Primitive::copy)
    pass.primitive = abi::Primitive::map;
  if (runtime::is_any_loaded(runtime::Role::watcher))
    pass.operations.append(pass.operations.empty() ? "" : " ").append(statement.operation);
}

}  // namespace

bool is_same_view(const Port& a, const Port& b) {
  using detail::Access;
  return a.slot == b.slot && Access::offset(a.array) == Access::offset(b.array) &&
         a.array.dtype() == b.array.dtype() && have_same_layout(a.array, b.array);
}

PooledVector<Pass> plan_passes(const Queue& queue) {
  const std::span<const Statement> statements = queue.statements();
  const Fates fates(queue);
  PooledVector<Pass> passes;
  PooledVector<int> pass_of(statements.size());
  passes.reserve(statements.size());
  for (int i = 0; i < std::ssize(statements); ++i) {
    if (fates.root_of(i) != i) continue;
    pass_of[i] = static_cast<int>(passes.size());
    passes.push_back({&statements[i], &queue.output_of(statements[i]), statements[i].primitive});
    passes.back().inputs.reserve(max_inputs);
    passes.back().instructions.reserve(8);
  }
  PooledVector<int> values(statements.size(), nobody);
  for (int i = 0; i < std::ssize(statements); ++i) {
    const int root = fates.root_of(i);
    if (root == nobody) continue;
    Pass& pass = passes[pass_of[root]];
    add_statement(queue, statements[i], values, pass);
    if (root != i) values[i] = static_cast<int>(pass.instructions.size()) - 1;
  }
  return passes;
}

}  // namespace ndx
