// The stable sort of unsigned keys, on which all sorting rests.
#pragma once

#include "launch/tensor.hpp"

namespace ndx::cuda {

/// Sorts each line along the last axis, by the low `bits` of keys of 4 or 8 bytes that have no
/// others set. The int64 values, unless they are null, move with their keys. Both are contiguous,
/// and are replaced by new arrays.
void sort_keys(Gpu& gpu, Tensor& keys, Tensor& values, int bits);

}  // namespace ndx::cuda
