// The public functions of gradients.
#include <memory>

#include "array/residence.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "gradients/recording.hpp"
#include "ndx/creation.hpp"
#include "ndx/fuse.hpp"
#include "ndx/gradients.hpp"
#include "ndx/reductions.hpp"
#include "ndx/views.hpp"
#include "ops/copying.hpp"
#include "ops/own_gradient.hpp"

namespace ndx {
namespace {

using detail::LeafFunction;
using detail::Leaves;
using gradients::Adjoints;
using gradients::Place;
using gradients::Variable;

/// One call of a function, on a tape.
class RecordedCall {
public:
  RecordedCall(std::string_view operation, LeafFunction function, const Leaves& at, bool is_kept)
      : operation_(operation) {
    Leaves arguments;
    for (const NDArray& given : at) {
      if (!is_inexact(given.dtype())) {
        fail<DTypeError>(operation, "the argument is ", given.dtype(),
                         ", which has no gradient; convert it to a float with astype");
      }
      arguments.push_back(copy_as(given, given.dtype()));
      homes_.push_back(allocate(operation, {0}, given.dtype()));
      bind(homes_.back(), residence_of(given).device);
    }
    {
      gradients::Recording recording(tape_);
      for (const NDArray& argument : arguments) from_.push_back(recording.follow(argument));
      results = function(arguments);
      for (const NDArray& result : results) {
        is_followed(operation, result);  // which refuses another thread's
        to_.push_back(recording.place_of(result));
      }
    }
    arguments.clear();
    tape_.stop(is_kept);
    if (tape_.copied_out.empty()) return;
    behind_numbers_ = tape_.sources_of(tape_.copied_out);
    for (const Place& result : to_) {
      if (result.variable != nullptr) behind_results_.insert(result.variable);
    }
    behind_results_ = tape_.sources_of(std::move(behind_results_));
  }

  /// The gradients by the arguments. `seed` adds those by the results.
  template <class Seed, class Go>
  Leaves pull(Seed seed, Go go) const {
    detail::Deferral deferral;
    Leaves found;
    {
      Adjoints adjoints;
      seed([&](std::size_t k, const NDArray& gradient) {
        const Beside beside(gradient);
        if (to_[k].variable != nullptr) adjoints.add(to_[k], gradient);
      });
      go(adjoints);
      for (std::size_t k = 0; k < from_.size(); ++k) found.push_back(gradient_by(k, adjoints));
    }
    deferral.finish();
    return found;
  }
  template <class Seed>
  Leaves pull(Seed seed) const {
    return pull(seed, [&](Adjoints& adjoints) { tape_.go_back(adjoints); });
  }
  template <class Seed>
  Leaves pull_once(Seed seed) {
    return pull(seed, [&](Adjoints& adjoints) { tape_.unwind(adjoints); });
  }

  const gradients::Layout& layout_of_result(std::size_t k) const { return *to_[k].view.layout; }
  std::size_t result_count() const { return to_.size(); }

  Leaves results;

private:
  NDArray gradient_by(std::size_t k, Adjoints& adjoints) const {
    const Beside beside(homes_[k]);
    const gradients::Layout& layout = *from_[k].view.layout;
    NDArray gradient =
        adjoints.has(from_[k]) ? adjoints.take(from_[k]) : zeros(layout.shape, layout.dtype);
    const Variable* variable = from_[k].variable;
    if (behind_numbers_.contains(variable) &&
        (!behind_results_.contains(variable) || (tape_.has_put_back && !any_of(gradient)))) {
      fail<ValueError>(operation_, "the result depends on the argument of shape ", layout.shape,
                       " only through numbers, as from item, to_vector or printing, which no "
                       "gradient follows; keep them as arrays, as in `if (x > 0)`, or take them "
                       "from its stop_gradient()");
    }
    const bool is_own = is_sole_owner(gradient) && gradient.is_writable() && is_dense(gradient) &&
                        detail::Access::buffer(gradient)->count(Holder::tape) == 0;
    if (!is_own) return copy_as(gradient, layout.dtype);
    detail::Access::set_view(gradient, false);
    return gradient;
  }

