/// \file
/// Joining arrays.
#pragma once

#include <vector>

#include "ndx/ndarray.hpp"

namespace ndx {

/// Joins one or more arrays along an axis, promoting their dtypes. Their other sizes must agree.
NDX_API NDArray concat(const std::vector<NDArray>&, int axis = 0);

}  // namespace ndx
