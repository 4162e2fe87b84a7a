// A matrix as plain data, and the few loops over one that go with a backend's routines. Nothing
// here checks its arguments.
#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <cstdlib>

#include "array/access.hpp"
#include "cpu/kernels/products.hpp"
#include "primitives/matrices.hpp"

namespace ndx::dense {

/// An alpha or a beta.
using Coefficient = std::complex<double>;

inline Coefficient conjugated(Coefficient value, bool wanted) {
  return wanted ? std::conj(value) : value;
}

/// A vector is a matrix of one column.
struct Matrix {
  std::byte* data;
  DType dtype;
  Index rows, columns;
  Index row_stride, column_stride;
  /// Whether it stands for the conjugate of its elements. Only Staged acts on this.
  bool is_conjugated = false;

  bool empty() const { return rows == 0 || columns == 0; }
  /// Whether neighbours in a row are nearer in memory than those in a column.
  bool runs_along_rows() const {
    return columns > 1 && (rows == 1 || std::abs(column_stride) < std::abs(row_stride));
  }
  std::byte* address(Index row, Index column) const {
    return data + (row * row_stride + column * column_stride) * itemsize(dtype);
  }
  template <class T>
  T& at(Index row, Index column = 0) const {
    return reinterpret_cast<T*>(data)[row * row_stride + column * column_stride];
  }

  Matrix transposed() const {
    return {data, dtype, columns, rows, column_stride, row_stride, is_conjugated};
  }
  Matrix conjugated(bool wanted = true) const {
    Matrix result = *this;
    result.is_conjugated = is_conjugated != (wanted && is_complex(dtype));
    return result;
  }
  Matrix applying(Transpose op) const {
    return op == Transpose::none ? *this : transposed().conjugated(op == Transpose::conjugate);
  }
  Matrix block(Index row, Index column, Index height, Index width) const {
    std::byte* start = height == 0 || width == 0 ? data : address(row, column);
    return {start, dtype, height, width, row_stride, column_stride, is_conjugated};
  }
  Matrix row_range(Index first, Index count) const { return block(first, 0, count, columns); }
  Matrix column_range(Index first, Index count) const { return block(0, first, rows, count); }
};

/// The first matrix over the last `core_rank` axes, which number 0, 1 or 2.
[[gnu::always_inline]] inline Matrix matrix_of(const NDArray& array, int core_rank) {
  const Index* sizes = array.shape().end() - core_rank;
  const Index* strides = array.strides().end() - core_rank;
  return {bytes_of(array),
          array.dtype(),
          core_rank > 0 ? sizes[0] : 1,
          core_rank > 1 ? sizes[1] : 1,
          core_rank > 0 ? strides[0] : 1,
          core_rank > 1 ? strides[1] : 1};
}
inline Matrix matrix_of(const NDArray& array) { return matrix_of(array, core_rank_of(array)); }

/// For a kernel, as the first of matrices that lie `next` elements apart.
inline kernels::MatrixRun run_of(const Matrix& m, Index next = 0) {
  return {m.data, {m.row_stride, m.column_stride}, next};
}

/// The same elements as an array, which does not keep them alive.
NDArray array_of(const Matrix&);

/// A column-major matrix that owns its elements, which are not initialised.
class OwnedMatrix : public Matrix {
public:
  OwnedMatrix(std::string_view operation, DType, Index height, Index width = 1);

private:
  NDArray storage_;
};

/// Calls `function(T{})` for one of BLAS's four types.
template <class Function>
decltype(auto) visit_blas_type(DType dtype, Function&& function) {
  if (dtype == DType::float32) return function(float{});
  if (dtype == DType::float64) return function(double{});
  if (dtype == DType::complex64) return function(std::complex<float>{});
  return function(std::complex<double>{});
}

/// The other side.
constexpr Side opposite(Side side) { return side == Side::left ? Side::right : Side::left; }

/// The triangles hold the diagonal, which `below` and `above` leave out.
enum class Part { whole, lower, upper, below, above };

constexpr Part part_of(Uplo uplo, Diagonal diagonal = Diagonal::non_unit) {
  if (diagonal == Diagonal::unit) return uplo == Uplo::lower ? Part::below : Part::above;
  return uplo == Uplo::lower ? Part::lower : Part::upper;
}
/// The same elements, as a part of the transpose.
constexpr Part transposed(Part part) {
  switch (part) {
    case Part::lower: return Part::upper;
    case Part::upper: return Part::lower;
    case Part::below: return Part::above;
    case Part::above: return Part::below;
    default: return part;
  }
}
/// The rows of a column that lie in a part.
struct RowSpan {
  Index first, end;
};
constexpr RowSpan rows_within(Part part, Index column, Index rows) {
  Index first = 0;
  Index end = rows;
  if (part == Part::lower || part == Part::below) first = column + (part == Part::below ? 1 : 0);
  if (part == Part::upper || part == Part::above) end = column + (part == Part::upper ? 1 : 0);
  return {std::min(first, rows), std::min(end, rows)};
}
/// The other triangle if `wanted`.
constexpr Uplo flipped(Uplo uplo, bool wanted = true) {
  return (uplo == Uplo::lower) == wanted ? Uplo::upper : Uplo::lower;
}

/// Between matrices of one shape and dtype that do not overlap.
void copy(const Matrix& from, const Matrix& to);
/// Copies one triangle, and zeroes the rest of `to`.
void copy_triangle(const Matrix& from, const Matrix& to, Uplo);
/// What a copy of a part leaves in the other elements of its target.
enum class Rest { zero, undefined };
/// Copies the part. Returns whether it is finite, which it finds out while the elements are in the
/// cache.
[[nodiscard]] bool copy_finite(const Matrix& from, const Matrix& to, Part, Rest = Rest::zero);
/// Transposes the lower triangle of a square matrix with contiguous columns into the upper one, and
/// leaves zeros behind.
void move_lower_to_upper(const Matrix&);
void set_zero(const Matrix&, Part = Part::whole);
void set_unit_diagonal(const Matrix&);
void set_identity(const Matrix&);
/// Fills the other triangle from this one, with conjugates if `hermitian`.
void mirror(const Matrix&, Uplo source, bool hermitian);
void conjugate_elements(const Matrix&);
/// Multiplies by the rules of arithmetic, so that a NaN stays.
void scale(const Matrix&, Coefficient);
/// Scales as BLAS does by beta: 0 overwrites.
void apply_beta(const Matrix&, Coefficient beta);

bool all_finite(const Matrix&, Part = Part::whole);
/// The first position, or -1.
Index find_zero_on_diagonal(const Matrix&);
Index find_non_finite_on_diagonal(const Matrix&);
/// A pivot whose reciprocal leaves the range.
Index find_extreme_on_diagonal(const Matrix&);

}  // namespace ndx::dense
