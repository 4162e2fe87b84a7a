// Every row of the table, against finite differences to the second order.
#include <doctest/doctest.h>

#include <cmath>
#include <complex>
#include <functional>

#include "gradients/table.hpp"
#include "support/seed.hpp"

namespace ndx::test {
namespace {

using Arrays = std::vector<NDArray>;
constexpr std::complex<double> unit_i(0, 1);

NDArray drawn(Random& random, const Argument& argument, bool is_complex) {
  const Shape& shape = argument.shape;
  const auto with_imaginary = [&](const NDArray& x, double size) {
    return is_complex ? x + random.uniform(shape, -size, size) * unit_i : x;
  };
  switch (argument.values) {
    case Values::any: return with_imaginary(random.normal(shape), 1);
    case Values::positive: return with_imaginary(random.uniform(shape, 0.5, 2), 0.3);
    case Values::unit: return with_imaginary(random.uniform(shape, -0.8, 0.8), 0.3);
    case Values::regular:
      return with_imaginary(random.uniform(shape, -0.7, 0.7), 0.5) +
             eye(shape[-2], shape[-1]) * (3 + 1.5 * arange(shape[-1]));
    case Values::with_gaps:
      return where(arange(20).reshape(shape) % 7 == 2, NAN, random.normal(shape));
    case Values::real: break;
  }
  return random.normal(shape);
}

NDArray drawn_like(Random& random, const NDArray& model) {
  return drawn(random, {Values::any, model.shape()}, is_complex(model.dtype()));
}

enum class Placing { as_given, by_columns, inside_and_reversed };

NDArray placed(const NDArray& x, Placing placing) {
  if (placing != Placing::inside_and_reversed)
    return x.copy(placing == Placing::by_columns ? Order::f : Order::c);
  Shape larger;
  for (const Index size : x.shape()) larger.push_back(2 * size + 1);
  const std::vector<Subscript> odd(x.rank(), range(-2, none, -2));
  NDArray view = full(larger, 9, x.dtype())(std::span(odd));
  view.assign(x);
  return view;
}

/// The real inner product, which pairs a gradient with a direction.
NDArray paired(const Arrays& a, const Arrays& b) {
  NDArray total = scalar(0.0);
  for (std::size_t k = 0; k < a.size(); ++k) total = total + sum(real(conj(a[k]) * b[k]));
  return total;
}

/// Compares the gradient with a difference of the fourth order, in a random direction.
void check_slope(const std::function<NDArray(const Arrays&)>& f, const Arrays& at, Random& random) {
  Arrays direction;
  for (const NDArray& x : at) direction.push_back(drawn_like(random, x));
  const auto moved = [&](double step) {
    Arrays there;
    for (std::size_t k = 0; k < at.size(); ++k) there.push_back(at[k] + step * direction[k]);
    return f(there).item<double>();
  };
  constexpr double h = 2e-6;
  const double slope = (8 * (moved(h) - moved(-h)) - (moved(2 * h) - moved(-2 * h))) / (12 * h);
  const auto [value, gradient] = value_and_grad(f)(at);
  CHECK(value.item<double>() == doctest::Approx(f(at).item<double>()).epsilon(1e-12));
  for (std::size_t k = 0; k < at.size(); ++k) {
    CHECK(gradient[k].shape() == at[k].shape());
    CHECK(gradient[k].dtype() == at[k].dtype());
  }
  const double scale = 1 + std::abs(slope) + std::abs(value.item<double>());
  CHECK(std::abs(paired(gradient, direction).item<double>() - slope) <= 1e-7 * scale);
}

void check_row(const Row& row, bool is_complex, Placing placing, Random& random) {
  Arrays at;
  for (const Argument& argument : row.arguments) at.push_back(drawn(random, argument, is_complex));
  const auto results = [&](const Arrays& given) {
    NDArray abc[3];
    for (std::size_t k = 0; k < given.size(); ++k) abc[k] = placed(given[k], placing);
    return row.call(abc[0], abc[1], abc[2]);
  };
  Arrays weights, direction;
  for (const NDArray& result : results(at)) weights.push_back(drawn_like(random, result));
  for (const NDArray& x : at) direction.push_back(drawn_like(random, x));
  // The squares give even a linear operation's rule something to pass on in the second order.
  const auto loss = [&](const Arrays& given) {
    const Arrays found = results(given);
    return paired(weights, found) + 0.1 * paired(found, found);
  };
  {
    INFO("first order");
    check_slope(loss, at, random);
  }
  INFO("second order");
  check_slope([&](const Arrays& given) { return paired(grad(loss)(given), direction); }, at,
              random);
}

void check_rows(const std::vector<Row>& rows) {
  SEEDED_GENERATOR(generator);
  for (const Row& row : rows) {
    Random random(generator());
    const Values first = row.arguments[0].values;
    for (const bool is_complex : {false, true}) {
      if (is_complex && (first == Values::real || first == Values::with_gaps)) continue;
      for (const Placing placing :
           {Placing::as_given, Placing::by_columns, Placing::inside_and_reversed}) {
        INFO(std::string(row.name), std::string(is_complex ? ", complex" : ", real"), ", placing ",
             static_cast<int>(placing));
        CHECK_NOTHROW(check_row(row, is_complex, placing, random));
      }
    }
  }
}

TEST_CASE("gradients of element-wise operations, reductions and order") {
  check_rows(element_rows());
}
TEST_CASE("gradients of views, writes and indexing") { check_rows(arrangement_rows()); }
TEST_CASE("gradients of linear algebra") { check_rows(matrix_rows()); }
TEST_CASE("gradients of transforms, filters and layers") { check_rows(signal_rows()); }

}  // namespace
}  // namespace ndx::test
