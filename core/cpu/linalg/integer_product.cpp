// Products of integers wrap, so the signed types share the loops of the unsigned ones.
#include <cstdint>

#include "array/blocks.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/kernels/panel_products.hpp"
#include "cpu/linalg/multiply.hpp"

namespace ndx::dense {
namespace {

template <class T>
struct Wrapping {
  using Item = T;
  /// Narrow types would be promoted to int, whose overflow is undefined.
  using Wide = decltype(T{} + 0U);
  static T add_product(T sum, T x, T y) { return static_cast<T>(sum + Wide{x} * y); }
};

struct Logical {
  using Item = std::uint8_t;
  static Item add_product(Item sum, Item x, Item y) { return sum | (x & y); }
};

/// A panel of B, this many rows of this many bytes, stays in the second-level cache.
constexpr Index panel_rows = 128;
constexpr Index panel_bytes = 1024;

/// Adds multiples of `Count` rows of B to a row of C, which is then loaded and stored only once.
template <class Rule, int Count, class T = typename Rule::Item>
void add_rows(const T* factors, Index factor_stride, const T* __restrict b, Index b_stride,
              T* __restrict c, Index n) {
  T factor[Count];
  for (int p = 0; p < Count; ++p) factor[p] = factors[p * factor_stride];
  for (Index j = 0; j < n; ++j) {
    T sum = c[j];
    for (int p = 0; p < Count; ++p) sum = Rule::add_product(sum, factor[p], b[p * b_stride + j]);
    c[j] = sum;
  }
}

/// The rows of B and C are contiguous.
template <class Rule, class T = typename Rule::Item>
void multiply_by_rows(Matrix a, Matrix b, Matrix c) {
  constexpr Index panel_columns = panel_bytes / Index{sizeof(T)};
  set_zero(c);
  for (Index j = 0; j < c.columns; j += panel_columns) {
    const Index n = std::min(panel_columns, c.columns - j);
    for (Index first = 0; first < b.rows; first += panel_rows) {
      const Index last = std::min(first + panel_rows, b.rows);
      for (Index i = 0; i < c.rows; ++i) {
        Index p = first;
        for (; p + 4 <= last; p += 4) {
          add_rows<Rule, 4>(&a.at<T>(i, p), a.column_stride, &b.at<T>(p, j), b.row_stride,
                            &c.at<T>(i, j), n);
        }
        for (; p < last; ++p) {
          add_rows<Rule, 1>(&a.at<T>(i, p), 0, &b.at<T>(p, j), 0, &c.at<T>(i, j), n);
        }
      }
    }
  }
}

/// For rows of C that are too short to fill a vector register.
template <class Rule, class T = typename Rule::Item>
void multiply_by_dots(Matrix a, Matrix b, Matrix c) {
  for (Index i = 0; i < c.rows; ++i) {
    for (Index j = 0; j < c.columns; ++j) {
      const T* row = &a.at<T>(i, 0);
      const T* column = &b.at<T>(0, j);
      T sum = 0;
      for (Index p = 0; p < b.rows; ++p) {
        sum = Rule::add_product(sum, row[p * a.column_stride], column[p * b.row_stride]);
      }
      c.at<T>(i, j) = sum;
    }
  }
}

using Kernel = void (*)(Matrix, Matrix, Matrix);

template <class Rule>
Kernel kernel_of(bool by_dots) {
  return by_dots ? multiply_by_dots<Rule> : multiply_by_rows<Rule>;
}

Kernel kernel_for(DType dtype, bool by_dots) {
  if (dtype == DType::boolean) return kernel_of<Logical>(by_dots);
  switch (itemsize(dtype)) {
    case 1: return kernel_of<Wrapping<std::uint8_t>>(by_dots);
    case 2: return kernel_of<Wrapping<std::uint16_t>>(by_dots);
    case 4: return kernel_of<Wrapping<std::uint32_t>>(by_dots);
    default: return kernel_of<Wrapping<std::uint64_t>>(by_dots);
  }
}

Index integer_cost(const Matrix& a, const Matrix& c) {
  constexpr Index plenty = Index{1} << 28;
  return std::min(a.rows * a.columns, plenty) * std::min(c.columns, plenty) * itemsize(c.dtype);
}

/// Threads share the longer side of C, since each packs the whole of the other operand.
void multiply_by_panels(kernels::ProductKernel kernel, const Matrix& a, const Matrix& b,
                        const Matrix& c) {
  const bool by_rows = c.rows >= c.columns;
  const Index side = by_rows ? c.rows : c.columns, unit = by_rows ? 8 : 64;
  parallel_for(divide_up(side, unit), threads_for(integer_cost(a, c) / 8), [&](Index i, Index end) {
    const Index first = i * unit, count = std::min(end * unit, side) - first;
    const Matrix part = by_rows ? c.row_range(first, count) : c.column_range(first, count);
    Scratch room(kernels::panel_room);
    set_zero(part);
    kernel({1, part.rows, part.columns, a.columns, run_of(by_rows ? a.row_range(first, count) : a),
            run_of(by_rows ? b : b.column_range(first, count)), run_of(part), room.take(0)});
  });
}

}  // namespace

void multiply_integers(std::string_view operation, const Matrix& a, const Matrix& b,
                       const Matrix& c) {
  if (a.empty()) return set_zero(c);
  if (const auto kernel = kernels::integer_panel_kernel(c.dtype, c.rows, c.columns, a.columns)) {
    if (c.runs_along_rows()) return multiply_by_panels(kernel, a, b, c);
    return multiply_by_panels(kernel, b.transposed(), a.transposed(), c.transposed());
  }
  const bool by_dots = c.columns < 8;
  if (!by_dots && c.column_stride != 1) {
    const OwnedMatrix rows(operation, c.dtype, c.columns, c.rows);
    multiply_integers(operation, a, b, rows.transposed());
    return copy(rows.transposed(), c);
  }
  // A few short columns are read as quickly where they are.
  const bool pack_columns = by_dots && b.row_stride != 1 && b.rows > 64 && a.rows > 1;
  if (pack_columns || (!by_dots && b.column_stride != 1)) {
    const Matrix lines = by_dots ? b : b.transposed();
    const OwnedMatrix packed(operation, b.dtype, lines.rows, lines.columns);
    copy(lines, packed);
    return multiply_integers(operation, a, by_dots ? Matrix(packed) : packed.transposed(), c);
  }
  const Kernel kernel = kernel_for(c.dtype, by_dots);
  parallel_for(c.rows, threads_for(integer_cost(a, c)), [&](Index begin, Index end) {
    kernel(a.row_range(begin, end - begin), b, c.row_range(begin, end - begin));
  });
}

}  // namespace ndx::dense
