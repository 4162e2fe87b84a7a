// The result is written once, tile by tile, however many pieces cross a tile.
#include <algorithm>
#include <cstdlib>

#include "array/blocks.hpp"
#include "base/threads.hpp"
#include "cpu/iterate/contiguous.hpp"
#include "cpu/iterate/tile_grid.hpp"
#include "cpu/kernels/tiles.hpp"
#include "cpu/run.hpp"
#include "ndx/abi/primitives/indexing.hpp"

namespace ndx::cpu {
namespace {

using kernels::Steps;

/// Narrower pieces are put together in a buffer first, since only whole cache lines stream well.
constexpr Index wide_piece_bytes = 2048;
constexpr Index joined_tile_bytes = 32768;

/// The array's steps as a matrix, unless it has none or is best read by the planner's
/// transposition.
std::optional<Steps> matrix_steps(const NDArray& array, Index rows, Index columns) {
  if (array.is_contiguous()) return Steps{columns, 1};
  const std::optional<Shape> strides = reshaped_strides(array, {rows, columns}, Order::c);
  if (!strides) return std::nullopt;
  const Steps steps{(*strides)[0], (*strides)[1]};
  const bool is_transposed =
      std::min(rows, columns) > 8 && steps.row != 0 && std::abs(steps.row) < std::abs(steps.column);
  return is_transposed ? std::nullopt : std::optional(steps);
}

/// Streams rows that are contiguous on both sides. The pitches count elements of `bytes` bytes.
void stream_rows(std::byte* to, Index to_pitch, const std::byte* from, Index from_pitch,
                 TileSize size, Index bytes) {
  if (to_pitch == size.columns && from_pitch == size.columns)
    return kernels::stream_bytes(to, from, size.rows * size.columns * bytes);
  for (Index row = 0; row < size.rows; ++row) {
    kernels::stream_bytes(to + row * to_pitch * bytes, from + row * from_pitch * bytes,
                          size.columns * bytes);
  }
}

/// The pieces, as columns of the result from which tiles can be copied.
class Strips {
public:
  /// What the tile kernels cannot read goes through the planner: straight to its place, or to a
  /// copy if `must_cover` every column.
  Strips(Arrays pieces, int axis, const NDArray& out, Index rows, bool must_cover)
      : bytes_(itemsize(out.dtype())), copy_(kernels::tile_copy(bytes_)) {
    strips_.reserve(pieces.size());
    Index column = 0;
    for (const NDArray* piece : pieces) {
      const Index width = quotient(piece->size(), rows);
      if (width == 0) continue;
      const std::optional<Steps> steps =
          piece->dtype() == out.dtype() ? matrix_steps(*piece, rows, width) : std::nullopt;
      if (steps) {
        strips_.push_back({bytes_of(*piece), *steps, column, column + width});
      } else if (must_cover) {
        copies_.push_back(contiguous_as("concat", *piece, out.dtype()));
        strips_.push_back({bytes_of(copies_.back()), {width, 1}, column, column + width});
      } else {
        Shape strides = dense_strides(piece->shape(), Order::c);
        std::copy_n(out.strides().begin(), axis, strides.begin());
        copy_elements(*piece, make_view(out, piece->shape(), std::move(strides), column));
      }
      column += width;
    }
  }

  bool is_empty() const { return strips_.empty(); }

  void copy_tile(const TileArea& tile, std::byte* corner, Index pitch, bool streams) const {
    const Index tile_end = tile.column + tile.columns;
    auto strip = std::partition_point(strips_.begin(), strips_.end(),
                                      [&](const Strip& each) { return each.end <= tile.column; });
    for (; strip != strips_.end() && strip->first < tile_end; ++strip) {
      const Index first = std::max(strip->first, tile.column);
      const Index count = std::min(strip->end, tile_end) - first;
      const Steps steps = strip->steps;
      std::byte* to = corner + (first - tile.column) * bytes_;
      const std::byte* from =
          strip->data + (tile.row * steps.row + (first - strip->first) * steps.column) * bytes_;
      if (streams && steps.column == 1 && count * bytes_ >= 4 * cache_line) {
        stream_rows(to, pitch, from, steps.row, {tile.rows, count}, bytes_);
      } else {
        copy_(to, {pitch, 1}, from, steps, tile.rows, count);
      }
    }
  }

private:
  struct Strip {
    const std::byte* data;
    Steps steps;
    Index first;
    Index end;
  };

  Index bytes_;
  kernels::TileCopy copy_;
  PooledVector<Strip> strips_;
  PooledVector<NDArray> copies_;
};

/// A tile takes a few cache lines from each piece at once.
TileSize joined_tile(TileSize whole, Index piece_bytes, Index bytes) {
  const Index fewest_rows = std::min(whole.rows, divide_up(256, piece_bytes));
  const Index row_bytes = std::max<Index>(quotient(joined_tile_bytes, fewest_rows), 512);
  const Index columns = std::min(whole.columns, quotient(row_bytes, bytes));
  return {std::min(whole.rows, std::max(fewest_rows, quotient(joined_tile_bytes, columns * bytes))),
          columns};
}

/// `out` is contiguous, and not empty.
void join_pieces(Arrays pieces, int axis, const NDArray& out) {
  const Index bytes = itemsize(out.dtype());
  const Index rows = element_count(sub_shape(out.shape(), 0, axis));
  const Index columns = quotient(out.size(), rows);
  const Index piece_bytes = divide_up(columns * bytes, std::ssize(pieces));
  const bool streams = out.size() * bytes >= kernels::streamed_copy_bytes;
  const bool is_staged = streams && piece_bytes < wide_piece_bytes;
  const Strips strips(pieces, axis, out, rows, is_staged);
  if (strips.is_empty()) return;

  const TileSize tile = joined_tile({rows, columns}, piece_bytes, bytes);
  const TileGrid grid(1, {rows, columns}, tile);
  // The extra line keeps a buffer's rows out of each other's cache sets.
  const Index pitch = grid.across() == 1 ? columns : tile.columns + cache_line / bytes;
  parallel_for(grid.count(), threads_for(out.size() * bytes * 2), [&](Index first, Index end) {
    Scratch scratch(is_staged ? tile.rows * pitch * bytes : 0);
    std::byte* buffer = scratch.take(0);
    grid.for_each(first, end, [&](const TileArea& area) {
      std::byte* corner = bytes_of(out) + (area.row * columns + area.column) * bytes;
      if (!is_staged) return strips.copy_tile(area, corner, columns, streams);
      strips.copy_tile(area, buffer, pitch, false);
      stream_rows(corner, columns, buffer, pitch, {area.rows, area.columns}, bytes);
    });
    if (streams) kernels::finish_streaming();
  });
}

}  // namespace

void run(const abi::Concat& concat, const Task& task) {
  const NDArray& out = task.output();
  if (out.size() == 0) return;
  write_contiguously(task.operation, out, out.dtype(),
                     [&](const NDArray& target) { join_pieces(task.inputs, concat.axis, target); });
}

}  // namespace ndx::cpu
