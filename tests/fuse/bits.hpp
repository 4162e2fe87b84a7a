#pragma once

#include <cmath>

#include "base/elements.hpp"
#include "ndx/ndx.hpp"

namespace ndx::test {

/// Enough elements for their work to be deferred.
inline constexpr Index many = 20'000;

/// Any NaN matches any other, as which operand's survives depends on the instruction.
inline bool same_bits(const NDArray& a, const NDArray& b) {
  if (a.shape() != b.shape() || a.dtype() != b.dtype()) return false;
  const auto plain = [](const NDArray& x) {
    NDArray copy = x.dtype() == DType::bfloat16 ? x.astype(DType::float32) : x.copy();
    if (is_inexact(x.dtype())) copy[isnan(x)] = NAN;
    return to_npy(copy);
  };
  return plain(a) == plain(b);
}

}  // namespace ndx::test
