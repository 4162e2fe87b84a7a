#include "cpu/iterate/map.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "array/access.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/iterate/flat.hpp"
#include "cpu/iterate/lookahead.hpp"
#include "cpu/iterate/one_tile.hpp"
#include "cpu/iterate/staging.hpp"
#include "cpu/iterate/tile_grid.hpp"

namespace ndx::cpu {
namespace {

/// Where nothing is staged, tiles serve only to share out the work.
constexpr Index direct_line_bytes = 32768;
/// The side of a transposed tile: long enough for the prefetcher, with the tile in the second
/// cache.
constexpr Index transposed_side_bytes = 512;
/// A transposing loop that touches this much finds its tiles beyond the second cache.
constexpr Index distant_transpose_bytes = Index{4} << 20;
/// A loop that touches this much would evict its own output, so that goes past the cache.
constexpr Index streaming_bytes = Index{64} << 20;
/// Such output is made this much at a time, so that reads and writes reach the memory evenly mixed.
constexpr Index streamed_portion_bytes = 512;
/// The inputs are asked for this far ahead, so that they arrive while a portion is written.
constexpr Index streamed_lookahead_bytes = 640;

/// The elements of a broadcast, and the slices of a stencil, come from memory once.
Index touched_bytes(std::span<const Input> inputs, const NDArray& out) {
  Index bytes = out.size() * itemsize(out.dtype());
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const NDArray* array = inputs[k].array;
    const auto overlaps = [array](const Input& earlier) {
      return earlier.array != nullptr && may_overlap(*earlier.array, *array);
    };
    if (array != nullptr && std::ranges::none_of(inputs.first(k), overlaps))
      bytes += std::min(array->size() * itemsize(array->dtype()), Extent(*array).bytes());
  }
  return bytes;
}

/// Ordinary stores drain while a heavy function computes, and streamed ones hold it up.
bool repays_streaming(std::span<const Input> inputs, const NDArray& out, int weight) {
  const auto is_output = [&](const Input& input) {
    return input.array != nullptr && bytes_of(*input.array) == bytes_of(out);
  };
  return weight == 1 && out.size() * itemsize(out.dtype()) >= streaming_bytes / 16 &&
         touched_bytes(inputs, out) >= streaming_bytes && std::ranges::none_of(inputs, is_output);
}

enum class Job {
  compute,
  stream,  ///< the same, with the output going past the cache
  copy     ///< one input, of the output's dtype and apart from it
};

/// The loop as tiles over its two innermost axes. Operand k is input k; the output comes last.
class TiledLoop {
public:
  TiledLoop(std::span<const Input> inputs, DType result, const NDArray& out, Job job)
      : inputs_(inputs), out_(static_cast<int>(inputs.size())), nest_(out_ + 1) {
    Index widest = std::max(itemsize(result), itemsize(out.dtype()));
    for (int k = 0; k < out_; ++k) {
      const NDArray* array = inputs[k].array;
      bases_[k] = array != nullptr ? bytes_of(*array) : inputs[k].constant;
      widest = std::max({widest, itemsize(inputs[k].dtype), itemsize(stored_dtype(k))});
    }
    bases_[out_] = bytes_of(out);
    out_bytes_ = itemsize(out.dtype());

    build_nest(out);
    const bool is_transposed = choose_row_axis();
    shape_tiles(is_transposed, widest, staged_line_bytes);
    plan_passages(result, out.dtype());
    if (job == Job::copy && !is_transposed) {
      shape_tiles(false, widest, direct_line_bytes);
      copy_ = kernels::tile_copy(widest);
    } else if (!is_transposed && scratch_bytes_ == 0 && out.size() * widest > staged_line_bytes) {
      shape_tiles(false, widest, direct_line_bytes);
      plan_passages(result, out.dtype());
    }
    // The short rows of a transposed tile do better with their cache lines fetched ahead.
    is_streaming_ = job == Job::stream && passages_[out_].is_contiguous() &&
                    (!is_transposed || tile_.is_packed);
    if (is_transposed && out.size() * widest >= distant_transpose_bytes / 16 &&
        touched_bytes(inputs, out) >= distant_transpose_bytes)
      fetched_ahead_ = is_streaming_ ? out_ : out_ + 1;
    grid_ = {nest_.count_from(2), {nest_[1].size, nest_[0].size}, {tile_.rows, tile_.columns}};
  }

  void run(LineFunction function, int threads) const {
    parallel_for(grid_.count(), threads, [&](Index first, Index end) {
      if (copy_ != nullptr) return copy_tiles(first, end);
      run_tiles(function, first, end);
    });
  }

private:
  void copy_tiles(Index first_tile, Index end_tile) const {
    const auto steps = [this](int k) {
      return kernels::Steps{nest_[1].strides[k] / out_bytes_, nest_[0].strides[k] / out_bytes_};
    };
    grid_.for_each(first_tile, end_tile, [&, from = steps(0), to = steps(1)](const TileArea& area) {
      Offsets plane;
      nest_.locate(2, area.plane, plane);
      copy_(const_cast<std::byte*>(address(1, plane, area.row, area.column)), to,
            address(0, plane, area.row, area.column), from, area.rows, area.columns);
    });
  }

