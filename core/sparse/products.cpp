// Products with a dense operand. The order of a sum never depends on the threads.
#include <algorithm>
#include <random>
#include <vector>

#include "array/residence.hpp"
#include "array/slabs.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/indexing.hpp"
#include "ndx/products.hpp"
#include "ndx/views.hpp"
#include "ops/devices.hpp"
#include "ops/operands.hpp"
#include "ops/own_gradient.hpp"
#include "ops/repeats.hpp"
#include "sparse/parts.hpp"
#include "sparse/products.hpp"

namespace ndx::sparse {
namespace {

/// A Csr as plain pointers.
template <class T>
struct Rows {
  Rows(const Csr& matrix, const NDArray& computed_values)
      : pointers(elements(matrix.pointers())),
        columns(elements(matrix.columns())),
        values(elements<T>(computed_values)) {}

  const Index* pointers;
  const Index* columns;
  const T* values;
};

/// The type of a sum that needs_wide_sum.
template <class T>
using WideSum = std::conditional_t<ComplexElement<T>, std::complex<double>,
                                   std::conditional_t<std::is_integral_v<T>, T, double>>;

/// The entries from `at` up to `end`, times their elements of x.
template <class Sum, class T>
[[gnu::always_inline]] inline T entries_times_vector(Rows<T> a, Index at, Index end, const T* x) {
  // Two sums, so that an addition need not wait for the one before it.
  Sum even{};
  Sum odd{};
  for (; at + 2 <= end; at += 2) {
    even += product_of(a.values[at], x[a.columns[at]]);
    odd += product_of(a.values[at + 1], x[a.columns[at + 1]]);
  }
  if (at < end) even += product_of(a.values[at], x[a.columns[at]]);
  return static_cast<T>(even + odd);
}

template <class T>
void rows_times_vector(Rows<T> a, Index first, Index last, const T* x, T* y) {
  for (Index row = first; row < last; ++row) {
    const Index end = a.pointers[row + 1];
    const Index at = a.pointers[row];
    y[row] = needs_wide_sum(dtype_of<T>, end - at) ? entries_times_vector<WideSum<T>>(a, at, end, x)
                                                   : entries_times_vector<T>(a, at, end, x);
  }
}

/// One row of a times `count` columns of x, summed in registers `block` columns at a time.
template <Index block, class Sum, class T>
[[gnu::always_inline]] inline void row_times_columns(Rows<T> a, Index row, const T* x, Index pitch,
                                                     T* y, Index count) {
  for (; count >= block; count -= block, x += block, y += block) {
    Sum sums[block] = {};
    for (Index at = a.pointers[row]; at < a.pointers[row + 1]; ++at) {
      const T* from = x + a.columns[at] * pitch;
      const T value = a.values[at];
#pragma omp simd
      for (Index j = 0; j < block; ++j) sums[j] += product_of(value, from[j]);
    }
    for (Index j = 0; j < block; ++j) y[j] = static_cast<T>(sums[j]);
  }
  if constexpr (block > 1) row_times_columns<block / 2, Sum>(a, row, x, pitch, y, count);
}

/// y = a x, for x and y in C order with `width` columns.
void gather_product(const Csr& a, const NDArray& values, const NDArray& x, const NDArray& y,
                    Index width) {
  visit_computing_dtype(y.dtype(), [&]<class T>(T) {
    for_rows(a.pointers(), 16 + width * Index{sizeof(T)}, [&](Index first, Index last) {
      const Rows<T> rows(a, values);
      if (width == 1) return rows_times_vector(rows, first, last, elements<T>(x), elements<T>(y));
      for (Index row = first; row < last; ++row) {
        T* const to = elements<T>(y) + row * width;
        if (needs_wide_sum(dtype_of<T>, rows.pointers[row + 1] - rows.pointers[row])) {
          row_times_columns<64 / sizeof(T), WideSum<T>>(rows, row, elements<T>(x), width, to,
                                                        width);
        } else {
          row_times_columns<128 / sizeof(T), T>(rows, row, elements<T>(x), width, to, width);
        }
      }
    });
  });
}

/// Calls `visit(row, column, value)`, row by row, for the columns from `low` up to `high`.
template <class T, class Visit>
void for_entries_between(const Csr& matrix, Rows<T> a, Index low, Index high, Visit visit) {
  const Index rows = matrix.shape()[0];
  const bool is_last = high == matrix.shape()[1];
  for (Index row = 0; row < rows; ++row) {
    Index at = a.pointers[row];
    Index end = a.pointers[row + 1];
    if (is_last && low > 0) {  // From the row's end, so that there is nothing to search for.
      while (end-- > at && a.columns[end] >= low) visit(row, a.columns[end], a.values[end]);
      continue;
    }
    while (at < end && a.columns[at] < low) ++at;
    for (; at < end && a.columns[at] < high; ++at) visit(row, a.columns[at], a.values[at]);
  }
}

/// Sums x[row] times each row into `sums`, which has `width` columns.
template <class T, class Sum>
Reach vector_times_rows(const T* x, Rows<T> a, Index first, Index last, Sum* sums, Index width) {
  Reach reach;
  for (Index row = first; row < last; ++row) {
    Index at = a.pointers[row];
    const Index end = a.pointers[row + 1];
    if (at == end) continue;
    reach.cover(a.columns[at], sums, width);
    reach.cover(a.columns[end - 1], sums, width);
    for (const T factor = x[row]; at < end; ++at)
      sums[a.columns[at]] += product_of(a.values[at], factor);
  }
  return reach;
}

/// y = transpose(a) x for a vector, as the sum of what `parts` runs of rows give.
template <class T, class Sum>
void product_in_parts(const Csr& a, Rows<T> rows, const T* x, Sum* y, Index parts, int threads) {
  const Index columns = a.shape()[1];
  const NDArray room = allocate("matmul", {parts - 1, columns}, dtype_of<Sum>);
  const auto sums_of = [&](Index part) {
    return part == 0 ? y : elements<Sum>(room) + (part - 1) * columns;
  };
  PooledVector<Reach> reaches(parts);
  for_parts(parts, threads, [&](Index part) {
    reaches[part] =
        vector_times_rows(x, rows, first_row_of_part(a.pointers(), part, parts),
                          first_row_of_part(a.pointers(), part + 1, parts), sums_of(part), columns);
  });
  parallel_for(columns, threads, [&](Index low, Index high) {
    std::fill(y + low, y + std::clamp(reaches[0].low, low, high), Sum{});
    std::fill(y + std::clamp(reaches[0].high, low, high), y + high, Sum{});
    for (Index part = 1; part < parts; ++part) {
      const Sum* sums = sums_of(part);
      const Index end = std::min(high, reaches[part].high);
      for (Index j = std::max(low, reaches[part].low); j < end; ++j) y[j] += sums[j];
    }
  });
}

/// Whether some column of a has about too many entries to be summed in `dtype`. Counting them all
/// would take as long as a product, so it counts one in each run, at a place that is scrambled but
/// always the same. A column of twice the limit escapes that once in 10^12 times.
bool has_long_column(const Csr& a, DType dtype) {
  if (!needs_wide_sum(dtype, std::min(a.shape()[0], a.nnz()))) return false;
  constexpr Index run = 128;
  std::minstd_rand places;
  std::vector<std::uint8_t> counts(a.shape()[1]);
  for (Index first = 0; first + run <= a.nnz(); first += run) {
    const Index column = elements(a.columns())[first + static_cast<Index>(places() % run)];
    if (++counts[column] == kernels::longest_float32_sum / run / 2) return true;
  }
  return false;
}

template <class T, class Sum>
void scatter_into(const Csr& a, Rows<T> rows, const T* x, Sum* y, Index width) {
  const Index columns = a.shape()[1];
  const int threads = threads_for((a.nnz() + columns) * (8 + width * Index{sizeof(T)}));
  if (width == 1) return product_in_parts(a, rows, x, y, summing_parts(a.nnz(), columns), threads);
  // Each thread owns some rows of y, which are columns of a.
  parallel_for(columns, threads, [&](Index low, Index high) {
    std::fill(y + low * width, y + high * width, Sum{});
    for_entries_between(a, rows, low, high, [=](Index row, Index column, T value) {
#pragma omp simd
      for (Index j = 0; j < width; ++j)
        y[column * width + j] += product_of(value, x[row * width + j]);
    });
  });
}

/// y = transpose(a) x, for x and y in C order with `width` columns.
void scatter_product(const Csr& a, const NDArray& values, const NDArray& x, const NDArray& y,
                     Index width) {
  visit_computing_dtype(y.dtype(), [&]<class T>(T) {
    const Rows<T> rows(a, values);
    if (!has_long_column(a, y.dtype()))
      return scatter_into(a, rows, elements<T>(x), elements<T>(y), width);
    const NDArray sums = allocate("matmul", y.shape(), dtype_of<WideSum<T>>);
    scatter_into(a, rows, elements<T>(x), elements<WideSum<T>>(sums), width);
    copy_into(sums, y);
  });
}

/// A matrix, or its transpose, applied to one axis of dense arrays.
struct Multiplier {
  NDArray operator()(const Csr& a, const NDArray& x) const;
  NDArray of_constants(const Csr& a, const NDArray& x) const;

