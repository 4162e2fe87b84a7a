#include "tool/conformance/oracle/oracle.hpp"

#include <algorithm>
#include <numeric>

#include "base/message.hpp"
#include "tool/conformance/case.hpp"

namespace ndx::conformance {
namespace {

using Column = Factor::Column;

constexpr Int most_columns_in_full = 20;
constexpr Int suspects = 2;

Column zero_column(Int size) { return {std::vector<Value>(size), std::vector<Wide>(size)}; }

Column column_of(const Term& term, Int j) {
  Column column = zero_column(term.factors.back().columns());
  column.values[j] = term.scale;
  column.gauges[j] = magnitude(term.scale);
  for (auto factor = term.factors.rbegin(); factor != term.factors.rend(); ++factor) {
    column = factor->times(column);
  }
  return column;
}

void add(Column& sum, const Column& part, const Value& scale = 1) {
  for (std::size_t i = 0; i < sum.values.size(); ++i) {
    sum.values[i] += scale * part.values[i];
    sum.gauges[i] += magnitude(scale) * part.gauges[i];
  }
}

/// Orders errors by their size against a scale, with NaN as the worst.
Wide badness(Wide error, Wide scale) {
  if (error == 0) return 0;
  const Wide ratio = error / scale;
  return std::isnan(ratio) ? std::numeric_limits<Wide>::infinity() : ratio;
}

std::vector<Int> columns_to_check(Case& c, const Matrix& actual, std::initializer_list<Term> terms,
                                  Wide floor) {
  std::vector<Int> columns(actual.columns());
  std::iota(columns.begin(), columns.end(), 0);
  if (actual.columns() <= most_columns_in_full) return columns;

  // No weight is near zero, so no row is overlooked.
  Column weights = zero_column(actual.rows());
  for (Int i = 0; i < actual.rows(); ++i) {
    weights.gauges[i] = c.uniform(0.5, 1);
    weights.values[i] = c.one_in(2) ? weights.gauges[i] : -weights.gauges[i];
  }
  Column difference = Factor(actual).transposed().times(weights);
  for (const Term& term : terms) {
    Column row = weights;
    for (const Factor& factor : term.factors) row = factor.transposed().times(row);
    add(difference, row, -term.scale);
  }
  const auto stray = [&](Int j) {
    return badness(magnitude(difference.values[j]), difference.gauges[j] + floor * actual.rows());
  };
  std::stable_sort(columns.begin(), columns.end(),
                   [&](Int a, Int b) { return stray(a) > stray(b); });
  columns.resize(suspects);
  columns.insert(columns.end(), {0, actual.columns() - 1});
  return columns;
}

}  // namespace

Factor Factor::transposed() const {
  Factor result = *this;
  result.transposed_ = !transposed_;
  return result;
}

Factor Factor::adjoint() const {
  Factor result = transposed();
  result.conjugated_ = !conjugated_;
  return result;
}

Column Factor::times(const Column& x) const {
  if (tau_ != nullptr) return reflect(x);
  // Leaving out the zeros at both ends makes a product with a unit vector take linear time.
  Int first = 0;
  Int end = std::ssize(x.gauges);
  while (first < end && x.gauges[first] == 0) ++first;
  while (first < end && x.gauges[end - 1] == 0) --end;

  Column y = zero_column(rows());
  if (first == end) return y;
  const Int step = transposed_ ? 1 : matrix_->rows();
  const Value* values = x.values.data();
  const Wide* gauges = x.gauges.data();
  for (Int i = 0; i < std::ssize(y.values); ++i) {
    const Value* row = transposed_ ? &(*matrix_)(0, i) : &(*matrix_)(i, 0);
    Wide real = 0, imag = 0, gauge = 0;
    for (Int k = first; k < end; ++k) {
      const Wide a = row[k * step].real();
      const Wide b = conjugated_ ? -row[k * step].imag() : row[k * step].imag();
      real += a * values[k].real() - b * values[k].imag();
      imag += a * values[k].imag() + b * values[k].real();
      gauge += (std::fabs(a) + std::fabs(b)) * gauges[k];
    }
    y.values[i] = {real, imag};
    y.gauges[i] = gauge;
  }
  return y;
}

Column Factor::reflect(Column x) const {
  // Q^T x is the conjugate of Q^H conj(x), and conj(Q) x that of Q conj(x).
  const auto conjugate_if_needed = [&] {
    if (transposed_ == conjugated_) return;
    for (Value& value : x.values) value = std::conj(value);
  };
  const Matrix& v = *matrix_;
  const Int count = tau_->rows();
  conjugate_if_needed();
  for (Int step = 0; step < count; ++step) {
    const Int j = transposed_ ? step : count - 1 - step;
    Value along = 0;
    for (Int i = 0; i < v.rows(); ++i) along += std::conj(v(i, j)) * x.values[i];
    along *= transposed_ ? std::conj((*tau_)(j)) : (*tau_)(j);
    for (Int i = 0; i < v.rows(); ++i) x.values[i] -= along * v(i, j);
  }
  conjugate_if_needed();
  // A unitary matrix may move the whole of a vector, and its error, into any one element.
  const Wide squares = std::inner_product(x.gauges.begin(), x.gauges.end(), x.gauges.begin(), 0.0L);
  std::fill(x.gauges.begin(), x.gauges.end(), std::sqrt(squares));
  return x;
}

Matrix evaluate(const Term& term) {
  Matrix result(term.factors.front().rows(), term.factors.back().columns());
  for (Int j = 0; j < result.columns(); ++j) {
    const Column column = column_of(term, j);
    std::copy(column.values.begin(), column.values.end(), result.begin() + j * result.rows());
  }
  return result;
}

void expect_sum(Case& c, std::string_view what, const Matrix& actual,
                std::initializer_list<Term> terms, Tolerance tolerance) {
  struct {
    Wide badness = 0, error = 0, bound = 0;
    Int row = 0, column = 0;
    Value expected;
  } worst;
  for (const Int j : columns_to_check(c, actual, terms, tolerance.floor)) {
    Column sum = zero_column(actual.rows());
    for (const Term& term : terms) add(sum, column_of(term, j));
    for (Int i = 0; i < actual.rows(); ++i) {
      const Wide error = magnitude(actual(i, j) - sum.values[i]);
      const Wide bound = tolerance.units * c.epsilon * (sum.gauges[i] + tolerance.floor);
      const Wide ratio = badness(error, bound);
      if (ratio > worst.badness) worst = {ratio, error, bound, i, j, sum.values[i]};
    }
  }
  if (c.is_within(worst.error, worst.bound)) return;
  const std::string place =
      actual.columns() == 1 ? text(worst.row) : text(worst.row, ", ", worst.column);
  throw Failure{text(what, ": at (", place, "), ", c.show(actual(worst.row, worst.column)),
                     " against ", c.show(worst.expected)),
                worst.error, worst.bound};
}

void expect_orthonormal(Case& c, std::string_view what, const Factor& q) {
  expect_sum(c, text(what, " are not orthonormal"), identity(q.columns(), q.columns()),
             {{1, adjoint(q), q}}, Tolerance::of_iteration(q.rows(), 1));
}

void expect_cholesky(Case& c, std::string_view name, Operand& a, Uplo uplo) {
  a.result_is(Form::triangular(uplo));
  expect_cholesky_factor(c, name, a.before(), a.after(), uplo);
}

void expect_cholesky_factor(Case& c, std::string_view name, const Matrix& a, const Matrix& factor,
                            Uplo uplo) {
  const Factor l(factor, uplo == Uplo::lower ? Transpose::none : Transpose::conjugate);
  expect_sum(c, text(name, " is not the product of its Cholesky factors"), a, {{1, l, adjoint(l)}},
             Tolerance::of_sums(l.rows(), column_norm(a)));
  for (Int i = 0; i < l.rows(); ++i) {
    if (factor(i, i).real() > 0 && factor(i, i).imag() == 0) continue;
    throw Failure{text("the Cholesky factor has ", c.show(factor(i, i)), " on its diagonal")};
  }
}

}  // namespace ndx::conformance
