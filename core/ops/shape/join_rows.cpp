#include "ops/shape/join_rows.hpp"

#include <algorithm>
#include <cstdlib>

#include "array/access.hpp"
#include "array/blocks.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/iterate/map.hpp"
#include "cpu/kernels/tiles.hpp"
#include "ops/copying.hpp"

namespace ndx {
namespace {

using kernels::Steps;

/// Narrower pieces are put together in a buffer first, since only whole cache lines stream well.
constexpr Index wide_piece_bytes = 2048;
constexpr Index tile_bytes = 32768;

/// An array as columns of the result.
struct Strip {
  const std::byte* data;
  Steps steps;
  Index first;
  Index end;
};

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

/// The result is written once, tile by tile, however many pieces cross a tile.
class Join {
public:
  Join(const std::vector<NDArray>& arrays, int leading_axes, const NDArray& result)
      : result_(result),
        bytes_(itemsize(result.dtype())),
        rows_(element_count(sub_shape(result.shape(), 0, leading_axes))),
        columns_(result.size() / rows_),
        copy_(kernels::tile_copy(bytes_)),
        streams_(result.size() * bytes_ >= kernels::streamed_copy_bytes) {
    const Index piece_bytes = divide_up(columns_ * bytes_, std::ssize(arrays));
    is_staged_ = streams_ && piece_bytes < wide_piece_bytes;
    // A tile takes a few cache lines from each piece at once.
    const Index fewest_rows = std::min(rows_, divide_up(256, piece_bytes));
    tile_columns_ = std::min(columns_, std::max<Index>(tile_bytes / fewest_rows, 512) / bytes_);
    tile_rows_ = std::min(rows_, std::max(fewest_rows, tile_bytes / (tile_columns_ * bytes_)));

    strips_.reserve(arrays.size());
    Index column = 0;
    for (const NDArray& array : arrays) {
      if (array.size() > 0) add_piece(array, leading_axes, column);
      column += array.size() / rows_;
    }
  }

  void run() const {
    if (strips_.empty()) return;
    const Index across = divide_up(columns_, tile_columns_);
    // The extra line keeps a buffer's rows out of each other's cache sets.
    const Index pitch = across == 1 ? columns_ : tile_columns_ + cache_line / bytes_;
    const int threads = threads_for(result_.size() * bytes_ * 2);
    parallel_for(across * divide_up(rows_, tile_rows_), threads, [&](Index first, Index end) {
      Scratch scratch(is_staged_ ? tile_rows_ * pitch * bytes_ : 0);
      std::byte* buffer = scratch.take(0);
      for (Index number = first; number < end; ++number) {
        const Index row = number / across * tile_rows_;
        const Index column = number % across * tile_columns_;
        const Area tile{row, column, std::min(tile_rows_, rows_ - row),
                        std::min(tile_columns_, columns_ - column)};
        std::byte* corner = bytes_of(result_) + (row * columns_ + column) * bytes_;
        if (is_staged_) {
          fill(tile, buffer, pitch, false);
          stream_rows(corner, buffer, pitch, tile.rows, tile.columns);
        } else {
          fill(tile, corner, columns_, streams_);
        }
      }
      if (streams_) kernels::finish_streaming();
    });
  }

private:
  struct Area {
    Index row;
    Index column;
    Index rows;
    Index columns;
  };

  /// What the tile kernels cannot read goes through the planner: straight to its place, or to a
  /// copy if staged tiles are going to cover that place.
  void add_piece(const NDArray& array, int leading_axes, Index column) {
    const Index width = array.size() / rows_;
    const std::optional<Steps> steps =
        array.dtype() == result_.dtype() ? matrix_steps(array, rows_, width) : std::nullopt;
    if (steps) {
      strips_.push_back({bytes_of(array), *steps, column, column + width});
    } else if (is_staged_) {
      copies_.push_back(allocate("concat", array.shape(), result_.dtype()));
      copy_into(array, copies_.back());
      strips_.push_back({bytes_of(copies_.back()), {width, 1}, column, column + width});
    } else {
      Shape strides = dense_strides(array.shape(), Order::c);
      std::copy_n(result_.strides().begin(), leading_axes, strides.begin());
      copy_into(array, make_view(result_, array.shape(), std::move(strides), column));
    }
  }

  void fill(const Area& tile, std::byte* corner, Index pitch, bool streams) const {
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
        stream_rows(to, from, steps.row, tile.rows, count);
      } else {
        copy_(to, {pitch, 1}, from, steps, tile.rows, count);
      }
    }
  }

  void stream_rows(std::byte* to, const std::byte* from, Index pitch, Index rows,
                   Index columns) const {
    if (columns == columns_ && pitch == columns_) {
      return kernels::stream_bytes(to, from, rows * columns * bytes_);
    }
    for (Index row = 0; row < rows; ++row) {
      kernels::stream_bytes(to + row * columns_ * bytes_, from + row * pitch * bytes_,
                            columns * bytes_);
    }
  }

  const NDArray& result_;
  Index bytes_;
  Index rows_;
  Index columns_;
  kernels::TileCopy copy_;
  bool streams_;
  bool is_staged_;
  Index tile_rows_;
  Index tile_columns_;
  std::vector<Strip> strips_;
  std::vector<NDArray> copies_;
};

}  // namespace

void join_rows(const std::vector<NDArray>& arrays, int leading_axes, const NDArray& result) {
  if (result.size() > 0) Join(arrays, leading_axes, result).run();
}

}  // namespace ndx