  std::string_view operation_;
  gradients::Tape tape_;
  Leaves homes_;  // an empty array beside each argument
  std::vector<Place> from_;
  std::vector<Place> to_;
  gradients::Tape::Variables behind_numbers_, behind_results_;  // if any were copied out
};

void require_real_result(std::string_view operation, const NDArray& result) {
  if (is_floating(result.dtype())) return;
  fail<DTypeError>(operation, "the result is ", result.dtype(),
                   is_complex(result.dtype()) ? "; return its real(), imag() or abs(), or use vjp"
                                              : ", which has no gradient; return floats");
}

}  // namespace

Leaves detail::value_and_gradients(LeafFunction function, const Leaves& at) {
  RecordedCall call("grad", function, at, false);
  const NDArray value = call.results[0];
  if (value.size() != 1) {
    fail<ShapeError>("grad", "the result has shape ", value.shape(),
                     "; return one element, such as a sum, or use jacobian or vjp");
  }
  require_real_result("grad", value);
  Leaves found = call.pull_once([&](auto add) { add(0, ones_like(value)); });
  found.insert(found.begin(), value);
  return found;
}

std::function<Leaves(const Leaves&)> detail::pullback_at(LeafFunction function, const Leaves& at) {
  const auto call = std::make_shared<RecordedCall>("vjp", function, at, true);
  call->results.clear();
  return [call](const Leaves& given) {
    if (given.size() != call->result_count()) {
      fail<ValueError>("vjp", given.size(), " gradients for ", call->result_count(),
                       " results; give one for each");
    }
    for (std::size_t k = 0; k < given.size(); ++k) {
      const gradients::Layout& result = call->layout_of_result(k);
      if (given[k].shape() != result.shape) {
        fail<ShapeError>("vjp", "the gradient has shape ", given[k].shape(), " and the result ",
                         result.shape, "; they must agree");
      }
      if (is_complex(given[k].dtype()) && !is_complex(result.dtype)) {
        fail<DTypeError>("vjp", "the gradient is ", given[k].dtype(), " and the result ",
                         result.dtype, "; give a real one");
      }
    }
    return call->pull([&](auto add) {
      for (std::size_t k = 0; k < given.size(); ++k) add(k, given[k]);
    });
  };
}

std::vector<Leaves> detail::jacobians(LeafFunction function, const Leaves& at) {
  const RecordedCall call("jacobian", function, at, false);
  std::vector<Leaves> all_rows;
  for (std::size_t k = 0; k < call.results.size(); ++k) {
    const NDArray& result = call.results[k];
    require_real_result("jacobian", result);
    const Beside beside(result);
    Leaves& rows = all_rows.emplace_back();
    for (const NDArray& argument : at)
      rows.push_back(
          allocate("jacobian", joined(result.shape(), argument.shape()), argument.dtype()));
    for (Index i = 0; i < result.size(); ++i) {
      const NDArray unit = zeros(result.shape(), result.dtype());
      fill_with(1, make_view(unit, {}, {}, i));
      const Leaves row = call.pull([&](auto add) { add(k, unit); });
      for (std::size_t j = 0; j < at.size(); ++j) {
        const Shape& shape = at[j].shape();
        copy_into(row[j],
                  make_view(rows[j], shape, dense_strides(shape, Order::c), i * at[j].size()));
      }
    }
  }
  return all_rows;
}

void detail::require_form(const Named<NDArray>& given, const Named<NDArray>& result) {
  for (const auto& entry : result) {
    if (!given.contains(entry.first))
      fail<ValueError>("vjp", "there is no gradient for the result \"", entry.first,
                       "\"; give one for each");
  }
}

NDArray detail::call_with_gradient(
    FunctionRef<NDArray(const Leaves&)> function,
    std::function<Leaves(const NDArray&, const NDArray&, const Leaves&)> pullback,
    const Leaves& arguments) {
  constexpr std::string_view operation = "custom_gradient";
  Leaves constants;
  for (const NDArray& argument : arguments)
    constants.push_back(as_constant(operation, argument).read_only());
  NDArray result = function(constants);
  if (is_followed(operation, result)) {
    fail<ValueError>(
        operation, "the result, of shape ", result.shape(),
        ", depends on a captured array that a gradient follows; pass that as an argument");
  }
  if (Recorder::current() == nullptr) return result;
  const auto checked = [pullback = std::move(pullback), operation](const Pull& pull) {
    Leaves found = pullback(pull.gradient, pull.result, pull.inputs);
    if (found.size() != pull.inputs.size()) {
      fail<ValueError>(operation, "the pullback gave ", found.size(), " gradients for ",
                       pull.inputs.size(), " arguments; give one for each");
    }
    for (std::size_t k = 0; k < found.size(); ++k) {
      if (!pull.is_wanted[k]) continue;
      if (!broadcasts_to(pull.inputs[k].shape(), found[k].shape())) {
        fail<ShapeError>(operation, "the pullback gave shape ", found[k].shape(), " for argument ",
                         k, " of shape ", pull.inputs[k].shape(),
                         "; give that, or one to which it broadcasts");
      }
      // The program may keep and write what it gave.
      found[k] = copy_as(found[k], found[k].dtype());
    }
    return found;
  };
  return with_gradient(operation, unfollowed_copy(result), arguments, checked);
}

NDArray stop_gradient(const NDArray& array) { return unfollowed_copy(array); }

}  // namespace ndx
