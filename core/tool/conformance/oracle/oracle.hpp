// The one oracle: every result and every residual is a sum of products of matrices.
#pragma once

#include <string_view>

#include "tool/conformance/oracle/matrix.hpp"

namespace ndx::conformance {

class Case;
class Operand;

/// op(A) or op(Q). It refers to its matrix, so it lives within one expression.
class Factor {
public:
  /// A vector on its way through a product. An element's gauge is what the element would be if
  /// nothing had cancelled, and so the scale of its rounding errors.
  struct Column {
    std::vector<Value> values;
    std::vector<Wide> gauges;
  };

  Factor(const Matrix& matrix, Transpose op = Transpose::none) : Factor(&matrix, nullptr, op) {}
  Factor(const Reflectors& q, Transpose op = Transpose::none) : Factor(&q.vectors, &q.tau, op) {}

  Int rows() const { return transposed_ && !tau_ ? matrix_->columns() : matrix_->rows(); }
  Int columns() const { return transposed().rows(); }
  Factor transposed() const;
  Factor adjoint() const;
  Column times(const Column&) const;

private:
  Factor(const Matrix* matrix, const Matrix* tau, Transpose op)
      : matrix_(matrix),
        tau_(tau),
        transposed_(op != Transpose::none),
        conjugated_(op == Transpose::conjugate) {}
  Column reflect(Column) const;

  const Matrix* matrix_;
  const Matrix* tau_;  ///< null unless the matrix holds reflectors
  bool transposed_;
  bool conjugated_;
};

inline Factor adjoint(const Factor& factor) { return factor.adjoint(); }

/// A number times a product of one or more factors.
struct Term {
  template <class... Factors>
  Term(Value number, const Factor& first, const Factors&... rest)
      : scale(number), factors{first, Factor(rest)...} {}

  Value scale;
  std::vector<Factor> factors;
};

/// The whole product. The last factor costs nothing, and each other a product with every column.
Matrix evaluate(const Term&);

/// An element may be wrong by `units` times epsilon times the sum of its gauge and `floor`. With no
/// floor the bound is componentwise; with a norm as the floor, it is normwise.
struct Tolerance {
  /// For sums of that many products, in any order.
  static Tolerance of_sums(Int length, Wide floor = 0) {
    return {8 + 2 * std::sqrt(static_cast<Wide>(length)), floor};
  }
  /// For what takes many unitary steps on a matrix of that order. LAPACK's iterations themselves
  /// neglect elements of up to 50 epsilon.
  static Tolerance of_iteration(Int order, Wide floor) {
    return {64 + 8 * std::sqrt(static_cast<Wide>(order)), floor};
  }

  Wide units;
  Wide floor = 0;
};

/// Fails the case unless `actual` is the sum of the terms.
///
/// With many columns this takes quadratic time: a random combination of the rows shows which
/// columns stray furthest, and those and the two at the edges are worked out. The probe only
/// chooses; each verdict is on one element, against that element's bound.
void expect_sum(Case&, std::string_view what, const Matrix& actual, std::initializer_list<Term>,
                Tolerance);

/// Fails the case unless Q^H Q = I.
void expect_orthonormal(Case&, std::string_view what, const Factor& q);

/// Fails the case unless the Hermitian operand now holds its Cholesky factor.
void expect_cholesky(Case&, std::string_view name, Operand&, Uplo);
void expect_cholesky_factor(Case&, std::string_view name, const Matrix& a, const Matrix& factor,
                            Uplo);

}  // namespace ndx::conformance
