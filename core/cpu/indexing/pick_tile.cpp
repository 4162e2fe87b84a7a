#include "cpu/indexing/pick_tile.hpp"

#include <cstring>
#include <utility>

#include "cpu/kernels/tiles.hpp"

namespace ndx::cpu {
namespace {

/// Where an element comes from, and where it goes.
template <Direction direction>
std::pair<std::byte*, std::byte*> ends_of(const PickTile& tile, Index pick, Index element) {
  std::byte* indexed =
      tile.indexed + (tile.offsets[pick] * tile.scale + element * tile.indexed_stride);
  std::byte* packed = tile.packed + (pick * tile.pick_stride + element * tile.packed_stride);
  return direction == Direction::gather ? std::pair(indexed, packed) : std::pair(packed, indexed);
}

/// A `fixed_width` of 0 stands for the tile's own.
template <Direction direction, Walk walk, Index fixed_width>
void move_elements(const PickTile& shared) {
  const PickTile tile = shared;  // which no store below can alias
  const auto move = [&tile](Index pick, Index element) {
    const auto [from, to] = ends_of<direction>(tile, pick, element);
    std::memcpy(to, from, fixed_width != 0 ? fixed_width : tile.width);
  };
  if constexpr (walk == Walk::across_picks) {
    for (Index element = 0; element < tile.length; ++element) {
      for (Index pick = 0; pick < tile.picks; ++pick) move(pick, element);
    }
  } else {
    for (Index pick = 0; pick < tile.picks; ++pick) {
      for (Index element = 0; element < tile.length; ++element) move(pick, element);
    }
  }
}

template <Direction direction>
void move_lines(const PickTile& tile) {
  const kernels::TileCopy copy = kernels::tile_copy(tile.width);
  kernels::Steps from_steps{0, tile.indexed_stride / tile.width};
  kernels::Steps to_steps{0, tile.packed_stride / tile.width};
  if (direction == Direction::scatter) std::swap(from_steps, to_steps);
  for (Index pick = 0; pick < tile.picks; ++pick) {
    const auto [from, to] = ends_of<direction>(tile, pick, 0);
    copy(to, to_steps, from, from_steps, 1, tile.length);
  }
}

template <Direction direction, bool streams>
void move_runs(const PickTile& tile) {
  for (Index pick = 0; pick < tile.picks; ++pick) {
    const auto [from, to] = ends_of<direction>(tile, pick, 0);
    if constexpr (streams) {
      kernels::stream_bytes(to, from, tile.length * tile.width);
    } else {
      std::memcpy(to, from, tile.length * tile.width);
    }
  }
}

template <Direction direction, Walk walk>
PickMover element_mover(Index width) {
  switch (width) {
    case 1: return move_elements<direction, walk, 1>;
    case 2: return move_elements<direction, walk, 2>;
    case 3: return move_elements<direction, walk, 3>;
    case 4: return move_elements<direction, walk, 4>;
    case 8: return move_elements<direction, walk, 8>;
    case 12: return move_elements<direction, walk, 12>;
    case 16: return move_elements<direction, walk, 16>;
    case 24: return move_elements<direction, walk, 24>;
    case 32: return move_elements<direction, walk, 32>;
    default: return move_elements<direction, walk, 0>;
  }
}

template <Direction direction>
PickMover mover_for(Walk walk, Index width) {
  switch (walk) {
    case Walk::across_picks: return element_mover<direction, Walk::across_picks>(width);
    case Walk::along_lines: return element_mover<direction, Walk::along_lines>(width);
    case Walk::whole_lines: return move_lines<direction>;
    case Walk::runs: return move_runs<direction, false>;
    case Walk::streamed_runs: break;
  }
  return move_runs<direction, true>;
}

}  // namespace

PickMover pick_mover(Direction direction, Walk walk, Index width) {
  return direction == Direction::gather ? mover_for<Direction::gather>(walk, width)
                                        : mover_for<Direction::scatter>(walk, width);
}

}  // namespace ndx::cpu
