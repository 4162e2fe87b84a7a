// The oracle's matrices. One model in extended precision stands for all four scalar types.
#pragma once

#include <cmath>
#include <complex>
#include <limits>
#include <vector>

#include "ndx/abi/types.hpp"

namespace ndx::conformance {

using abi::Int;
using abi::Transpose;
using abi::Uplo;

using Wide = long double;
using Value = std::complex<Wide>;
static_assert(std::numeric_limits<Wide>::digits > std::numeric_limits<double>::digits,
              "the oracle must be more precise than the routines that it judges");

/// |real| + |imag|: the measure of every error and gauge, as it needs no square root.
inline Wide magnitude(const Value& value) {
  return std::fabs(value.real()) + std::fabs(value.imag());
}

/// A vector is a matrix of one column.
class Matrix {
public:
  Matrix() = default;
  /// Of zeros.
  Matrix(Int rows, Int columns) : rows_(rows), columns_(columns), values_(rows * columns) {}
  Matrix(std::initializer_list<std::initializer_list<Value>> rows);

  Int rows() const { return rows_; }
  Int columns() const { return columns_; }
  Value& operator()(Int row, Int column = 0) { return values_[row + column * rows_]; }
  const Value& operator()(Int row, Int column = 0) const { return values_[row + column * rows_]; }
  /// The elements, column by column.
  auto begin() { return values_.begin(); }
  auto end() { return values_.end(); }
  auto begin() const { return values_.begin(); }
  auto end() const { return values_.end(); }

private:
  Int rows_ = 0;
  Int columns_ = 0;
  std::vector<Value> values_;
};

/// Which elements define a matrix, and what the others are.
struct Form {
  /// What lies across the diagonal from a triangle.
  enum class Mirror { zero, symmetric, hermitian };
  static constexpr Int all = INT32_MAX;

  static Form triangle(Uplo uplo, Mirror mirror, Int width = all) {
    return {uplo == Uplo::lower ? width : 0, uplo == Uplo::upper ? width : 0, mirror};
  }
  static Form triangular(Uplo uplo, abi::Diagonal diag = abi::Diagonal::non_unit, Int width = all) {
    Form form = triangle(uplo, Mirror::zero, width);
    form.unit = diag == abi::Diagonal::unit;
    return form;
  }
  static Form hermitian(Uplo uplo) { return triangle(uplo, Mirror::hermitian); }

  /// Column j is defined by its rows from first_row(j) up to, but not including, end_row(j, rows).
  Int first_row(Int j) const { return std::max<Int>(0, j - above + (unit && above == 0)); }
  Int end_row(Int j, Int rows) const { return std::min(rows, j + below + !(unit && below == 0)); }

  Int below = all;  ///< diagonals under the main one
  Int above = all;
  Mirror mirror = Mirror::zero;
  bool unit = false;  ///< the diagonal is ones, and defines nothing
};

inline const Form unit_lower = Form::triangular(Uplo::lower, abi::Diagonal::unit);

/// The matrix that the form's elements of `a` define.
Matrix with_form(Matrix a, const Form&);

Matrix identity(Int rows, Int columns);
/// With the vector's elements on its diagonal, and zeros once they run out.
Matrix diagonal(const Matrix& vector, Int rows, Int columns);
/// The top left corner of what lies from `first_column` on.
Matrix block(const Matrix&, Int rows, Int columns, Int first_column = 0);
Matrix scaled(Matrix, Wide factor);
/// By substitution, which takes cubic time.
Matrix triangular_inverse(const Matrix&, Uplo);

Wide norm(const Matrix&, abi::Norm);
/// The largest Euclidean norm of a column, which is within sqrt(columns) of the 2-norm.
Wide column_norm(const Matrix&);

/// Q = H(0) H(1) ..., where H(i) = I - tau(i) v v^H and v is column i of `vectors`.
struct Reflectors {
  Matrix vectors;
  Matrix tau;
};

}  // namespace ndx::conformance
