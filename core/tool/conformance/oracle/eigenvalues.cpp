#include "tool/conformance/oracle/eigenvalues.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "tool/conformance/oracle/samples.hpp"

namespace ndx::conformance {
namespace {

bool is_less(const Value& a, const Value& b) { return a.real() < b.real(); }

}  // namespace

Matrix ascending(Matrix values) {
  std::sort(values.begin(), values.end(), is_less);
  return values;
}

Matrix signed_spectrum(Case& c, Int n, Data data) {
  Matrix values = spectrum(c, n, data);
  for (Value& value : values) value *= c.one_in(2) ? 1 : -1;
  return values;
}

void expect_ascending(const Matrix& w) {
  if (!std::is_sorted(w.begin(), w.end(), is_less)) throw Failure{"the eigenvalues do not ascend"};
}

Matrix normal_form(Case& c, Matrix& values) {
  Matrix form = diagonal(values, values.rows(), values.rows());
  for (Int i = 0; !c.is_complex && i + 1 < values.rows(); i += c.integer(2, 3)) {
    const Wide imag = c.uniform(0.25, 1);
    form(i + 1, i + 1) = form(i, i);
    form(i, i + 1) = imag;
    form(i + 1, i) = -imag;
    values(i).imag(imag);
    values(i + 1) = std::conj(values(i));
  }
  return form;
}

void expect_same_set(Case& c, const Matrix& computed, const Matrix& known, Wide bound) {
  std::vector<Value> rest(computed.begin(), computed.end());
  for (const Value& value : known) {
    const auto nearest = std::min_element(rest.begin(), rest.end(), [&](Value a, Value b) {
      return magnitude(a - value) < magnitude(b - value);
    });
    c.expect_near("an eigenvalue", *nearest, value, bound);
    rest.erase(nearest);
  }
}

void expect_eigenvectors(Case& c, const char* what, const Factor& m, const Matrix& x,
                         const Factor& w, Tolerance tolerance) {
  for (Int j = 0; j < x.columns(); ++j) {
    c.expect_near(text("the norm of a column of ", what), column_norm(block(x, x.rows(), 1, j)), 1,
                  Tolerance::of_sums(x.rows()).units * c.epsilon);
  }
  expect_sum(c, text("the residual of ", what), Matrix(x.rows(), x.columns()),
             {{1, m, x}, {-1, x, w}}, tolerance);
}

}  // namespace ndx::conformance
