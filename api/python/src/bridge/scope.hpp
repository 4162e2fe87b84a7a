// Defines Python functions and methods from a signature, a docstring and a lambda.
#pragma once

#include <functional>
#include <string_view>
#include <type_traits>

#include "bridge/results.hpp"

namespace ndx::python {

enum class Gil {
  by_work,  ///< given up if the arguments are large, and none is a Python object
  kept,
  released,
};

/// One function: its types for the stubs, and how to call it.
struct Definition {
  std::string name, doc, result;
  std::vector<Place> places;
  std::vector<std::string> defaults;  // in Python, or empty
  std::function<nb::object(const Place*, const nb::handle*)> call;
};

/// A module, or a class whose methods then take `self` first. A signature is written as in Python,
/// but without types, as in "sum(x, axis=None)". Its parameters are those of the lambda, read by
/// Parameter.
class Scope {
public:
  explicit Scope(nb::handle scope) : scope_(scope) {}

  nb::handle object() const { return scope_; }
  Scope submodule(const char* name, const char* doc) const {
    return Scope(nb::borrow<nb::module_>(scope_).def_submodule(name, doc));
  }

  template <class Function>
  const Definition& def(std::string_view signature, const char* doc, Function function) const {
    return add(define<Gil::by_work>(signature, doc, function, &Function::operator()));
  }
  /// For what takes no longer on large arrays, as a view does.
  template <class Function>
  const Definition& quick(std::string_view signature, const char* doc, Function function) const {
    return add(define<Gil::kept>(signature, doc, function, &Function::operator()));
  }
  /// For what may be long whatever its arguments are.
  template <class Function>
  const Definition& slow(std::string_view signature, const char* doc, Function function) const {
    return add(define<Gil::released>(signature, doc, function, &Function::operator()));
  }
  template <class Function>
  void property(std::string_view name, const char* doc, Function function) const {
    add_property(define<Gil::kept>(text(name, "(self)"), doc, function, &Function::operator()));
  }
  /// The lambda takes the arguments after `self`, and returns the new object.
  template <class Function>
  void constructor(std::string_view parameters, const char* doc, Function function) const {
    construct(parameters, doc, function, &Function::operator());
  }

  /// Adds a function that is already defined elsewhere. In a class its first parameter becomes
  /// `self`.
  const Definition& add(const Definition&) const;

private:
  template <class T>
  using ParameterFor = Parameter<std::remove_cvref_t<T>>;

  /// The definitions last as long as the process.
  static Definition& new_definition(std::string_view signature, const char* doc,
                                    std::initializer_list<std::string> types, std::string result);
  void add_property(const Definition&) const;

  template <Gil gil, class... Arguments, class Function, std::size_t... k>
  static nb::object invoke(const Function& function, [[maybe_unused]] const Place* places,
                           [[maybe_unused]] const nb::handle* given, std::index_sequence<k...>) {
    const auto run = [&](auto&&... arguments) {
      constexpr bool needs_python = (std::is_same_v<Arguments, nb::handle> || ...);
      Work work;
      if constexpr (gil == Gil::by_work && !needs_python)
        (weigh(work, std::as_const(arguments)), ...);
      const Unlocked unlocked(gil == Gil::released || work.is_long());
      return function(arguments...);
    };
    using Returned = std::remove_const_t<std::invoke_result_t<Function, Arguments...>>;
    if constexpr (std::is_void_v<Returned>) {
      run(ParameterFor<Arguments>::read(given[k], places[k])...);
      return nb::none();
    } else if constexpr (std::is_same_v<Returned, NDArray> && sizeof...(k) > 0) {
      return new_array([&] {
        return apart_from(given[0], run(ParameterFor<Arguments>::read(given[k], places[k])...));
      });
    } else {
      return Result<Returned>::write(run(ParameterFor<Arguments>::read(given[k], places[k])...));
    }
  }

  template <Gil gil, class Function, class Returned, class... Arguments>
  static const Definition& define(std::string_view signature, const char* doc, Function function,
                                  Returned (Function::*)(Arguments...) const) {
    Definition& definition = new_definition(signature, doc, {ParameterFor<Arguments>::type()...},
                                            Result<std::remove_const_t<Returned>>::type());
    definition.call = [function](const Place* places, const nb::handle* given) {
      return invoke<gil, Arguments...>(function, places, given,
                                       std::index_sequence_for<Arguments...>());
    };
    return definition;
  }

  template <class Function, class T, class... Arguments>
  void construct(std::string_view parameters, const char* doc, Function function,
                 T (Function::*)(Arguments...) const) const {
    quick(text("__init__(self", parameters.empty() ? "" : ", ", parameters, ")"), doc,
          [function](nb::handle self, Arguments... arguments) {
            if (!nb::isinstance<T>(self) || nb::inst_ready(self))
              refuse(PyExc_TypeError, "__init__",
                     "the object has been made already; make a new one");
            new (nb::inst_ptr<T>(self)) T(function(arguments...));
            nb::inst_mark_ready(self);
          });
  }

  nb::handle scope_;
};

/// The class NDArray.
inline Scope array_methods() { return Scope(reinterpret_cast<PyObject*>(array_type)); }
/// Makes a function a method of arrays too.
inline void as_method(const Definition& definition) { array_methods().add(definition); }

}  // namespace ndx::python
