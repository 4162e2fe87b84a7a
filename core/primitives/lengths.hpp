// The lengths that Fourier transforms are fastest for.
#pragma once

#include <algorithm>

#include "ndx/shape.hpp"

namespace ndx {

/// The least length from `least` on, which is at most 2^59, that is `multiple` times powers of 2, 3
/// and 5.
constexpr Index smooth_length(Index least, Index multiple = 1) {
  Index best = multiple;
  while (best < least) best *= 2;
  for (Index fives = multiple; fives < best; fives *= 5) {
    for (Index threes = fives; threes < best; threes *= 3) {
      Index length = threes;
      while (length < least) length *= 2;
      best = std::min(best, length);
    }
  }
  return best;
}

/// Such a length that is even and, unless it is short, splits into whole vectors.
constexpr Index fast_length(Index least) {
  return smooth_length(least, least > 2048 ? 128 : least > 64 ? 16 : 2);
}

}  // namespace ndx
