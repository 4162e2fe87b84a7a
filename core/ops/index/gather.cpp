// Moving picked slices between their source, the "indexed" side, and an array in which they follow
// each other, the "packed" side.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "array/access.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/iterate/map.hpp"
#include "cpu/kernels/operations.hpp"
#include "cpu/kernels/tiles.hpp"
#include "ops/index/picks.hpp"
#include "ops/operands.hpp"

namespace ndx {
using namespace cpu;
namespace {

enum class Direction { gather, scatter };
enum Side { indexed, packed };

/// A contiguous run of up to this size is moved as one wide element.
constexpr Index widest_element = 256;
/// Shorter lines are neither streamed nor shared among threads.
constexpr Index long_line_bytes = 1024;

/// Some picks by some columns. Strides count bytes.
struct PickTile {
  std::byte* starts[2];
  Index column_strides[2];
  Index pick_stride;  // on the packed side
  const Index* offsets;
  Index picks;
  Index columns;
  Index width;
};

/// A `fixed_width` of 0 stands for the tile's own.
template <Direction direction, Index fixed_width>
void move_elements(const PickTile& shared, bool picks_innermost) {
  const PickTile tile = shared;  // which no store below can alias
  const auto move = [&tile](Index pick, Index column) {
    std::byte* slice =
        tile.starts[indexed] + (tile.offsets[pick] + column * tile.column_strides[indexed]);
    std::byte* other =
        tile.starts[packed] + (pick * tile.pick_stride + column * tile.column_strides[packed]);
    if constexpr (direction == Direction::scatter) std::swap(slice, other);
    std::memcpy(other, slice, fixed_width != 0 ? fixed_width : tile.width);
  };
  if (picks_innermost) {
    for (Index column = 0; column < tile.columns; ++column) {
      for (Index pick = 0; pick < tile.picks; ++pick) move(pick, column);
    }
  } else {
    for (Index pick = 0; pick < tile.picks; ++pick) {
      for (Index column = 0; column < tile.columns; ++column) move(pick, column);
    }
  }
}

template <Direction direction>
auto element_mover(Index width) {
  switch (width) {
    case 1: return move_elements<direction, 1>;
    case 2: return move_elements<direction, 2>;
    case 3: return move_elements<direction, 3>;
    case 4: return move_elements<direction, 4>;
    case 8: return move_elements<direction, 8>;
    case 12: return move_elements<direction, 12>;
    case 16: return move_elements<direction, 16>;
    case 24: return move_elements<direction, 24>;
    case 32: return move_elements<direction, 32>;
    default: return move_elements<direction, 0>;
  }
}

/// The loop, as tiles of picks by columns. The columns are the slices' densest axis in the source,
/// and their other axes count planes.
class Transfer {
public:
  /// `other` is the packed side, whose picks must step evenly, by `pick_stride` elements.
  Transfer(Direction direction, const Picks& picks, const NDArray& other, Index pick_stride)
      : direction_(direction), nest_(2) {
    const Index bytes = itemsize(other.dtype());
    const Index picked_stride = build_nest(picks, other);
    const auto is_contiguous = [&](int axis, Index width) {
      return nest_[axis].strides[indexed] == width && nest_[axis].strides[packed] == width;
    };
    const bool widens = is_contiguous(0, bytes) && nest_[0].size * bytes <= widest_element;
    const LoopAxis& line = nest_[widens ? 1 : 0];
    first_plane_axis_ = widens ? 2 : 1;
    whole_ = {{bytes_of(picks.source), bytes_of(other)},
              {line.strides[indexed], line.strides[packed]},
              pick_stride * bytes,
              picks.offsets.data<const Index>(),
              picks.offsets.size(),
              line.size,
              widens ? nest_[0].size * bytes : bytes};
    threads_ = threads_for(std::min(other.size(), Index{1} << 40) * bytes * 2 + whole_.picks * 16);
    // Repeated picks must be written in order, so by one thread.
    splits_picks_ = direction == Direction::gather || picks.are_distinct;
    shape_tiles(picked_stride);

    const bool has_lines = !widens && !picks_innermost_;
    moves_runs_ = has_lines && is_contiguous(0, bytes);
    if (has_lines && !moves_runs_ && tile_columns_ >= 32) copy_line_ = kernels::tile_copy(bytes);
    streams_ = moves_runs_ && direction == Direction::gather &&
               whole_.columns * bytes >= long_line_bytes &&
               other.size() * bytes >= kernels::streamed_copy_bytes;
  }

