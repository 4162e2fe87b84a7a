// The Python objects of the dtypes.
#pragma once

#include <optional>

#include "bridge/errors.hpp"

namespace ndx::python {

/// There is one for each dtype.
nb::object dtype_object(DType);

/// From such an object, a name, one of Python's types of number, or a dtype or scalar type of
/// NumPy's.
std::optional<DType> dtype_named_by(nb::handle);

/// Adds the class and its objects to the module.
void define_dtypes(nb::module_&);

}  // namespace ndx::python
