// How variances and covariances keep their squares within the range of a double.
#pragma once

#include "ndx/arithmetic.hpp"
#include "ndx/logic.hpp"

namespace ndx {

/// Powers of two by which float64 values up to these sizes can be multiplied, so that their
/// differences can be squared and summed within the range. It is 1 for ordinary sizes.
inline NDArray squaring_scale(const NDArray& sizes) {
  return where(sizes > 0x1p400, 0x1p-600, where((sizes > 0) & (sizes < 0x1p-400), 0x1p600, 1.0));
}

}  // namespace ndx
