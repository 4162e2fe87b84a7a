// Products with a dense operand. The order of a sum never depends on the threads.
#include <algorithm>
#include <vector>

#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "ndx/creation.hpp"
#include "ndx/views.hpp"
#include "ops/operands.hpp"
#include "sparse/entries.hpp"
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

template <class T>
void rows_times_vector(Rows<T> a, Index first, Index last, const T* x, T* y) {
  for (Index row = first; row < last; ++row) {
    const Index end = a.pointers[row + 1];
    Index at = a.pointers[row];
    // Two sums, so that an addition need not wait for the one before it.
    T even{};
    T odd{};
    for (; at + 2 <= end; at += 2) {
      even += times(a.values[at], x[a.columns[at]]);
      odd += times(a.values[at + 1], x[a.columns[at + 1]]);
    }
    if (at < end) even += times(a.values[at], x[a.columns[at]]);
    y[row] = even + odd;
  }
}

/// One row of a times `count` columns of x, summed in registers `block` columns at a time.
template <Index block, class T>
[[gnu::always_inline]] inline void row_times_columns(Rows<T> a, Index row, const T* x, Index pitch,
                                                     T* y, Index count) {
  for (; count >= block; count -= block, x += block, y += block) {
    T sums[block] = {};
    for (Index at = a.pointers[row]; at < a.pointers[row + 1]; ++at) {
      const T* from = x + a.columns[at] * pitch;
      const T value = a.values[at];
#pragma omp simd
      for (Index j = 0; j < block; ++j) sums[j] += times(value, from[j]);
    }
    std::copy_n(sums, block, y);
  }
  if constexpr (block > 1) row_times_columns<block / 2>(a, row, x, pitch, y, count);
}

