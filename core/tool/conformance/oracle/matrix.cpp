#include "tool/conformance/oracle/matrix.hpp"

#include <algorithm>

namespace ndx::conformance {

Matrix::Matrix(std::initializer_list<std::initializer_list<Value>> rows)
    : Matrix(std::ssize(rows), std::ssize(*rows.begin())) {
  for (Int i = 0; i < rows_; ++i) {
    for (Int j = 0; j < columns_; ++j) (*this)(i, j) = rows.begin()[i].begin()[j];
  }
}

Matrix with_form(Matrix a, const Form& form) {
  for (Int j = 0; j < a.columns(); ++j) {
    for (Int i = 0; i < std::min(form.first_row(j), a.rows()); ++i) a(i, j) = 0;
    for (Int i = form.end_row(j, a.rows()); i < a.rows(); ++i) a(i, j) = 0;
    if (form.unit && j < a.rows()) a(j, j) = 1;
  }
  if (form.mirror == Form::Mirror::zero) return a;
  const bool hermitian = form.mirror == Form::Mirror::hermitian;
  for (Int j = 0; j < a.columns(); ++j) {
    if (hermitian) a(j, j).imag(0);
    for (Int i = form.first_row(j); i < form.end_row(j, a.rows()); ++i) {
      a(j, i) = hermitian ? std::conj(a(i, j)) : a(i, j);
    }
  }
  return a;
}

Matrix identity(Int rows, Int columns) {
  Matrix a(rows, columns);
  for (Int i = 0; i < std::min(rows, columns); ++i) a(i, i) = 1;
  return a;
}

Matrix diagonal(const Matrix& vector, Int rows, Int columns) {
  Matrix a(rows, columns);
  for (Int i = 0; i < std::min({rows, columns, vector.rows()}); ++i) a(i, i) = vector(i);
  return a;
}

Matrix block(const Matrix& a, Int rows, Int columns, Int first_column) {
  Matrix part(rows, columns);
  for (Int j = 0; j < columns; ++j) {
    for (Int i = 0; i < rows; ++i) part(i, j) = a(i, first_column + j);
  }
  return part;
}

Matrix scaled(Matrix a, Wide factor) {
  for (Value& value : a) value *= factor;
  return a;
}

Matrix triangular_inverse(const Matrix& a, Uplo uplo) {
  const Int n = a.rows();
  const Int step = uplo == Uplo::lower ? 1 : -1;
  Matrix inverse(n, n);
  for (Int j = 0; j < n; ++j) {
    for (Int i = j; i >= 0 && i < n; i += step) {
      Value rest = i == j ? 1 : 0;
      for (Int k = j; k != i; k += step) rest -= a(i, k) * inverse(k, j);
      inverse(i, j) = rest / a(i, i);
    }
  }
  return inverse;
}

Wide norm(const Matrix& a, abi::Norm kind) {
  const bool by_column = kind == abi::Norm::one;
  std::vector<Wide> sums(1 + (by_column ? a.columns() : a.rows()));
  for (Int j = 0; j < a.columns(); ++j) {
    for (Int i = 0; i < a.rows(); ++i) sums[by_column ? j : i] += std::sqrt(std::norm(a(i, j)));
  }
  return *std::max_element(sums.begin(), sums.end());
}

Wide column_norm(const Matrix& a) {
  Wide largest = 0;
  for (Int j = 0; j < a.columns(); ++j) {
    Wide sum = 0;
    for (Int i = 0; i < a.rows(); ++i) sum += std::norm(a(i, j));
    largest = std::max(largest, sum);
  }
  return std::sqrt(largest);
}

}  // namespace ndx::conformance
