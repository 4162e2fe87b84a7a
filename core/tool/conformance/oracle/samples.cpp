#include "tool/conformance/oracle/samples.hpp"

#include <algorithm>

#include "tool/conformance/oracle/oracle.hpp"

namespace ndx::conformance {
namespace {

Wide root(Int size) { return std::sqrt(static_cast<Wide>(std::max<Int>(size, 1))); }

/// Gives each vector a tau that makes its reflector unitary and, if complex, not Hermitian.
Reflectors with_tau(Case& c, Matrix vectors) {
  Matrix tau(vectors.columns(), 1);
  for (Int j = 0; j < vectors.columns(); ++j) {
    const Wide length = column_norm(block(vectors, vectors.rows(), 1, j));
    const Wide angle = c.is_complex ? c.uniform() : 0;
    tau(j) = (1.0L + std::polar(1.0L, angle)) / (length * length);
  }
  return {std::move(vectors), std::move(tau)};
}

}  // namespace

Wide scale_of(const Case& c, Data data) {
  const int exponent = c.real_element == Element::float32 ? 72 : 600;
  return std::ldexp(1.0L, data == Data::huge ? exponent : data == Data::tiny ? -exponent : 0);
}

Matrix random_matrix(Case& c, Int rows, Int columns, Data data) {
  Matrix a(rows, columns);
  const Wide scale = scale_of(c, data);
  const auto small_integer = [&] { return static_cast<Wide>(c.integer(-2, 2)); };
  for (Value& value : a) {
    value = data == Data::integers ? Value{small_integer(), c.is_complex ? small_integer() : 0}
                                   : c.number() * scale;
  }
  return a;
}

Matrix triangular_matrix(Case& c, Int order, Data data) {
  if (data == Data::ill_conditioned) {
    // With -t off the diagonal, the elements of the inverse grow as powers of 1 + t.
    const Wide t = std::pow(c.epsilon, -0.5L / std::max<Int>(order, 2)) - 1;
    Matrix a(order, order);
    for (Value& value : a) value = t * (c.number() / 8.0L - 0.875L);
    for (Int i = 0; i < order; ++i) a(i, i) = 1.125L + c.number() / 8.0L;
    return a;
  }
  Matrix a = scaled(random_matrix(c, order, order), 0.7L / root(order));
  for (Int i = 0; i < order; ++i) {
    a(i, i) = c.number();
    a(i, i) += a(i, i).real() < 0 ? -1 : 1;
  }
  return a;
}

Matrix positive_definite_matrix(Case& c, Int order, Data data) {
  if (data == Data::ill_conditioned) {
    const Reflectors q = random_unitary(c, order);
    return rotated(q, diagonal(spectrum(c, order, data), order, order), q);
  }
  // The eigenvalues of the random part lie within about 1.7 sqrt(order) of 0.
  Matrix a = random_matrix(c, order, order);
  for (Int i = 0; i < order; ++i) a(i, i) += 3 * root(order) + 1;
  return a;
}

Reflectors random_reflectors(Case& c, Int order, Int count) {
  return with_tau(c, with_form(scaled(random_matrix(c, order, count), 1.2L / root(order)),
                               Form::triangular(Uplo::lower, abi::Diagonal::unit)));
}

Reflectors random_unitary(Case& c, Int order) {
  return with_tau(c, random_matrix(c, order, std::min<Int>(order, 3)));
}

Matrix rotated(const Reflectors& u, const Matrix& middle, const Reflectors& v) {
  return evaluate({1, u, adjoint(evaluate({1, v, adjoint(middle)}))});
}

Matrix spectrum(const Case& c, Int count, Data data) {
  const Wide last = data == Data::ill_conditioned ? std::sqrt(c.epsilon) : 0.1L;
  Matrix values(count, 1);
  for (Int i = 0; i < count; ++i) {
    values(i) = data == Data::rank_deficient
                    ? (2 * i < count ? 1 : 0)
                    : std::pow(last, static_cast<Wide>(i) / std::max<Int>(count - 1, 1));
  }
  return scaled(std::move(values), scale_of(c, data));
}

Operand& random_input(Case& c, std::string_view name, Transpose op, Int rows, Int columns) {
  const auto shape = stored_shape(op, rows, columns);
  return c.matrix(name, Access::input, random_matrix(c, shape[0], shape[1]));
}

}  // namespace ndx::conformance
