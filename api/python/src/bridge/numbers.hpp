// Between Python's numbers and ndx's.
#pragma once

#include <optional>

#include "bridge/errors.hpp"
#include "ndx/ndarray.hpp"

namespace ndx::python {

/// Whether it is a bool, an int, a float or a complex. NumPy's scalars have dtypes, and so are
/// arrays.
inline bool is_number(nb::handle object) {
  PyObject* raw = object.ptr();
  return PyFloat_CheckExact(raw) || PyLong_Check(raw) || PyComplex_CheckExact(raw);
}

/// The value of such an object, or of a subclass's. An int beyond 64 bits becomes a float.
Scalar number_in(nb::handle);
/// Whether that has happened to it.
inline bool is_huge(nb::handle object, const Scalar& number) {
  return number.dtype() == DType::float64 && PyLong_Check(object.ptr());
}
/// The error for such an int where no float will do.
[[noreturn]] void refuse_huge(std::string_view operation, const Scalar&);

nb::object number_object(const Scalar&);

/// The only element, or a TypeError.
Scalar only_number(std::string_view operation, const NDArray&);
/// The same where Python converts unasked, as in `math.sin(x)`. That would cut a gradient short
/// unseen, so it is a ValueError if one follows the array.
Scalar constant_in(std::string_view operation, const NDArray&);

/// The elements as nested lists.
nb::object nested_lists(const NDArray&);

}  // namespace ndx::python
