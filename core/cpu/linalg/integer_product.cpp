// Products of integers and booleans. Their sums are exact, so threads may cut them anywhere.
#include <cstdint>

#include "array/blocks.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/kernels/panel_products.hpp"
#include "cpu/kernels/streamed_products.hpp"
#include "cpu/linalg/multiply.hpp"
#include "cpu/linalg/small_products.hpp"

namespace ndx::dense {
namespace {

using kernels::Walk;

bool is_tiny(const Matrix& a, const Matrix& c) {
  return !a.empty() && std::max({c.rows, c.columns, a.columns}) < 8;
}

Index integer_cost(const Matrix& a, const Matrix& c) {
  constexpr Index plenty = Index{1} << 28;
  return std::min(a.rows * a.columns, plenty) * std::min(c.columns, plenty) * itemsize(c.dtype);
}

void run_integer_kernel(kernels::ProductKernel kernel, const Matrix& a, const Matrix& b,
                        const Matrix& c, void* room = nullptr) {
  kernel({1, c.rows, c.columns, a.columns, run_of(a), run_of(b), run_of(c), room});
}

/// Calls `multiply` on parts of the longer side of C, since each reads the whole other operand.
template <class Multiply>
void share_longer_side(int threads, const Matrix& a, const Matrix& b, const Matrix& c,
                       Multiply multiply) {
  const bool by_rows = c.rows >= c.columns;
  const Index side = by_rows ? c.rows : c.columns, unit = by_rows ? 8 : 64;
  parallel_for(divide_up(side, unit), threads, [&](Index i, Index end) {
    const Index first = i * unit, count = std::min(end * unit, side) - first;
    if (by_rows) return multiply(a.row_range(first, count), b, c.row_range(first, count));
    multiply(a, b.column_range(first, count), c.column_range(first, count));
  });
}

void multiply_by_panels(kernels::ProductKernel kernel, const Matrix& a, const Matrix& b,
                        const Matrix& c) {
  share_longer_side(threads_for(integer_cost(a, c) / 8), a, b, c,
                    [&](const Matrix& left, const Matrix& right, const Matrix& part) {
                      Scratch room(kernels::panel_room);
                      set_zero(part);
                      run_integer_kernel(kernel, left, right, part, room.take(0));
                    });
}

/// For a C that is too small to share. Each thread makes it from some of the terms.
void share_terms(std::string_view operation, int threads, const Matrix& a, const Matrix& b,
                 const Matrix& c, kernels::ProductKernel kernel) {
  const Index m = c.rows, n = c.columns, k = a.columns;
  // A cache line lies between those of two threads.
  const Index pitch = m * n + cache_line;
  const OwnedMatrix partial(operation, c.dtype, pitch, threads);
  parallel_for(threads, threads, [&](Index run, Index end) {
    for (; run < end; ++run) {
      const Index first = k * run / threads, count = k * (run + 1) / threads - first;
      run_integer_kernel(kernel, a.column_range(first, count), b.row_range(first, count),
                         {partial.address(0, run), c.dtype, m, n, n, 1});
    }
  });
  std::uint64_t one = 1;  // in every width, as the low byte comes first
  const Matrix ones{reinterpret_cast<std::byte*>(&one), c.dtype, 1, threads, 0, 0};
  for (Index i = 0; i < m; ++i) {
    run_integer_kernel(kernels::integer_loop_kernel(c.dtype, Walk::dots), ones,
                       partial.row_range(i * n, n).transposed(), c.row_range(i, 1));
  }
}

void multiply_by_loops(std::string_view operation, Walk walk, const Matrix& a, const Matrix& b,
                       const Matrix& c) {
  const auto kernel = kernels::integer_loop_kernel(c.dtype, walk);
  const int threads = threads_for(integer_cost(a, c));
  if (threads == 1) return run_integer_kernel(kernel, a, b, c);
  if (c.rows <= 8 && c.columns <= 256 && a.columns >= threads)
    return share_terms(operation, threads, a, b, c, kernel);
  share_longer_side(threads, a, b, c,
                    [&](const auto&... parts) { run_integer_kernel(kernel, parts...); });
}

}  // namespace

void multiply_integers(std::string_view operation, const Matrix& a, const Matrix& b,
                       const Matrix& c) {
  if (a.empty()) return set_zero(c);
  const Index m = c.rows, n = c.columns, k = a.columns;
  if (is_tiny(a, c))
    return run_integer_kernel(kernels::integer_loop_kernel(c.dtype, Walk::dots), a, b, c);
  if (const auto kernel = kernels::integer_panel_kernel(c.dtype, m, n, k)) {
    if (c.runs_along_rows()) return multiply_by_panels(kernel, a, b, c);
    return multiply_by_panels(kernel, b.transposed(), a.transposed(), c.transposed());
  }
  // An operand that is used only a few times is read as it lies; the other may be copied to suit.
  const bool has_long_terms = k >= 16 && (m < n ? b.row_stride : a.column_stride) == 1;
  const bool is_thin = std::min(m, n) < 8;
  if (is_thin && (has_long_terms ? m < n : n < 8 && m >= 8 && a.row_stride == 1))
    return multiply_integers(operation, b.transposed(), a.transposed(), c.transposed());
  const Walk walk = n < 8 || (is_thin && b.column_stride != 1) ? Walk::dots : Walk::rows;
  if (walk == Walk::rows && c.column_stride != 1) {
    const OwnedMatrix rows(operation, c.dtype, n, m);
    multiply_integers(operation, a, b, rows.transposed());
    return copy(rows.transposed(), c);
  }
  const bool packs =
      walk == Walk::rows ? b.column_stride != 1 : has_long_terms && b.row_stride != 1 && m > 1;
  if (!packs) return multiply_by_loops(operation, walk, a, b, c);
  // A copy would expand a broadcast or windows.
  if (k * n >
      std::max(Index{1} << 20, 2 * (k * std::abs(b.row_stride) + n * std::abs(b.column_stride))))
    return multiply_by_loops(operation, Walk::dots, a, b, c);
  const Matrix lines = walk == Walk::dots ? b : b.transposed();
  const OwnedMatrix packed(operation, b.dtype, lines.rows, lines.columns);
  copy(lines, packed);
  multiply_by_loops(operation, walk, a, walk == Walk::dots ? Matrix(packed) : packed.transposed(),
                    c);
}

void multiply_integer_stacks(std::string_view operation, const Shape& batch, const EvenRun& even,
                             const Stack& a, const Stack& b, const Stack& c) {
  if (is_tiny(a.first, c.first)) {
    return multiply_small_stacks(kernels::integer_loop_kernel(c.first.dtype, Walk::dots), batch,
                                 even, a, b, c);
  }
  // Each of a few large products is better shared itself.
  const Index count = element_count(batch), each = integer_cost(a.first, c.first);
  const int threads =
      each >= least_shared_cost && count < 4 * Index{available_threads()}
          ? 1
          : threads_for(std::min(count, Index{1} << 24) * std::min(each + 256, least_shared_cost));
  parallel_for(count, threads, [&](Index i, Index end) {
    for (; i < end; ++i) multiply_integers(operation, a[i], b[i], c[i]);
  });
}

}  // namespace ndx::dense
