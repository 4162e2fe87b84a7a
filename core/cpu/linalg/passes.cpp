// The passes over a matrix that come before a factorisation. They are all that ndx adds to the
// vendor's time, so copying, checking and zeroing are one pass, which threads share.
#include <atomic>
#include <cstring>

#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/kernels/operations.hpp"
#include "cpu/kernels/tiles.hpp"
#include "cpu/linalg/matrix.hpp"

namespace ndx::dense {
namespace {

/// A band of so many columns is still in the cache when it is checked.
constexpr Index band_columns = 64;

bool is_finite_span(const Matrix& m, Index column, RowSpan span) {
  const Index count = span.end - span.first;
  if (count == 0) return true;
  const std::byte* start = m.address(span.first, column);
  const Index bytes = itemsize(real_dtype(m.dtype));
  const auto check = kernels::finite_check(real_dtype(m.dtype));
  if (!is_complex(m.dtype)) return check(start, count, m.row_stride);
  if (m.row_stride == 1) return check(start, 2 * count, 1);
  return check(start, count, 2 * m.row_stride) && check(start + bytes, count, 2 * m.row_stride);
}

/// Calls `body(first, end)` on bands of up to band_columns columns, and returns whether it held for
/// all. A thread's bands come from both ends, so that a triangle is shared evenly.
bool holds_for_bands(const Matrix& m, FunctionRef<bool(Index, Index)> body) {
  const Index bands = divide_up(m.columns, band_columns);
  const int threads = threads_for(m.rows * m.columns * itemsize(m.dtype));
  // A tall matrix has too few whole bands to go round.
  const Index width = bands >= threads ? band_columns : divide_up(m.columns, threads);
  const Index count = divide_up(m.columns, width);
  std::atomic<bool> holds = true;
  parallel_for(count, threads, [&](Index begin, Index end) {
    for (Index turn = begin; turn < end; ++turn) {
      const Index first = (turn % 2 == 0 ? turn / 2 : count - 1 - turn / 2) * width;
      if (!body(first, std::min(first + width, m.columns))) holds = false;
    }
  });
  return holds;
}

void copy_block(const Matrix& from, const Matrix& to, RowSpan rows, Index first, Index end) {
  const auto block_of = [&](const Matrix& m) {
    return m.block(rows.first, first, rows.end - rows.first, end - first);
  };
  copy(block_of(from), block_of(to));
}

bool copy_part(const Matrix& from, const Matrix& to, Part part, bool checks, Rest rest) {
  if (from.empty()) return true;
  if (to.runs_along_rows())
    return copy_part(from.transposed(), to.transposed(), transposed(part), checks, rest);
  const Index bytes = itemsize(to.dtype);
  const bool is_plain = to.row_stride == 1 || to.rows == 1;
  const bool is_alike = is_plain && (from.row_stride == 1 || from.rows == 1);
  const bool is_tiled = is_plain && !is_alike && to.rows * to.columns > 64;
  if (!is_alike && !is_tiled) copy(from, to);
  const auto zero = [&](Index column, Index first, Index end) {
    if (first == end || rest == Rest::undefined) return;
    if (!is_plain) return set_zero(to.block(first, column, end - first, 1));
    std::memset(to.address(first, column), 0, (end - first) * bytes);
  };
  return holds_for_bands(to, [&](Index first, Index end) {
    bool is_finite = true;
    const RowSpan rows{rows_within(part, first, to.rows).first,
                       rows_within(part, end - 1, to.rows).end};
    if (is_tiled) copy_block(from, to, rows, first, end);
    for (Index column = first; column < end; ++column) {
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
  copy_part(from, to, part_of(uplo), false, Rest::zero);
}

bool copy_finite(const Matrix& from, const Matrix& to, Part part, Rest rest) {
  return copy_part(from, to, part, true, rest);
}

void move_lower_to_upper(const Matrix& m) {
  const Index bytes = itemsize(m.dtype);
  const kernels::TileCopy copy_tile = kernels::tile_copy(bytes);
  // A band touches only its own columns above the diagonal, and its own rows below it.
  holds_for_bands(m, [&](Index first, Index end) {
    copy_block(m.transposed(), m, {0, first}, first, end);
    for (Index column = 0; column + 1 < end; ++column) {
      const Index top = std::max(first, column + 1);
      if (column >= first) {
        copy_tile(m.address(column, top), {0, m.column_stride}, m.address(top, column), {0, 1}, 1,
                  end - top);
      }
      std::memset(m.address(top, column), 0, (end - top) * bytes);
    }
    return true;
  });
}

bool all_finite(const Matrix& m, Part part) {
  if (m.empty()) return true;
  if (m.runs_along_rows()) return all_finite(m.transposed(), transposed(part));
  return holds_for_bands(m, [&](Index first, Index end) {
    for (Index column = first; column < end; ++column) {
      if (!is_finite_span(m, column, rows_within(part, column, m.rows))) return false;
    }
    return true;
  });
}

}  // namespace ndx::dense
