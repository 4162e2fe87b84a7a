// The loops of evenly spaced numbers.
#pragma once

#include <cstdint>

#include "ndx/abi/primitives/generation.hpp"
#include "ndx/shape.hpp"

namespace ndx::kernels {

/// Writes the lowest `bytes` bytes of `first + i * step`, for i from 0 up to `count`.
void count_wholes(std::uint64_t first, std::uint64_t step, Index bytes, void* to, Index count);

/// Writes `count` values by the sequence's formula alone, from number `begin` on.
void count_reals(const abi::RealSequence&, Index begin, double* to, int count);

}  // namespace ndx::kernels
