#include "cpu/linalg/small_products.hpp"

namespace ndx::dense {
namespace {

/// How long the kernels take for one product, in the units of threads_for.
Index cost_of(const Matrix& a, const Matrix& c) {
  const Index m = c.rows, n = c.columns, k = a.columns;
  return (m * k + k * n + m * n + m * n * k / 8) * itemsize(c.dtype);
}

}  // namespace

void multiply_in_bands(kernels::ProductKernel kernel, const Matrix& a, const Matrix& b,
                       const Matrix& c) {
  if (c.rows <= 2 * small_band) return multiply_alone(kernel, a, b, c);
  parallel_for(divide_up(c.rows, small_band), threads_for(cost_of(a, c)),
               [&](Index first, Index end) {
                 const Index top = first * small_band;
                 const Index rows = std::min(end * small_band, c.rows) - top;
                 multiply_alone(kernel, a.row_range(top, rows), b, c.row_range(top, rows));
               });
}

void multiply_small_stacks(kernels::ProductKernel kernel, const Shape& batch, const EvenRun& even,
                           const Stack& a, const Stack& b, const Stack& c) {
  const Index m = c.first.rows, n = c.first.columns, k = a.first.columns;
  const Index count = element_count(batch);
  parallel_for(count, threads_for(std::min<Index>(count, 1 << 30) * cost_of(a.first, c.first)),
               [&](Index i, Index end) {
                 KernelRoom room(b.first);
                 while (i < end) {
                   const Index length = std::min(end - i, even.length - i % even.length);
                   kernel({length, m, n, k, run_of(a[i], even.next_a), run_of(b[i], even.next_b),
                           run_of(c[i], even.next_c), room.take(0)});
                   i += length;
                 }
               });
}

bool multiply_in_pieces(const Matrix& a, const Matrix& b, const Matrix& c) {
  constexpr Index piece = 64, least_long_side = 4 * piece;
  const bool is_tall = c.rows > c.columns;
  const Index side = is_tall ? c.rows : c.columns, k = a.columns;
  // More rows of a wide B, read side by side, would drive each other out of the cache.
  if (side < least_long_side || !has_plain_rows(c) || (!is_tall && k > 16)) return false;
  // The kernels refuse many narrow rows for the sake of a backend that works down the columns. It
  // cannot do that here, so they are asked about few.
  const Index m = is_tall ? 16 : c.rows, n = is_tall ? c.columns : piece;
  const auto kernel = kernels::small_product_kernel(c.dtype, m, n, k);
  if (kernel == nullptr) return false;
  const auto cut = [&](const Matrix& x, Index first, Index count) {
    return is_tall ? x.row_range(first, count) : x.column_range(first, count);
  };
  const auto run_from = [&](Index first, Index count) {
    const Matrix left = is_tall ? cut(a, first, piece) : a,
                 right = is_tall ? b : cut(b, first, piece);
    const Matrix part = cut(c, first, piece);
    KernelRoom room(right);
    kernel({count, part.rows, part.columns, k, run_of(left, is_tall ? piece * a.row_stride : 0),
            run_of(right, is_tall ? 0 : piece * b.column_stride),
            run_of(part, is_tall ? piece * c.row_stride : piece), room.take(0)});
  };
  const Index pieces = side / piece;
  const Index cost = std::min<Index>(pieces, 1 << 30) * cost_of(a, cut(c, 0, piece));
  parallel_for(pieces, threads_for(cost), [&](Index first, Index end) {
    run_from(first * piece, end - first);
    // The last piece ends with the product, and so makes some elements again.
    if (end == pieces && side % piece != 0) run_from(side - piece, 1);
  });
  return true;
}

}  // namespace ndx::dense