  void run() const {
    const Index pick_blocks = divide_up(whole_.picks, tile_picks_);
    const Index column_blocks = divide_up(whole_.columns, tile_columns_);
    const Index tiles_per_task = splits_picks_ ? 1 : pick_blocks;
    const Index tiles = nest_.count_from(first_plane_axis_) * column_blocks * pick_blocks;
    parallel_for(tiles / tiles_per_task, threads_, [&](Index first, Index end) {
      for (Index tile = first * tiles_per_task; tile < end * tiles_per_task; ++tile) {
        const Index band = quotient(tile, pick_blocks);
        const Index plane = quotient(band, column_blocks);
        run_tile(plane, (band - plane * column_blocks) * tile_columns_,
                 (tile - band * pick_blocks) * tile_picks_);
      }
      if (streams_) kernels::finish_streaming();
    });
  }

private:
  /// Returns the shortest stride among the indexed axes.
  Index build_nest(const Picks& picks, const NDArray& other) {
    const NDArray& source = picks.source;
    const Index bytes = itemsize(source.dtype());
    Index shortest = std::numeric_limits<Index>::max();
    int sliced = other.rank() - picks.offsets.rank();
    for (int axis = source.rank(); axis-- > 0;) {
      const Index stride = source.strides()[axis] * bytes;
      if (picks.is_indexed(axis)) {
        if (source.shape()[axis] > 1) shortest = std::min(shortest, std::abs(stride));
        continue;
      }
      --sliced;
      Index* strides = nest_.add_outer_axis(source.shape()[axis]);
      strides[indexed] = stride;
      strides[packed] =
          other.strides()[sliced < picks.place ? sliced : sliced + picks.offsets.rank()] * bytes;
    }
    nest_.sort_by(indexed);
    nest_.merge();
    return shortest;
  }

  void shape_tiles(Index picked_stride) {
    constexpr Index tile_elements = 4096;
    const Index width = whole_.width;
    // As when columns of a matrix are picked: each cache line holds parts of several slices.
    const bool slices_interleave = whole_.column_strides[indexed] > picked_stride;
    const bool picks_are_dense =
        std::abs(whole_.pick_stride) <= std::abs(whole_.column_strides[packed]);
    picks_innermost_ = (whole_.columns < 8 || (slices_interleave && picks_are_dense)) &&
                       whole_.picks >= std::min<Index>(whole_.columns, 16);
    if (!slices_interleave) {
      const Index share = splits_picks_ ? whole_.columns : divide_up(whole_.columns, threads_);
      tile_columns_ = std::clamp(share, long_line_bytes / width, 64 * long_line_bytes / width);
    } else if (picks_are_dense) {
      tile_columns_ = std::clamp<Index>(tile_elements / whole_.picks, 1, 256);
    } else {
      tile_columns_ = std::max<Index>(64 / width, 8);
    }
    tile_columns_ = std::min(tile_columns_, whole_.columns);
    tile_picks_ = divide_up(tile_elements, tile_columns_);
  }

  void run_tile(Index plane, Index column, Index pick) const {
    Offsets corner;
    nest_.locate(first_plane_axis_, plane, corner);
    PickTile tile = whole_;
    tile.starts[indexed] += corner[indexed] + column * tile.column_strides[indexed];
    tile.starts[packed] +=
        corner[packed] + column * tile.column_strides[packed] + pick * tile.pick_stride;
    tile.offsets += pick;
    tile.picks = std::min(tile_picks_, whole_.picks - pick);
    tile.columns = std::min(tile_columns_, whole_.columns - column);
    if (moves_runs_) return move_runs(tile);
    if (copy_line_ != nullptr) return move_lines(tile);
    (direction_ == Direction::gather
         ? element_mover<Direction::gather>(tile.width)
         : element_mover<Direction::scatter>(tile.width))(tile, picks_innermost_);
  }

