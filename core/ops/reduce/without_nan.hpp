#pragma once

#include "base/elements.hpp"
#include "ndx/logic.hpp"

namespace ndx {

inline NDArray without_nan(const NDArray& x, double substitute) {
  return is_inexact(x.dtype()) ? where(isnan(x), substitute, x) : x;
}

}  // namespace ndx
