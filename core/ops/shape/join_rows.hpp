// The loop behind concat, stack and their kin.
#pragma once

#include <vector>

#include "ndx/ndarray.hpp"

namespace ndx {

/// Sees each array as a matrix whose rows are counted by its first `leading_axes` axes, which all
/// have in common, and puts those matrices side by side in `result`, a new array in C order.
void join_rows(const std::vector<NDArray>&, int leading_axes, const NDArray& result);

}  // namespace ndx
