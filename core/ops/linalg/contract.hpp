// Sums of products over any axes, as matrix products.
#pragma once

#include <string_view>
#include <vector>

#include "ndx/ndarray.hpp"

namespace ndx::dense {

/// The part that each axis of an operand plays.
struct Roles {
  std::vector<int> batch;   ///< paired with the other's, and kept
  std::vector<int> free;    ///< its own, and kept
  std::vector<int> summed;  ///< paired with the other's, and summed
};

/// The result has the batch axes, a's free ones, and b's. Summed axes must have equal sizes, and
/// batch axes must broadcast.
NDArray contract(std::string_view operation, const NDArray& a, const Roles& of_a, const NDArray& b,
                 const Roles& of_b);

}  // namespace ndx::dense
