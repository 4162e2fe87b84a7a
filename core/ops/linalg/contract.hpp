// Sums of products over any axes, as matrix products.
#pragma once

#include <string_view>

#include "ndx/ndarray.hpp"

namespace ndx::dense {

/// The part that each axis of an operand plays.
struct Roles {
  Shape batch;   ///< paired with the other's, and kept
  Shape free;    ///< its own, and kept
  Shape summed;  ///< paired with the other's, and summed
};

Shape sizes_of(const NDArray&, const Shape& axes);

/// The result has the batch axes, a's free ones, and b's. Summed axes must have equal sizes, and
/// batch axes must broadcast. A view that repeats its elements is copied, if at all, in slices.
NDArray contract(std::string_view operation, const NDArray& a, const Roles& of_a, const NDArray& b,
                 const Roles& of_b);

}  // namespace ndx::dense
