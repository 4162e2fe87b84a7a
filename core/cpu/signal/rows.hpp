// Transforms of contiguous rows that do not suit the lanes of vectors as they are: few or long
// ones, and those whose length has a large prime factor.
#pragma once

#include "ndx/abi/primitives/signal.hpp"
#include "ndx/shape.hpp"

namespace ndx::cpu {

/// Whether so many complex lines of that length are best transformed whole, one in each lane.
bool suits_lanes(DType real, Index n, Index lines, bool are_side_by_side);

/// `points` is the length of the transform. The two sides are packed, and apart.
void transform_rows(DType real, abi::Transform, Index points, double scale, const std::byte* from,
                    std::byte* to, Index rows);

}  // namespace ndx::cpu
