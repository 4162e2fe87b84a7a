// The processors' bfloat16 instructions take subnormal numbers for 0, and give 0 for them.
#pragma once

#include "ndx/abi/primitives.hpp"

namespace ndx::onednn {

/// The lowest biased exponent among the elements of a bfloat16 array that are not 0. The array
/// is not empty, and the processor has AVX2.
int lowest_exponent(const abi::Array&);

/// Whether a factor, or a sum of products of such factors, could be subnormal in float32.
constexpr bool may_underflow(int exponent_of_a, int exponent_of_b) {
  constexpr int bias = 127, fraction_bits = 7;
  // Every sum is a multiple of the product of the factors' last places.
  return exponent_of_a == 0 || exponent_of_b == 0 ||
         exponent_of_a + exponent_of_b - 2 * (bias + fraction_bits) < 1 - bias;
}

}  // namespace ndx::onednn
