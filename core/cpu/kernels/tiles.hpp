// Moving elements without looking at them.
#pragma once

#include "ndx/shape.hpp"

namespace ndx::kernels {

/// The distances between the rows and between the columns of a tile, in elements.
struct Steps {
  Index row;
  Index column;

  Steps swapped() const { return {column, row}; }
};

/// Copies a tile between any two layouts that do not overlap. Transposes, broadcasts, reversed rows
/// and rows of 2 to 4 elements have vector loops.
using TileCopy = void (*)(void* to, Steps to_steps, const void* from, Steps from_steps, Index rows,
                          Index columns);
TileCopy tile_copy(Index element_bytes);

/// A copy of this size would not stay in the cache, and is better streamed past it.
inline constexpr Index streamed_copy_bytes = Index{16} << 20;

/// memcpy past the cache, which saves reading the target first. A thread that has streamed must
/// call finish_streaming before another reads what it wrote.
void stream_bytes(void* to, const void* from, Index bytes);
void finish_streaming();

}  // namespace ndx::kernels
