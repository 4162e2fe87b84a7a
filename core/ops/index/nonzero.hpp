#pragma once

#include <string_view>

#include "ndx/ndarray.hpp"

namespace ndx {

/// flatnonzero(), for the operation that errors are to name.
NDArray nonzero_positions(std::string_view operation, const NDArray&);

}  // namespace ndx
