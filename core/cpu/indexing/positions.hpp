// Positions count the elements of a shape in C order.
#pragma once

#include "ndx/ndarray.hpp"

namespace ndx::cpu {

/// Writes where each position lies under some strides, at `step` elements from the last. The
/// positions are int64 in C order, and lie within the shape.
void locate_positions(const NDArray& positions, const Shape&, const Shape& strides, Index* out,
                      Index step = 1);

}  // namespace ndx::cpu