  void run_tiles(LineFunction function, Index first_tile, Index end_tile) const {
    const Index portion_bytes = is_streaming_ ? streamed_portion_bytes : 0;
    alignas(cache_line) std::byte room[16384];
    Scratch scratch(scratch_bytes_ + portion_bytes, room);
    TileReader readers[max_inputs];
    for (int k = 0; k < out_; ++k) readers[k] = TileReader(passages_[k], scratch);
    const LineWriter writer(passages_[out_], scratch, portion_bytes);

    Index plane = -1;
    Offsets offsets;
    grid_.for_each(first_tile, end_tile, [&](const TileArea& area) {
      if (area.plane != plane) nest_.locate(2, area.plane, offsets);
      plane = area.plane;
      run_tile(function, readers, writer, offsets, area);
    });
  }

  DType stored_dtype(int k) const {
    return inputs_[k].array != nullptr ? inputs_[k].array->dtype() : inputs_[k].dtype;
  }

  void build_nest(const NDArray& out) {
    for (int axis = out.rank(); axis-- > 0;) {
      Index* strides = nest_.add_outer_axis(out.shape()[axis]);
      strides[out_] = byte_stride(out, axis, out.rank());
      for (int k = 0; k < out_; ++k) {
        if (inputs_[k].array != nullptr)
          strides[k] = byte_stride(*inputs_[k].array, axis, out.rank());
      }
    }
    nest_.sort_by(out_);
    nest_.merge();
  }

  /// Tiles run down the axis along which an input is denser than along the columns, if there is
  /// one, and the answer is then true.
  bool choose_row_axis() {
    int row_axis = 1;
    bool is_transposed = false;
    for (int k = 0; k < out_ && !is_transposed; ++k) {
      Index shortest = std::abs(nest_[0].strides[k]);
      for (int axis = 1; axis < nest_.rank(); ++axis) {
        const Index stride = std::abs(nest_[axis].strides[k]);
        if (stride == 0 || stride >= shortest) continue;
        shortest = stride;
        row_axis = axis;
        is_transposed = true;
      }
    }
    if (nest_[0].size * nest_[row_axis].size < 32) row_axis = nest_.longest_axis(1);
    nest_.move_axis(row_axis, 1);
    return is_transposed;
  }

  void shape_tiles(bool is_transposed, Index widest, Index line_bytes) {
    const Index line = line_bytes / widest;
    const Index columns = nest_[0].size;
    const Index rows = nest_[1].size;
    tile_.is_packed = columns * widest < short_row_bytes;
    if (is_transposed && !tile_.is_packed) {
      const Index side = std::min<Index>(transposed_side_bytes / widest, 256);
      tile_.rows = std::min(rows, side);
      tile_.columns = std::min(columns, std::max(side, line / tile_.rows / 64 * 64));
    } else {
      tile_.columns = std::min(columns, line);
      tile_.rows = std::min(rows, std::max(line / tile_.columns, is_transposed ? cache_line : 1));
    }
  }

  void plan_passages(DType result, DType stored_result) {
    scratch_bytes_ = 0;
    for (int k = 0; k <= out_; ++k) {
      const bool is_input = k < out_;
      passages_[k] =
          Passage(is_input ? stored_dtype(k) : stored_result, is_input ? inputs_[k].dtype : result,
                  nest_[1].strides[k], nest_[0].strides[k], tile_, is_input);
      scratch_bytes_ += passages_[k].scratch_bytes();
    }
  }

  const std::byte* address(int k, const Offsets& plane, Index row, Index column) const {
    return bases_[k] + (plane[k] + row * nest_[1].strides[k] + column * nest_[0].strides[k]);
  }

  /// Aims at the tile that follows this one in its plane, and returns for how many operands.
  int aim_at_next(Lookahead* ahead, const Offsets& plane, Index row, Index column,
                  Index portions) const {
    column += tile_.columns;
    if (column >= nest_[0].size) {
      column = 0;
      row += tile_.rows;
    }
    if (row >= nest_[1].size) return 0;
    for (int k = 0; k < fetched_ahead_; ++k) {
      ahead[k].aim(address(k, plane, row, column),
                   {std::min(tile_.rows, nest_[1].size - row), nest_[1].strides[k]},
                   {std::min(tile_.columns, nest_[0].size - column), nest_[0].strides[k]},
                   portions);
    }
    return fetched_ahead_;
  }

