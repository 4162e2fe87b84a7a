#include "gradients/tape.hpp"

#include <algorithm>

#include "array/residence.hpp"
#include "ndx/logic.hpp"
#include "ops/copying.hpp"
#include "ops/repeats.hpp"

namespace ndx::gradients {

using detail::Access;

std::size_t Tape::LayoutHash::operator()(const Layout& layout) const {
  auto hash = static_cast<std::size_t>(layout.dtype);
  for (const Shape* list : {&layout.shape, &layout.strides}) {
    for (const Index number : *list) hash = hash * 1'000'003 + static_cast<std::size_t>(number);
  }
  return hash;
}

Footprint Tape::footprint_of(const NDArray& array) {
  return {&*layouts_.insert(Layout(array)).first, Access::offset(array)};
}

Place Tape::follow(const NDArray& array, Name name) {
  const auto dtype = static_cast<DType>(Access::buffer(array)->dtype);
  const Variable variable{Access::buffer(array)->bytes / itemsize(dtype), dtype};
  return {&variables_.try_emplace(name, variable).first->second, footprint_of(array)};
}

Place Tape::place_of(const NDArray& array, Name name) {
  const auto found = array.size() > 0 ? variables_.find(name) : variables_.end();
  return {found != variables_.end() ? &found->second : nullptr, footprint_of(array)};
}

NDArray Tape::private_copy(const NDArray& array, bool is_followed) {
  const auto copy = [&] {
    return map_distinct(array, [](const NDArray& part) { return copy_as(part, part.dtype()); });
  };
  constexpr Index least_compared = 64;
  if (is_followed || array.size() < least_compared) return copy();
  NDArray& last =
      copies_[{Access::buffer(array), footprint_of(array).layout, Access::offset(array)}];
  if (last.size() != array.size() || !array_equal(last, array, true)) last = copy();
  return last;
}

Tape::Saved Tape::save(const NDArray& given, bool is_followed) {
  if (given.size() == 0) return {nullptr, 0, footprint_of(given)};
  const bool is_exposed = (Access::buffer(given)->exposure & to_writes) != 0;
  const NDArray array = is_exposed ? private_copy(given, is_followed) : given;
  std::shared_ptr<History>& history = open_[Access::buffer(array)];
  if (history == nullptr) history = std::make_shared<History>(array);
  return {history, history->save(array), footprint_of(array)};
}

void Tape::prepare_for_write(const NDArray& target, const Task* scatter) {
  const detail::Buffer* buffer = Access::buffer(target);
  const auto found = open_.find(buffer);
  if (found == open_.end()) return;
  const std::shared_ptr<History> history = found->second;
  if (history->prepare_for_write(target, scatter)) open_.erase(buffer);
}

void Tape::let_go_of(const NDArray& array) {
  if (const auto entry = open_.extract(Access::buffer(array))) entry.mapped()->seal();
}

void Tape::stop(bool is_kept) {
  copies_.clear();
  if (is_kept) {
    for (const auto& entry : open_) entry.second->seal();
  }
  open_.clear();
}

Tape::Variables Tape::sources_of(Variables found) const {
  const auto is_found = [&](const Place& place) { return found.contains(place.variable); };
  for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) {
    const std::span places(node->places);
    if (std::ranges::none_of(places.subspan(node->input_count), is_found)) continue;
    for (const Place& input : places.first(node->input_count)) {
      if (input.variable != nullptr) found.insert(input.variable);
    }
  }
  return found;
}

void Tape::pass(const Node& node, Adjoints& adjoints, Rewindings& rewindings) {
  const std::span outputs = std::span(node.places).subspan(node.input_count);
  if (std::ranges::none_of(outputs, [&](const Place& out) { return adjoints.has(out); })) return;
  Step step{node.operation, adjoints, node.places, node.input_count};
  std::optional<Beside> beside;
  for (const Place& out : outputs) {
    if (node.updates) break;
    step.gradients.push_back(adjoints.has(out) ? std::optional(adjoints.take(out)) : std::nullopt);
    if (step.gradients.back() && !beside) beside.emplace(*step.gradients.back());
  }
  if (!node.pull) return;

  step.values.resize(node.saved.size());
  for (std::size_t k = node.saved.size(); k-- > 0;) {
    const auto& [history, moment, view] = node.saved[k];
    if (view.layout == nullptr) continue;
    NDArray value;
    if (history == nullptr) {
      value = allocate(node.operation, view.layout->shape, view.layout->dtype);
    } else if (history->has_writes()) {
      value = history->recall(node.operation, view, moment, rewindings[history.get()]);
      // An input may have lain in the same place.
      if (k >= node.input_count) value = value.copy();
    } else {
      History::Rewinding none;
      value = history->recall(node.operation, view, moment, none);
    }
    Access::make_read_only(value);
    step.values[k] = std::move(value);
  }
  node.pull(step);
}

void Tape::go_back(Adjoints& adjoints) const {
  Rewindings rewindings;
  for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node)
    pass(*node, adjoints, rewindings);
}

void Tape::unwind(Adjoints& adjoints) {
  Rewindings rewindings;
  for (; !nodes_.empty(); nodes_.pop_back()) {
    pass(nodes_.back(), adjoints, rewindings);
    for (const Saved& saved : nodes_.back().saved) {
      if (saved.history.use_count() == 1 && saved.history->has_writes())
        rewindings.erase(saved.history.get());
    }
  }
}

}  // namespace ndx::gradients
