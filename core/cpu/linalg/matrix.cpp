#include "cpu/linalg/matrix.hpp"

#include <cstring>

#include "cpu/elements/steps.hpp"
#include "cpu/kernels/tiles.hpp"
#include "ndx/sdk/pivots.hpp"
#include "ndx/wrap.hpp"

namespace ndx::dense {
namespace {

/// Up to this many elements a plain loop ends before a kernel would have started.
constexpr Index small_count = 64;
/// Up to this many bytes a matrix is one tile, and needs no planner.
constexpr Index one_tile_bytes = 32768;

/// Hands the part to `visit` as vectors that are not empty, along the shorter stride.
template <class Visit>
void for_each_run(Matrix m, Part part, Visit visit) {
  if (m.empty()) return;
  if (m.runs_along_rows()) {
    m = m.transposed();
    part = transposed(part);
  }
  if (part == Part::whole && m.column_stride == m.rows * m.row_stride) {
    m.rows *= m.columns;
    m.columns = 1;
  }
  for (Index column = 0; column < m.columns; ++column) {
    const RowSpan span = rows_within(part, column, m.rows);
    if (span.first < span.end) visit(m.block(span.first, column, span.end - span.first, 1));
  }
}

template <std::size_t Bytes>
void copy_small(const Matrix& from, const Matrix& to) {
  using Item = std::byte[Bytes];
  // Stores through bytes could change the descriptions, unless these are local.
  const Matrix source = from;
  const Matrix target = to;
  for (Index column = 0; column < source.columns; ++column) {
    for (Index row = 0; row < source.rows; ++row) {
      std::memcpy(target.at<Item>(row, column), source.at<Item>(row, column), Bytes);
    }
  }
}

}  // namespace

NDArray array_of(const Matrix& m) {
  return wrap(static_cast<void*>(m.data), m.dtype, {m.rows, m.columns},
              {m.row_stride, m.column_stride});
}

OwnedMatrix::OwnedMatrix(std::string_view operation, DType type, Index height, Index width)
    : Matrix{nullptr, type, height, width, 1, std::max<Index>(height, 1)},
      storage_(allocate(operation, {height, width}, type, Order::f)) {
  data = bytes_of(storage_);
}

void copy(const Matrix& from, const Matrix& to) {
  if (from.empty()) return;
  if (from.rows * from.columns <= small_count) {
    switch (itemsize(from.dtype)) {
      case 4: return copy_small<4>(from, to);
      case 8: return copy_small<8>(from, to);
      case 16: return copy_small<16>(from, to);
      default: break;
    }
  }
  if (const Index bytes = itemsize(from.dtype);
      from.rows * from.columns <= one_tile_bytes / bytes) {
    if (!to.runs_along_rows()) {
      return kernels::tile_copy(bytes)(to.data, {to.column_stride, to.row_stride}, from.data,
                                       {from.column_stride, from.row_stride}, to.columns, to.rows);
    }
    return kernels::tile_copy(bytes)(to.data, {to.row_stride, to.column_stride}, from.data,
                                     {from.row_stride, from.column_stride}, to.rows, to.columns);
  }
  cpu::copy_elements(array_of(from), array_of(to));
}

void set_zero(const Matrix& m, Part part) {
  const Index bytes = itemsize(m.dtype);
  for_each_run(m, part, [&](const Matrix& run) {
    if (run.row_stride == 1) {
      std::memset(run.data, 0, run.rows * bytes);
    } else {
      for (Index row = 0; row < run.rows; ++row) std::memset(run.address(row, 0), 0, bytes);
    }
  });
}

void set_unit_diagonal(const Matrix& m) {
  visit_blas_type(m.dtype, [&]<class T>(T) {
    for (Index i = 0; i < std::min(m.rows, m.columns); ++i) m.at<T>(i, i) = 1;
  });
}

void set_identity(const Matrix& m) {
  set_zero(m);
  set_unit_diagonal(m);
}

void mirror(const Matrix& m, Uplo source, bool hermitian) {
  const Matrix lower = source == Uplo::lower ? m : m.transposed();
  constexpr Index tile = 16;
  visit_blas_type(m.dtype, [&]<class T>(T) {
    for (Index first = 0; first < m.rows; first += tile) {
      for (Index row = first + 1; row < m.rows; ++row) {
        for (Index column = first; column < std::min(first + tile, row); ++column) {
          T value = lower.at<T>(row, column);
          if constexpr (ComplexElement<T>) value = hermitian ? std::conj(value) : value;
          lower.at<T>(column, row) = value;
        }
      }
    }
  });
}

void conjugate_elements(const Matrix& m) {
  if (m.empty() || !is_complex(m.dtype)) return;
  const NDArray elements = array_of(m);
  cpu::apply_kernel(Operation::conj, {{elements, m.dtype}}, elements);
}

void scale(const Matrix& m, Coefficient factor) {
  if (m.empty()) return;
  const auto multiply = [](const NDArray& x, const Scalar& by) {
    cpu::apply_kernel(Operation::multiply, {{x, x.dtype()}, {by, x.dtype()}}, x);
  };
  const NDArray elements = array_of(m);
  if (factor.imag() != 0) return multiply(elements, factor);
  if (!is_complex(m.dtype)) return multiply(elements, factor.real());
  for (const int part : {0, 1}) multiply(complex_part(elements, part), factor.real());
}

void apply_beta(const Matrix& m, Coefficient beta) {
  if (beta == 0.0) return set_zero(m);
  if (beta != 1.0) scale(m, beta);
}

template <class Test>
static Index find_on_diagonal(const Matrix& m, Test test) {
  return visit_blas_type(m.dtype, [&]<class T>(T) {
    for (Index i = 0; i < std::min(m.rows, m.columns); ++i) {
      if (test(m.at<T>(i, i))) return i;
    }
    return Index{-1};
  });
}

Index find_zero_on_diagonal(const Matrix& m) {
  return find_on_diagonal(m, []<class T>(T x) { return x == T{}; });
}

Index find_extreme_on_diagonal(const Matrix& m) {
  return find_on_diagonal(m, [](auto x) { return sdk::is_extreme_pivot(x); });
}

Index find_non_finite_on_diagonal(const Matrix& m) {
  return find_on_diagonal(
      m, [](auto x) { return !std::isfinite(std::real(x)) || !std::isfinite(std::imag(x)); });
}

}  // namespace ndx::dense