  void move_runs(const PickTile& tile) const {
    for (Index pick = 0; pick < tile.picks; ++pick) {
      std::byte* from = tile.starts[indexed] + tile.offsets[pick];
      std::byte* to = tile.starts[packed] + pick * tile.pick_stride;
      if (direction_ == Direction::scatter) std::swap(from, to);
      if (streams_) {
        kernels::stream_bytes(to, from, tile.columns * tile.width);
      } else {
        std::memcpy(to, from, tile.columns * tile.width);
      }
    }
  }

  void move_lines(const PickTile& tile) const {
    const Side to = direction_ == Direction::gather ? packed : indexed;
    const Side from = to == packed ? indexed : packed;
    const kernels::Steps to_steps{0, tile.column_strides[to] / tile.width};
    const kernels::Steps from_steps{0, tile.column_strides[from] / tile.width};
    for (Index pick = 0; pick < tile.picks; ++pick) {
      std::byte* const lines[] = {tile.starts[indexed] + tile.offsets[pick],
                                  tile.starts[packed] + pick * tile.pick_stride};
      copy_line_(lines[to], to_steps, lines[from], from_steps, 1, tile.columns);
    }
  }

  Direction direction_;
  LoopNest nest_;
  int first_plane_axis_;
  PickTile whole_;
  Index tile_picks_;
  Index tile_columns_;
  kernels::TileCopy copy_line_ = nullptr;
  int threads_;
  bool splits_picks_;
  bool picks_innermost_;
  bool moves_runs_;  // whether lines are contiguous on both sides
  bool streams_;
};

/// The step from each pick to the next in an array of the picks' shape, if it is always the same.
std::optional<Index> pick_stride(const Picks& picks, const NDArray& other) {
  const int end = picks.place + picks.offsets.rank();
  const std::optional<Shape> strides = reshaped_strides(
      make_view(other, picks.offsets.shape(), sub_shape(other.strides(), picks.place, end)),
      {picks.offsets.size()}, Order::c);
  return strides ? std::optional((*strides)[0]) : std::nullopt;
}

/// The values in the source's dtype, without the leading axes of size 1 that `shape` lacks.
NDArray values_for(const Picks& picks, const Operand& given, const Shape& shape) {
  const DType dtype = picks.source.dtype();
  if (given.array() == nullptr) require_number_fits(picks.operation, given.number(), dtype);
  NDArray values = as_array(given, dtype);
  while (values.rank() > rank_of(shape) && values.shape()[0] == 1) values = values.slice(0);
  if (!broadcasts_to(values.shape(), shape)) {
    fail<ShapeError>(picks.operation, "values of shape ", given.array()->shape(),
                     " do not broadcast to the selection's ", shape,
                     "; counted from the last axis, their sizes must be equal or 1");
  }
  return values.dtype() != dtype || may_overlap(values, picks.source) ? copy_as(values, dtype)
                                                                      : values;
}

}  // namespace

NDArray gather(const Picks& picks, Order order) {
  NDArray result = allocate(picks.operation, picks.shape(), picks.source.dtype(), order);
  Destination out = result;
  gather(picks, out);
  detail::Access::mark_stand_in(result);
  return result;
}

void gather(const Picks& picks, Destination& out) {
  require_output(picks.operation, out, picks.shape(), picks.source.dtype());
  if (out->size() == 0) return;
  const std::optional<Index> stride = pick_stride(picks, out);
  if (!stride || out->dtype() != picks.source.dtype() || may_overlap(out, picks.source)) {
    return copy_into(gather(picks), out);
  }
  Transfer(Direction::gather, picks, out, *stride).run();
}

void scatter(Destination& target, const Picks& picks, const Operand& values) {
  require_writable(picks.operation, target);
  const Shape shape = picks.shape();
  const Index count = checked_count(picks.operation, shape, picks.source.dtype());
  NDArray other = values_for(picks, values, shape);
  if (count == 0) return;
  other = make_view(other, shape, broadcast_strides(other.shape(), other.strides(), shape));
  if (!pick_stride(picks, other)) other = other.copy();
  Transfer(Direction::scatter, picks, other, *pick_stride(picks, other)).run();
}

}  // namespace ndx