  bool is_transposed;
  int axis;
};

NDArray Multiplier::operator()(const Csr& a, const NDArray& x) const {
  if (!is_followed("matmul", a.values()) && !is_followed("matmul", x)) return of_constants(a, x);
  const Csr pattern = holding(a, as_constant("matmul", a.values()));
  const auto pullback = [pattern, way = *this](const Pull& pull) {
    const NDArray &values = pull.inputs[0], &dense = pull.inputs[1];
    const auto conjugate = [](const NDArray& z) { return is_complex(z.dtype()) ? conj(z) : z; };
    std::vector<NDArray> found(2);
    if (pull.is_wanted[0]) {
      const NDArray places = pattern.to_coo().indices();
      const auto slices = [&](const NDArray& from, bool by_column) {
        return moveaxis(take(from, places(all, by_column ? 1 : 0), way.axis), way.axis, 0)
            .reshape({values.size(), -1});
      };
      found[0] =
          vecdot(slices(dense, !way.is_transposed), slices(pull.gradient, way.is_transposed));
    }
    if (pull.is_wanted[1])
      found[1] = Multiplier{!way.is_transposed, way.axis}(holding(pattern, conjugate(values)),
                                                          pull.gradient);
    return found;
  };
  return with_gradient("matmul", of_constants(pattern, as_constant("matmul", x)), {a.values(), x},
                       pullback);
}

NDArray Multiplier::of_constants(const Csr& a, const NDArray& x) const {
  const auto product = is_transposed ? scatter_product : gather_product;
  const Index length = a.shape()[is_transposed ? 1 : 0];
  const DType dtype = promote_types(a.dtype(), x.dtype());
  const DType computed = computing_dtype(dtype);
  const Beside beside(x);
  const NDArray lines = axis == 0 ? x : moveaxis(x, axis, 0);
  Shape shape = lines.shape();
  shape[0] = length;
  if (a.nnz() == 0 || x.size() == 0) return moveaxis(zeros(shape, dtype), 0, axis);
  const NDArray values = packed(a.values(), computed);
  const NDArray y = allocate("matmul", shape, computed);
  if (would_expand(x) && y.size() < x.size() / 2) {
    place(y, nullptr);
    const NDArray both[] = {lines, y};
    for_slabs(both, sub_shape(first_axes(x.rank()), 1, x.rank()), harmless_copy, [&](Slab slab) {
      const NDArray part = allocate("matmul", slab[1].shape(), computed);
      product(a, values, packed(slab[0], computed), part, part.size() / length);
      copy_into(part, slab[1]);
    });
  } else {
    product(a, values, packed(lines, computed), y, y.size() / length);
  }
  return sent_home(as_dtype(axis == 0 ? y : moveaxis(y, 0, axis), dtype));
}

}  // namespace

NDArray matmul(const Csr& a, const NDArray& x) {
  const int axis = std::max(x.rank() - 2, 0);
  if (x.rank() == 0 || x.shape()[axis] != a.shape()[1]) fail_to_match(a.shape(), x.shape());
  return Multiplier{false, axis}(a, x);
}

NDArray matmul(const NDArray& x, const Csr& a) {
  if (x.rank() == 0 || x.size(-1) != a.shape()[0]) fail_to_match(x.shape(), a.shape());
  return Multiplier{true, x.rank() - 1}(a, x);
}

void matmul(const Csr& a, const NDArray& x, Destination out) {
  deliver_exactly("matmul", matmul(a, x), out);
}

void matmul(const NDArray& x, const Csr& a, Destination out) {
  deliver_exactly("matmul", matmul(x, a), out);
}

}  // namespace ndx::sparse