/// y = a x, for x and y in C order with `width` columns.
void gather_product(const Csr& a, const NDArray& values, const NDArray& x, const NDArray& y,
                    Index width) {
  visit_computing_dtype(y.dtype(), [&]<class T>(T) {
    for_rows(a.pointers(), 16 + width * Index{sizeof(T)}, [&](Index first, Index last) {
      const Rows<T> rows(a, values);
      if (width == 1) return rows_times_vector(rows, first, last, elements<T>(x), elements<T>(y));
      for (Index row = first; row < last; ++row) {
        row_times_columns<128 / sizeof(T)>(rows, row, elements<T>(x), width,
                                           elements<T>(y) + row * width, width);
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

/// The columns that some rows reach.
struct Reach {
  Index low = 0;
  Index high = 0;
};

/// Sums x[row] times each row into `sums`, which is cleared only as far as the rows reach.
template <class T>
Reach vector_times_rows(const T* x, Rows<T> a, Index first, Index last, T* sums) {
  if (a.pointers[first] == a.pointers[last]) return {};
  Index low = a.columns[a.pointers[first]];
  Index high = low;
  for (Index row = first; row < last; ++row) {
    Index at = a.pointers[row];
    const Index end = a.pointers[row + 1];
    if (at == end) continue;
    while (low > a.columns[at]) sums[--low] = T{};
    while (high <= a.columns[end - 1]) sums[high++] = T{};
    for (const T factor = x[row]; at < end; ++at)
      sums[a.columns[at]] += times(a.values[at], factor);
  }
  return {low, high};
}

/// y = transpose(a) x for a vector, as the sum of what `parts` runs of rows give.
template <class T>
void product_in_parts(const Csr& a, Rows<T> rows, const T* x, T* y, Index parts, int threads) {
  const Index columns = a.shape()[1];
  const NDArray room = allocate("matmul", {parts - 1, columns}, dtype_of<T>);
  const auto sums_of = [&](Index part) {
    return part == 0 ? y : elements<T>(room) + (part - 1) * columns;
  };
  std::vector<Reach> reaches(parts);
  parallel_for(parts, threads, [&](Index part, Index end) {
    for (; part < end; ++part) {
      reaches[part] =
          vector_times_rows(x, rows, first_row_of_part(a.pointers(), part, parts),
                            first_row_of_part(a.pointers(), part + 1, parts), sums_of(part));
    }
  });
  parallel_for(columns, threads, [&](Index low, Index high) {
    std::fill(y + low, y + std::clamp(reaches[0].low, low, high), T{});
    std::fill(y + std::clamp(reaches[0].high, low, high), y + high, T{});
    for (Index part = 1; part < parts; ++part) {
      const T* sums = sums_of(part);
      const Index end = std::min(high, reaches[part].high);
      for (Index j = std::max(low, reaches[part].low); j < end; ++j) y[j] += sums[j];
    }
  });
}

/// y = transpose(a) x, for x and y in C order with `width` columns.
void scatter_product(const Csr& a, const NDArray& values, const NDArray& x, const NDArray& y,
                     Index width) {
  const Index columns = a.shape()[1];
  const int threads = threads_for((a.nnz() + columns) * (8 + width * itemsize(y.dtype())));
  visit_computing_dtype(y.dtype(), [&]<class T>(T) {
    const Rows<T> rows(a, values);
    const T* from = elements<T>(x);
    T* to = elements<T>(y);
    if (width == 1) {
      // The matrix alone sets the parts, so that the threads do not change the order of sums.
      const bool is_one = a.nnz() < std::max<Index>(columns, 1 << 14);
      const Index parts = is_one ? 1 : std::clamp<Index>(a.nnz() / columns / 8 * 2, 2, 16);
      return product_in_parts(a, rows, from, to, parts, threads);
    }
    // Each thread owns some rows of y, which are columns of a.
    parallel_for(columns, threads, [&](Index low, Index high) {
      std::fill(to + low * width, to + high * width, T{});
      for_entries_between(a, rows, low, high, [=](Index row, Index column, T value) {
#pragma omp simd
        for (Index j = 0; j < width; ++j) {
          to[column * width + j] += times(value, from[row * width + j]);
        }
      });
    });
  });
}

/// Applies a product to one axis of x, which gets `length` elements.
NDArray apply_along(decltype(gather_product) product, const Csr& a, const NDArray& x, int axis,
                    Index length) {
  const DType dtype = promote_types(a.dtype(), x.dtype());
  const DType computed = computing_dtype(dtype);
  const NDArray operand = packed(axis == 0 ? x : moveaxis(x, axis, 0), computed);
  Shape shape = operand.shape();
  shape[0] = length;
  if (a.nnz() == 0 || operand.size() == 0) return moveaxis(zeros(shape, dtype), 0, axis);
  const NDArray y = allocate("matmul", shape, computed);
  product(a, packed(a.values(), computed), operand, y, y.size() / length);
  return as_dtype(axis == 0 ? y : moveaxis(y, 0, axis), dtype);
}

void store(const NDArray& result, Destination& out) {
  require_output("matmul", out, result.shape(), result.dtype());
  out->assign(result);
}

}  // namespace

NDArray matmul(const Csr& a, const NDArray& x) {
  const int axis = std::max(x.rank() - 2, 0);
  if (x.rank() == 0 || x.shape()[axis] != a.shape()[1]) fail_to_match(a.shape(), x.shape());
  return apply_along(gather_product, a, x, axis, a.shape()[0]);
}

NDArray matmul(const NDArray& x, const Csr& a) {
  if (x.rank() == 0 || x.size(-1) != a.shape()[0]) fail_to_match(x.shape(), a.shape());
  return apply_along(scatter_product, a, x, x.rank() - 1, a.shape()[1]);
}

void matmul(const Csr& a, const NDArray& x, Destination out) { store(matmul(a, x), out); }

void matmul(const NDArray& x, const Csr& a, Destination out) { store(matmul(x, a), out); }

}  // namespace ndx::sparse
