// base/squaring_scale.hpp, for operations that are made of others.
#pragma once

#include "base/squaring_scale.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/logic.hpp"

namespace ndx {

inline NDArray squaring_scale(const NDArray& sizes) {
  return where(sizes > largest_unscaled, 1 / squaring_factor,
               where((sizes > 0) & (sizes < 1 / largest_unscaled), squaring_factor, 1.0));
}

}  // namespace ndx
