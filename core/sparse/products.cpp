// Matrix products. One thread computes each element of a result, always in the same order.
#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/message.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "kernels/kinds.hpp"
#include "ndx/creation.hpp"
#include "ndx/views.hpp"
#include "ops/operands.hpp"
#include "sparse/entries.hpp"

namespace ndx::sparse {
namespace {

template <class T>
[[gnu::always_inline]] inline T times(T a, T b) {
  if constexpr (ComplexElement<T>) {
    return kernels::complex_product(a, b);
  } else {
    return a * b;
  }
}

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

/// Calls `body(first, last)` on ranges of rows that are about equal in rows plus entries.
void for_rows(const Csr& matrix, Index bytes_per_entry, FunctionRef<void(Index, Index)> body) {
  const Index* pointers = elements(matrix.pointers());
  const Index rows = matrix.shape()[0];
  const auto row_at = [&](Index work) {
    const auto is_before = [&](const Index& start) { return start + (&start - pointers) < work; };
    return std::partition_point(pointers, pointers + rows, is_before) - pointers;
  };
  const Index work = rows + matrix.nnz();
  parallel_for(work, threads_for(work * bytes_per_entry),
               [&](Index begin, Index end) { body(row_at(begin), row_at(end)); });
}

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
    for_rows(a, 16 + width * Index{sizeof(T)}, [&](Index first, Index last) {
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

/// y = transpose(a) x, likewise. Each thread owns some rows of y, which are columns of a.
void scatter_product(const Csr& a, const NDArray& values, const NDArray& x, const NDArray& y,
                     Index width) {
  const Index cost = (a.nnz() + a.shape()[1]) * (8 + width * itemsize(y.dtype()));
  visit_computing_dtype(y.dtype(), [&]<class T>(T) {
    parallel_for(a.shape()[1], threads_for(cost), [&](Index low, Index high) {
      const T* from = elements<T>(x);
      T* to = elements<T>(y);
      std::fill(to + low * width, to + high * width, T{});
      const auto add_one = [=](Index row, Index column, T value) {
        to[column] += times(value, from[row]);
      };
      const auto add_many = [=](Index row, Index column, T value) {
#pragma omp simd
        for (Index j = 0; j < width; ++j) {
          to[column * width + j] += times(value, from[row * width + j]);
        }
      };
      if (width == 1) return for_entries_between(a, Rows<T>(a, values), low, high, add_one);
      for_entries_between(a, Rows<T>(a, values), low, high, add_many);
    });
  });
}

[[noreturn]] void fail_to_match(const Shape& left, const Shape& right) {
  fail<ShapeError>("matmul", "shapes ", left, " and ", right,
                   " do not match; give as many columns on the left as rows on the right");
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

void store(const NDArray& result, const NDArray& out) {
  require_output("matmul", out, result.shape(), result.dtype());
  out.assign(result);
}

/// Gustavson's product: first the length of each row, and then its entries.
Csr sparse_product(const Csr& a, const Csr& b, DType computed) {
  const Index* a_pointers = elements(a.pointers());
  const Index* a_columns = elements(a.columns());
  const Index* b_pointers = elements(b.pointers());
  const Index* b_columns = elements(b.columns());
  const auto for_terms = [&](Index row, auto visit) {
    for (Index i = a_pointers[row]; i < a_pointers[row + 1]; ++i) {
      const Index end = b_pointers[a_columns[i] + 1];
      for (Index j = b_pointers[a_columns[i]]; j < end; ++j) visit(i, j, b_columns[j]);
    }
  };
  const Index cost = 32 * (1 + b.nnz() / std::max<Index>(b.shape()[0], 1));

  const NDArray pointers = zeros({a.shape()[0] + 1}, DType::int64);
  Index* starts = elements(pointers);
  for_rows(a, cost, [&](Index first, Index last) {
    std::vector<Index> last_row(b.shape()[1], -1);
    for (Index row = first; row < last; ++row) {
      Index count = 0;
      for_terms(row, [&](Index, Index, Index column) {
        count += std::exchange(last_row[column], row) != row ? 1 : 0;
      });
      starts[row + 1] = count;
    }
  });
  std::partial_sum(starts, starts + pointers.size(), starts);

  const NDArray columns = new_indices({starts[a.shape()[0]]});
  const NDArray values = allocate("matmul", columns.shape(), computed);
  const NDArray a_values = packed(a.values(), computed);
  const NDArray b_values = packed(b.values(), computed);
  visit_computing_dtype(computed, [&]<class T>(T) {
    for_rows(a, cost, [&](Index first, Index last) {
      std::vector<Index> last_row(b.shape()[1], -1);
      std::vector<T> sums(b.shape()[1]);
      for (Index row = first; row < last; ++row) {
        Index* next = elements(columns) + starts[row];
        for_terms(row, [&](Index i, Index j, Index column) {
          if (std::exchange(last_row[column], row) != row) *next++ = column;
          sums[column] += times(elements<T>(a_values)[i], elements<T>(b_values)[j]);
        });
        std::sort(elements(columns) + starts[row], next);
        for (Index at = starts[row]; at < starts[row + 1]; ++at) {
          elements<T>(values)[at] = std::exchange(sums[elements(columns)[at]], T{});
        }
      }
    });
  });
  return Assembler::csr({a.shape()[0], b.shape()[1]}, pointers, columns, values);
}

/// The same with only the columns that b uses, since the product needs room for a whole row.
Csr product_of_used_columns(const Csr& a, const Csr& b, DType computed) {
  std::vector<Index> used = b.columns().to_vector<Index>();
  std::sort(used.data(), used.data() + used.size());
  used.erase(std::unique(used.begin(), used.end()), used.end());
  const NDArray renumbered = b.columns().copy();
  for (Index& column : std::span(elements(renumbered), b.nnz())) {
    column = std::lower_bound(used.begin(), used.end(), column) - used.begin();
  }
  const Csr product = sparse_product(
      a, Assembler::csr({b.shape()[0], std::ssize(used)}, b.pointers(), renumbered, b.values()),
      computed);
  for (Index& column : std::span(elements(product.columns()), product.nnz())) column = used[column];
  return Assembler::csr({a.shape()[0], b.shape()[1]}, product.pointers(), product.columns(),
                        product.values());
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

void matmul(const Csr& a, const NDArray& x, const NDArray& out) { store(matmul(a, x), out); }

void matmul(const NDArray& x, const Csr& a, const NDArray& out) { store(matmul(x, a), out); }

Csr matmul(const Csr& a, const Csr& b) {
  if (a.shape()[1] != b.shape()[0]) fail_to_match(a.shape(), b.shape());
  const DType dtype = promote_types(a.dtype(), b.dtype());
  const auto multiply = b.shape()[1] / 4 > b.nnz() ? product_of_used_columns : sparse_product;
  const Csr product = multiply(a, b, computing_dtype(dtype));
  return (product.dtype() == dtype ? product : product.astype(dtype)).without_zeros();
}

}  // namespace ndx::sparse
