// What ndx/_transforms.py builds fuse and the gradients on. A function here takes and gives flat
// lists.
#include <memory>

#include "functions/families.hpp"
#include "ndx/fuse.hpp"
#include "ndx/gradients.hpp"

namespace ndx::python {

using detail::Leaves;

struct Pullback {
  std::function<Leaves(const Leaves&)> pull;
};
NDX_CLASS(Pullback, "ndx._core._Pullback");

namespace {

/// A Python function of lists of arrays, which may be called, copied and dropped without the GIL.
class ListFunction {
public:
  explicit ListFunction(nb::handle function)
      : function_(function.inc_ref().ptr(), [](PyObject* last) {
          if (Py_IsInitialized() == 0) return;
          const Locked locked;
          Py_DECREF(last);
        }) {}

  Leaves operator()(const Leaves& arguments) const {
    static const Place place{"grad", "what a function or a pullback gave", "arrays or numbers"};
    const Locked locked;
    return Parameter<Leaves>::read(
        call_back(function_.get(), nb::make_tuple(object_for(arguments))), place);
  }

private:
  std::shared_ptr<PyObject> function_;
};

}  // namespace

void define_transforms(const Scope& m) {
  m.quick("_call_fused(function)", "Calls it with its work deferred.", [](nb::handle function) {
    detail::Deferral deferral;
    nb::object result = call_back(function, nb::tuple());
    const Unlocked unlocked;
    deferral.finish();
    return result;
  });
  m.quick("_value_and_gradients(function, at)", "The value, and then the gradients.",
          [](nb::handle given, InList at) {
            const ListFunction function(given);
            const Unlocked unlocked;
            return detail::value_and_gradients(function, at);
          });
  m.quick("_jacobians(function, at)", "By the result, and then by the argument.",
          [](nb::handle given, InList at) {
            const ListFunction function(given);
            const Unlocked unlocked;
            return detail::jacobians(function, at);
          });
  const Scope type(nb::class_<Pullback>(m.object(), "_Pullback"));
  type.slow("__call__(self, gradients)", "From those by the results to those by the arguments.",
            [](const Pullback& self, InList gradients) { return self.pull(gradients); });
  m.quick("_pullback_at(function, at)", "Calls it, and keeps the tape.",
          [](nb::handle given, InList at) {
            const ListFunction function(given);
            const Unlocked unlocked;
            return Pullback{detail::pullback_at(function, at)};
          });
  m.quick("_call_with_gradient(function, pullback, arguments)",
          "The pullback's list is the gradient, the result and the arguments.",
          [](nb::handle given, nb::handle back, InList arguments) {
            const ListFunction function(given);
            const auto pullback = [pull = ListFunction(back)](In gradient, In result, Leaves list) {
              list.insert(list.begin(), {gradient, result});
              return pull(list);
            };
            const Unlocked unlocked;
            return detail::call_with_gradient([&](InList list) { return function(list).at(0); },
                                              pullback, arguments);
          });
  m.def("stop_gradient(x)", "A copy that every gradient takes for a constant.",
        [](In x) { return stop_gradient(x); });
}

}  // namespace ndx::python
