// Between C++ exceptions and Python's.
#pragma once

#include <nanobind/nanobind.h>

#include <stdexcept>

#include "base/message.hpp"

namespace ndx::python {

namespace nb = nanobind;

/// Becomes one of Python's built-in exceptions. It may be thrown without the GIL.
struct Refusal : std::runtime_error {
  Refusal(PyObject* builtin, const std::string& message) : runtime_error(message), type(builtin) {}

  PyObject* type;
};

/// As fail(), for such an exception.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(PyObject* type, std::string_view operation,
                                                   const Parts&... parts) {
  throw Refusal(type, text(operation, ": ", parts...));
}

/// Takes over the new reference that a call of Python's C API gave, or throws that call's error.
inline nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

inline const char* class_name(nb::handle object) { return Py_TYPE(object.ptr())->tp_name; }

/// Makes the exception that is being handled Python's.
void set_python_error();

/// Runs the body of a type's slot, which must not throw.
template <class Result, class Body>
[[gnu::always_inline]] inline Result guarded(Result failed, Body body) {
  try {
    return body();
  } catch (...) {
    set_python_error();
    return failed;
  }
}
template <class Body>
[[gnu::always_inline]] inline PyObject* guarded(Body body) {
  return guarded<PyObject*>(nullptr, [&] { return body().release().ptr(); });
}

/// Adds ndx's exceptions to the module.
void define_errors(nb::module_&);

}  // namespace ndx::python
