// The passes over a matrix that come before a factorisation. They are all that ndx adds to the
// vendor's time, so copying, checking and zeroing are one pass, which threads share.
#include <atomic>
#include <cstdint>
#include <cstring>

#include "base/threads.hpp"
#include "kernels/tiles.hpp"
#include "linalg/matrix.hpp"

namespace ndx::dense {
namespace {

/// A tile that turns rows into columns. Its pitch is no power of two, so its columns do not evict
/// one another.
constexpr Index tile_columns = 64;
constexpr Index tile_height_bytes = 512;
constexpr Index tile_pitch_bytes = tile_height_bytes + 64;

/// Adding one to the exponent carries into the sign only from infinity and NaN. Unlike a comparison
/// of floats, this vectorises.
template <class Bits>
bool are_finite(const std::byte* data, Index count, Index stride) {
  constexpr Bits one = Bits{1} << (sizeof(Bits) == 4 ? 23 : 52);
  constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
  Bits carries = 0;
  const auto add = [&](Index position) {
    Bits bits;
    std::memcpy(&bits, data + position * Index{sizeof bits}, sizeof bits);
    carries |= (bits & (sign - one)) + one;
  };
  if (stride == 1) {
#pragma GCC unroll 4
    for (Index i = 0; i < count; ++i) add(i);
  } else {
    for (Index i = 0; i < count; ++i) add(i * stride);
  }
  return (carries & sign) == 0;
}

bool is_finite_span(const Matrix& m, Index column, RowSpan span) {
  const Index count = span.end - span.first;
  if (count == 0) return true;
  const std::byte* start = m.address(span.first, column);
  const Index bytes = itemsize(real_dtype(m.dtype));
  const auto check = bytes == 4 ? are_finite<std::uint32_t> : are_finite<std::uint64_t>;
  if (!is_complex(m.dtype)) return check(start, count, m.row_stride);
  if (m.row_stride == 1) return check(start, 2 * count, 1);
  return check(start, count, 2 * m.row_stride) && check(start + bytes, count, 2 * m.row_stride);
}

/// Calls `body(first, end)` on ranges of columns, and returns whether it held for all.
bool holds_for_columns(const Matrix& m, FunctionRef<bool(Index, Index)> body) {
  const int threads = threads_for(m.rows * m.columns * itemsize(m.dtype));
  if (threads == 1) return body(0, m.columns);
  std::atomic<bool> holds = true;
  parallel_for(m.columns, threads, [&](Index first, Index end) {
    if (!body(first, end)) holds = false;
  });
  return holds;
}

/// Copies at least the part in up to tile_columns columns, to a matrix whose columns are
/// contiguous.
void copy_through_tiles(const Matrix& from, const Matrix& to, Part part, Index first, Index end) {
  const Index bytes = itemsize(to.dtype);
  const kernels::TileCopy copy_tile = kernels::tile_copy(bytes);
  const Index bottom = rows_within(part, end - 1, to.rows).end;
  const Index step = tile_height_bytes / bytes;
  alignas(64) std::byte tile[tile_columns * tile_pitch_bytes];
  for (Index top = rows_within(part, first, to.rows).first; top < bottom; top += step) {
    const Index height = std::min(step, bottom - top);
    copy_tile(tile, {tile_pitch_bytes / bytes, 1}, from.address(top, first),
              {from.column_stride, from.row_stride}, end - first, height);
    for (Index column = first; column < end; ++column) {
      std::memcpy(to.address(top, column), tile + (column - first) * tile_pitch_bytes,
                  height * bytes);
    }
  }
}

bool copy_part(const Matrix& from, const Matrix& to, Part part, bool checks) {
  if (from.empty()) return true;
  if (to.runs_along_rows())
    return copy_part(from.transposed(), to.transposed(), transposed(part), checks);
  const Index bytes = itemsize(to.dtype);
  const bool is_plain = to.row_stride == 1 || to.rows == 1;
  const bool is_alike = is_plain && (from.row_stride == 1 || from.rows == 1);
  const bool is_tiled = is_plain && !is_alike && to.rows * to.columns > 64;
  if (!is_alike && !is_tiled) copy(from, to);
  const auto zero = [&](Index column, Index first, Index end) {
    if (first == end) return;
    if (!is_plain) return set_zero(to.block(first, column, end - first, 1));
    std::memset(to.address(first, column), 0, (end - first) * bytes);
  };
  return holds_for_columns(to, [&](Index first, Index end) {
    bool is_finite = true;
    for (Index column = first; column < end; ++column) {
      if (is_tiled && (column - first) % tile_columns == 0) {
        copy_through_tiles(from, to, part, column, std::min(column + tile_columns, end));
      }
      const RowSpan span = rows_within(part, column, to.rows);
      zero(column, 0, span.first);
      if (is_alike && span.first < span.end) {
        std::memcpy(to.address(span.first, column), from.address(span.first, column),
                    (span.end - span.first) * bytes);
      }
      zero(column, span.end, to.rows);
      if (checks && is_finite) is_finite = is_finite_span(to, column, span);
    }
    return is_finite;
  });
}

}  // namespace

void copy_triangle(const Matrix& from, const Matrix& to, Uplo uplo) {
  copy_part(from, to, part_of(uplo), false);
}

bool copy_finite(const Matrix& from, const Matrix& to, Part part) {
  return copy_part(from, to, part, true);
}

bool all_finite(const Matrix& m, Part part) {
  if (m.empty()) return true;
  if (m.runs_along_rows()) return all_finite(m.transposed(), transposed(part));
  return holds_for_columns(m, [&](Index first, Index end) {
    for (Index column = first; column < end; ++column) {
      if (!is_finite_span(m, column, rows_within(part, column, m.rows))) return false;
    }
    return true;
  });
}

}  // namespace ndx::dense