  void run_tile(LineFunction function, TileReader* readers, const LineWriter& writer,
                const Offsets& offsets, const TileArea& area) const {
    const Index rows = area.rows;
    const Index columns = area.columns;
    const auto corner = [&](int k) { return address(k, offsets, area.row, area.column); };
    Tile tiles[max_inputs];
    for (int k = 0; k < out_; ++k) tiles[k] = readers[k].read(corner(k), rows, columns);

    const Index rows_per_line = tile_.is_packed ? rows : 1;
    const Index count = rows_per_line * columns;
    const void* lines[max_inputs];
    auto* target = const_cast<std::byte*>(corner(out_));
    const Index pitch = nest_[1].strides[out_];
    if (fetched_ahead_ == 0 && !is_streaming_ && out_ <= 2) {
      // The rows of a stencil are short, so their addresses are kept in registers.
      const Tile left = out_ > 0 ? tiles[0] : Tile{};
      const Tile right = out_ > 1 ? tiles[1] : Tile{};
      for (Index first = 0; first < rows; first += rows_per_line) {
        lines[0] = left.data + first * left.pitch;
        lines[1] = right.data + first * right.pitch;
        function(lines, writer.line_for(target + first * pitch), count);
        writer.store(target + first * pitch, rows_per_line, columns);
      }
      return;
    }
    Lookahead ahead[max_operands];
    const int fetched = aim_at_next(ahead, offsets, area.row, area.column, rows / rows_per_line);
    for (Index first = 0; first < rows; first += rows_per_line) {
      for (int k = 0; k < fetched; ++k) ahead[k].advance();
      for (int k = 0; k < out_; ++k) lines[k] = tiles[k].data + first * tiles[k].pitch;
      if (is_streaming_) {
        stream_line(function, lines, writer, target + first * pitch, count);
        continue;
      }
      function(lines, writer.line_for(target + first * pitch), count);
      writer.store(target + first * pitch, rows_per_line, columns);
    }
  }

  /// Portions end where the target's cache lines do, since only whole lines stream.
  void stream_line(LineFunction function, const void** lines, const LineWriter& writer,
                   std::byte* target, Index count) const {
    const int shift = std::countr_zero(static_cast<unsigned>(out_bytes_));
    while (count > 0) {
      const auto skew = static_cast<Index>(reinterpret_cast<std::uintptr_t>(target) % cache_line);
      const Index portion = std::min(count, (streamed_portion_bytes - skew) >> shift);
      for (int k = 0; k < out_; ++k) {
        if (passages_[k].is_direct() && fetched_ahead_ == 0)
          prefetch(lines[k], streamed_lookahead_bytes, portion * itemsize(inputs_[k].dtype));
      }
      function(lines, writer.line_for(target), portion);
      writer.store(target, 1, portion);
      for (int k = 0; k < out_; ++k)
        lines[k] = static_cast<const std::byte*>(lines[k]) + portion * itemsize(inputs_[k].dtype);
      target += portion << shift;
      count -= portion;
    }
  }

  std::span<const Input> inputs_;
  int out_;
  LoopNest nest_;
  const std::byte* bases_[max_operands];
  Passage passages_[max_operands];
  TileShape tile_;
  Index scratch_bytes_;
  bool is_streaming_;
  int fetched_ahead_ = 0;  // how many operands, from the first, have their next tile prefetched
  Index out_bytes_;        // of an element
  kernels::TileCopy copy_ = nullptr;  // if tiles go straight from the input to the output
  TileGrid grid_;
};

void convert_element(const void* from, DType from_dtype, void* to, DType to_dtype) {
  kernels::cast_kernel(from_dtype, to_dtype)(&from, to, 1);
}

}  // namespace

Input::Input(const abi::Constant& number, DType via, DType as) : array(nullptr), dtype(as) {
  std::memcpy(constant, number.value, sizeof constant);
  if (number.dtype == via && via == as) return;
  alignas(16) std::byte between[16];
  convert_element(number.value, number.dtype, between, via);
  convert_element(between, via, constant, as);
}

void map_in_tiles(LineFunction function, std::span<const Input> inputs, DType result,
                  const NDArray& out, int weight) {
  if (out.size() == 0 || map_one_tile(function, inputs, result, out)) return;
  Index element_bytes = itemsize(result);
  for (const Input& input : inputs) {
    if (input.array != nullptr) element_bytes += itemsize(input.dtype);
  }
  const int threads = threads_for(std::min(out.size(), Index{1} << 40) * element_bytes * weight);
  const bool streams = repays_streaming(inputs, out, weight);
  if (!streams && is_flat(inputs, result, out)) return map_flat(function, inputs, out, threads);
  TiledLoop(inputs, result, out, streams ? Job::stream : Job::compute).run(function, threads);
}

void copy_input(const Input& input, const NDArray& out) {
  const DType dtype = out.dtype();
  const kernels::Kernel cast = kernels::cast_kernel(input.dtype, dtype);
  const std::span inputs(&input, 1);
  const Index bytes = out.size() * itemsize(dtype);
  const NDArray* source = input.array;
  if (bytes <= staged_line_bytes || input.dtype != dtype || repays_streaming(inputs, out, 1) ||
      (source != nullptr && (is_flat(inputs, dtype, out) || is_in_place(*source, out)))) {
    return map_elements(cast, inputs, dtype, out);
  }
  TiledLoop(inputs, dtype, out, Job::copy)
      .run(cast, threads_for(source != nullptr ? 2 * bytes : bytes));
}

NDArray copy_like(const NDArray& source, DType dtype) {
  NDArray copy = allocate_like("copy", source.shape(), dtype, source.strides());
  copy_elements(source, copy);
  return copy;
}

}  // namespace ndx::cpu
