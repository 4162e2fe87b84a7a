// Python's buffer protocol, in both directions.
#pragma once

#include <optional>

#include "bridge/array.hpp"

namespace ndx::python {

inline bool is_masked(nb::handle object) { return nb::hasattr(object, "_mask"); }

/// A view of the object's buffer, which it holds until the last array over it goes. Elements that
/// are misaligned or in another byte order are copied if they may be. Nothing if they may not, or
/// if the object gives no buffer; a TypeError if its elements are not numbers.
std::optional<NDArray> from_buffer(nb::handle, bool may_copy);

}  // namespace ndx::python
