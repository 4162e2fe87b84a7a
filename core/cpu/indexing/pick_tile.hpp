// The inner loops of gather and scatter.
#pragma once

#include <cstddef>

#include "ndx/shape.hpp"

namespace ndx::cpu {

enum class Direction { gather, scatter };

/// One line from each of some slices, on both sides. Strides count bytes.
struct PickTile {
  std::byte* indexed;
  std::byte* packed;
  Index indexed_stride;  // along a line
  Index packed_stride;   // likewise
  Index pick_stride;     // on the packed side
  const Index* offsets;  // on the indexed side, each times `scale`
  Index scale;
  Index picks;
  Index length;  // of a line
  Index width;   // of an element
};

/// The order in which a tile is moved.
enum class Walk {
  across_picks,   // one element of every line, and then the next
  along_lines,    // element by element
  whole_lines,    // with the tile kernel, which knows only the widths of dtypes
  runs,           // for lines that are contiguous on both sides
  streamed_runs,  // the same past the cache
};

using PickMover = void (*)(const PickTile&);
PickMover pick_mover(Direction, Walk, Index width);

}  // namespace ndx::cpu
