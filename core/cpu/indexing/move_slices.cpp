// Slices move line by line along their densest axis, and their other axes count planes. In a plane
// of the grid, each column is the line of one pick.
#include <algorithm>
#include <cstdlib>

#include "base/threads.hpp"
#include "cpu/indexing/slice_list.hpp"
#include "cpu/iterate/loop_nest.hpp"
#include "cpu/iterate/tile_grid.hpp"
#include "cpu/kernels/tiles.hpp"

namespace ndx::cpu {
namespace {

/// The operands of the nest.
constexpr int indexed_side = 0;
constexpr int packed_side = 1;

/// A contiguous run of up to this size is moved as one wide element.
constexpr Index widest_element = 256;
/// Shorter lines are neither streamed nor shared among threads.
constexpr Index long_line_bytes = 1024;
constexpr Index pick_tile_elements = 4096;

/// As when columns of a matrix are picked: each cache line holds parts of several slices.
bool slices_interleave(const PickTile& whole, const SliceList& slices) {
  return whole.indexed_stride > slices.shortest_stride;
}

bool picks_are_dense(const PickTile& whole) {
  return std::abs(whole.pick_stride) <= std::abs(whole.packed_stride);
}

/// How much of each line a tile takes, if `sharers` threads must find their work along the lines.
Index tile_length(const PickTile& whole, bool interleaves, int sharers) {
  const Index long_line = quotient(long_line_bytes, whole.width);
  const Index wanted =
      !interleaves ? std::clamp(divide_up(whole.length, sharers), long_line, 64 * long_line)
      : picks_are_dense(whole) ? std::clamp<Index>(pick_tile_elements / whole.picks, 1, 256)
                               : std::max<Index>(64 / whole.width, 8);
  return std::min(wanted, whole.length);
}

Walk choose_walk(const PickTile& whole, Index length, bool interleaves, bool is_widened,
                 bool may_stream) {
  if ((whole.length < 8 || (interleaves && picks_are_dense(whole))) &&
      whole.picks >= std::min<Index>(whole.length, 16)) {
    return Walk::across_picks;
  }
  if (is_widened) return Walk::along_lines;
  if (whole.indexed_stride != whole.width || whole.packed_stride != whole.width)
    return length >= 32 ? Walk::whole_lines : Walk::along_lines;
  return may_stream && whole.length * whole.width >= long_line_bytes ? Walk::streamed_runs
                                                                     : Walk::runs;
}

}  // namespace

void move_slices(Direction direction, const SliceList& slices, const NDArray& packed,
                 const Packing& packing, bool are_distinct) {
  const Index bytes = itemsize(packed.dtype());
  LoopNest nest(2);
  for (int axis = rank_of(slices.shape); axis-- > 0;) {
    Index* strides = nest.add_outer_axis(slices.shape[axis]);
    strides[indexed_side] = slices.strides[axis] * bytes;
    strides[packed_side] = packing.strides[axis] * bytes;
  }
  nest.sort_by(indexed_side);
  nest.merge();
  const bool widens = nest[0].strides[indexed_side] == bytes &&
                      nest[0].strides[packed_side] == bytes &&
                      nest[0].size * bytes <= widest_element;
  const int line_axis = widens ? 1 : 0;
  const PickTile whole{.indexed = bytes_of(slices.indexed),
                       .packed = bytes_of(packed),
                       .indexed_stride = nest[line_axis].strides[indexed_side],
                       .packed_stride = nest[line_axis].strides[packed_side],
                       .pick_stride = packing.pick_stride * bytes,
                       .offsets = elements_of<Index>(slices.offsets),
                       .scale = slices.scale,
                       .picks = slices.offsets.size(),
                       .length = nest[line_axis].size,
                       .width = widens ? nest[0].size * bytes : bytes};

  const Index moved_bytes = std::min(whole.picks * nest.count_from(0), Index{1} << 40) * bytes;
  const int threads = threads_for(moved_bytes * 2 + whole.picks * 16);
  // Repeated picks must be written in order, so one thread takes a whole band of tiles.
  const bool splits_picks = direction == Direction::gather || are_distinct;
  const bool interleaves = slices_interleave(whole, slices);
  const Index length = tile_length(whole, interleaves, splits_picks ? 1 : threads);
  const Walk walk =
      choose_walk(whole, length, interleaves, widens,
                  direction == Direction::gather && moved_bytes >= kernels::streamed_copy_bytes);
  const PickMover move = pick_mover(direction, walk, whole.width);
  const TileGrid grid(nest.count_from(line_axis + 1), {whole.length, whole.picks},
                      {length, divide_up(pick_tile_elements, length)});

  const Index together = splits_picks ? 1 : grid.across();
  parallel_for(quotient(grid.count(), together), threads, [&](Index first, Index end) {
    grid.for_each(first * together, end * together, [&](const TileArea& area) {
      Offsets corner;
      nest.locate(line_axis + 1, area.plane, corner);
      PickTile tile = whole;
      tile.indexed += corner[indexed_side] + area.row * tile.indexed_stride;
      tile.packed +=
          corner[packed_side] + area.row * tile.packed_stride + area.column * tile.pick_stride;
      tile.offsets += area.column;
      tile.picks = area.columns;
      tile.length = area.rows;
      move(tile);
    });
    if (walk == Walk::streamed_runs) kernels::finish_streaming();
  });
}

}  // namespace ndx::cpu
