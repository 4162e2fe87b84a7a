// How variances, covariances and norms keep their squares within the range of a double.
#pragma once

namespace ndx {

/// Sizes from the inverse of this up to it need no scale.
inline constexpr double largest_unscaled = 0x1p400;
/// Larger ones are divided by this, and smaller ones multiplied.
inline constexpr double squaring_factor = 0x1p600;

/// A power of two by which float64 values up to this size can be multiplied, so that their
/// differences can be squared and summed within the range.
constexpr double squaring_scale(double size) {
  if (size > largest_unscaled) return 1 / squaring_factor;
  return size > 0 && size < 1 / largest_unscaled ? squaring_factor : 1;
}

}  // namespace ndx
