#pragma once

#include <string_view>

#include "ndx/ndarray.hpp"

namespace ndx::dense {

/// matmul, under the caller's name.
NDArray multiply_stacks(std::string_view operation, const NDArray& a, const NDArray& b);

}  // namespace ndx::dense
