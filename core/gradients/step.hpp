// One recorded task on the way backward, and the rules that take gradients through it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "array/pooled_vector.hpp"
#include "gradients/adjoints.hpp"
#include "primitives/task.hpp"

namespace ndx::gradients {

/// What a rule works with. Rules are written in ordinary operations, so gradients of them can be
/// taken.
struct Step {
  /// The values, if the rule had them saved. They are read-only.
  /// \{
  const NDArray& input(std::size_t k = 0) const { return values.at(k).value(); }
  const NDArray& output(std::size_t k = 0) const { return input(input_count + k); }
  /// \}
  const Layout& layout_of_input(std::size_t k = 0) const { return *places[k].view.layout; }
  const Place& place_of_output(std::size_t k = 0) const { return places[input_count + k]; }

  /// The gradient by an output; some output has one.
  /// \{
  const std::optional<NDArray>& maybe_gradient(std::size_t k) const { return gradients.at(k); }
  const NDArray& gradient(std::size_t k = 0) const { return gradients.at(k).value(); }
  /// \}

  bool wants(std::size_t k) const { return places[k].variable != nullptr; }
  /// Adds to the gradient by an input that it wants, as Adjoints::add.
  void add(std::size_t k, NDArray gradient) const { adjoints.add(places[k], std::move(gradient)); }

  std::string_view operation;
  Adjoints& adjoints;
  std::span<const Place> places;  ///< the inputs, and then the outputs
  std::size_t input_count;
  PooledVector<std::optional<NDArray>> values{};     ///< likewise
  PooledVector<std::optional<NDArray>> gradients{};  ///< none if the task updates its output
};

/// Bit k stands for input k, and the last for all from there on.
using Inputs = std::uint64_t;
inline constexpr Inputs every_input = ~Inputs{0};
constexpr Inputs input_bit(std::size_t k) { return Inputs{1} << (k < 63 ? k : 63); }

struct Rule {
  std::function<void(const Step&)> pull;
  Inputs saved = 0;
  bool saves_outputs = false;
};

/// The rule for a task with an inexact output, given the inputs that are followed. The files in
/// rules/ define those of their primitives.
/// \{
Rule rule_for(const Task&, Inputs followed);
#define NDX_X(id, name, Attributes, writes) \
  Rule rule_for(const abi::Attributes&, const Task&, Inputs followed);
NDX_PRIMITIVES(NDX_X)
#undef NDX_X
/// \}

}  // namespace ndx::gradients
