// What stands between the brackets of `a[...]`.
#pragma once

#include <vector>

#include "bridge/errors.hpp"
#include "ndx/subscript.hpp"

namespace ndx::python {

/// The integers, slices, None and Ellipsis of a key. Anything else is an IndexError.
std::vector<Subscript> basic_subscripts(nb::handle key);

}  // namespace ndx::python
