// Reductions that have paths of their own, against plain loops.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <limits>

#include "ndx/ndx.hpp"
#include "ndx/testing.hpp"
#include "support/plain.hpp"
#include "support/seed.hpp"

using namespace ndx;
using test::Exact;
using test::holds;
using test::plain_values;

namespace {

/// Combines the elements of each row of a matrix.
template <class Combine>
std::vector<Exact> fold_rows(const NDArray& x, Exact start, Combine combine) {
  std::vector<Exact> results(x.size(0), start);
  Index position = 0;
  for (const Exact value : plain_values(x)) {
    Exact& result = results[position++ / x.size(1)];
    result = combine(result, value);
  }
  return results;
}

std::vector<Shape> matrix_shapes() {
  return {{23, 3}, {2, 15}, {37, 63}, {23, 64}, {5, 1111}, {3, 40'003}, {600, 19}};
}

}  // namespace

TEST_CASE("products are exact however far their factors take them on the way") {
  SEEDED_GENERATOR(random);
  for (const DType dtype : {DType::float32, DType::float64}) {
    // The least factors are subnormal.
    const int reach = dtype == DType::float32 ? 127 : 1023;
    for (const Shape& shape : matrix_shapes()) {
      std::vector<double> values;
      std::vector<long double> expected;
      for (Index row = 0; row < shape[0]; ++row) {
        std::vector<double> factors(shape[1], 1);
        long double product = 3;
        factors.back() = 3;
        for (Index k = 0; k + 2 < shape[1]; k += 2) {
          const int power = row % 2 == 0 ? static_cast<int>(random() % 4) : reach;
          const double sign = random() % 2 == 0 ? 1 : -1;
          factors[k] = std::ldexp(sign, power);
          factors[k + 1] = std::ldexp(1.0, -power);
          product *= sign;
        }
        std::shuffle(factors.begin(), factors.end(), random);
        values.insert(values.end(), factors.begin(), factors.end());
        expected.push_back(product);
      }
      for (const auto& layout : testing::layouts_of(array(values, shape).astype(dtype))) {
        INFO(layout.recipe, " of ", shape, " in ", dtype);
        CHECK(holds(prod(layout.array, 1), {shape[0]}, expected));
      }
    }
  }
}

TEST_CASE("products round once for each factor, and keep their special values") {
  constexpr double inf = std::numeric_limits<double>::infinity();
  for (const Index length : {5, 100, 70'001}) {
    for (const Order order : {Order::c, Order::f}) {
      INFO(length);
      const NDArray x = Random(1).uniform({21, length}, 0.99, 1.01).copy(order);
      const auto exact = fold_rows(x, 1, [](Exact a, Exact b) { return a.real() * b.real(); });
      const auto found = plain_values(prod(x, 1));
      for (std::size_t i = 0; i < exact.size(); ++i)
        CHECK(std::abs(found[i].real() / exact[i].real() - 1) <= 0x1p-53L * length);

      x(range(0, 3)) = 1e300;
      x(range(3, 6)) = 1e-300;
      x(0, -2) = -0.0;
      x(1, 1) = 0;
      x(1, -1) = inf;
      x(3, -2) = -inf;
      x(4, 2) = std::nan("");
      x(6) = 1;
      x(6, range(0, 2)) = 0x1p-537;
      const NDArray products = prod(x, 1)(range(0, 7));
      CHECK(holds(products, {7}, {0, std::nan(""), inf, -inf, std::nan(""), 0, 0x1p-1074}));
      CHECK(std::signbit(products.at<double>(0)));
    }
  }
}

TEST_CASE("complex sums and norms in every layout") {
  for (const DType dtype : {DType::complex64, DType::complex128}) {
    for (const Shape& shape : matrix_shapes()) {
      const NDArray z = empty(shape, dtype);
      real(z) = testing::seeded_values(shape, test::seed(), DType::int8);
      imag(z) = testing::seeded_values(shape, test::seed() + 1, DType::int8);
      const auto sums = fold_rows(z, 0, std::plus());
      std::vector<double> norms;
      for (const Exact total : fold_rows(z, 0, [](Exact a, Exact b) { return a + std::norm(b); }))
        norms.push_back(std::sqrt(static_cast<double>(total.real())));
      for (const auto& layout : testing::layouts_of(z)) {
        INFO(layout.recipe, " of ", shape, " in ", dtype);
        CHECK(plain_values(sum(layout.array, 1)) == sums);
        CHECK(plain_values(sum(layout.array)) == fold_rows(z.reshape({1, -1}), 0, std::plus()));
        CHECK(allclose(linalg::vector_norm(layout.array, 1), array(norms),
                       dtype == DType::complex64 ? 1e-7 : 1e-15, 0));
      }
    }
  }
}

TEST_CASE("sums of narrow integers do not wrap on the way") {
  const std::pair<DType, int> ends[] = {{DType::boolean, 1},
                                        {DType::int8, -128},
                                        {DType::uint8, 255},
                                        {DType::int16, -32768},
                                        {DType::uint16, 65535}};
  for (const auto& end : ends) {
    for (const Shape& shape : {Shape{70'001, 17}, Shape{9, 1100}}) {
      for (const Order order : {Order::c, Order::f}) {
        const NDArray x = full(shape, end.second, end.first, order);
        const auto total = static_cast<long double>(shape[0] * end.second);
        CHECK(holds(sum(x, 0), {shape[1]}, std::vector(shape[1], total)));
      }
    }
  }
}

TEST_CASE("extremes that skip NaN tell an infinity from nothing") {
  constexpr double inf = std::numeric_limits<double>::infinity();
  const NDArray x = array({{-inf, std::nan("")}, {std::nan(""), std::nan("")}, {inf, inf}});
  CHECK(holds(nanmax(x, 1), {3}, {-inf, std::nan(""), inf}));
  CHECK(holds(nanmin(x, 1), {3}, {-inf, std::nan(""), inf}));
}

TEST_CASE("large averages are right in any layout, also where the output overlaps") {
  const NDArray values = testing::seeded_values({3, 301, 500}, test::seed(), DType::int8);
  for (const auto& layout : testing::layouts_of(values.astype(DType::float64))) {
    INFO(layout.recipe);
    const NDArray& x = layout.array;
    accumulate(x, {values, x});
    CHECK(array_equal(x, values * 3.0));
    average(std::vector<NDArray>{x, flip(x)}, x);
    CHECK(array_equal(x, values * 1.5 + flip(values) * 1.5));
  }
}

TEST_CASE("sums that skip NaN, in every layout") {
  for (const DType dtype : {DType::float32, DType::float64}) {
    for (const Shape& shape : matrix_shapes()) {
      const NDArray whole = testing::seeded_values(shape, test::seed(), DType::int8);
      const NDArray x = where(whole % 3 == 0, std::nan(""), whole).astype(dtype);
      const auto sums =
          fold_rows(x, 0, [](Exact a, Exact b) { return std::isnan(b.real()) ? a : a + b; });
      for (const auto& layout : testing::layouts_of(x)) {
        INFO(layout.recipe, " of ", shape, " in ", dtype);
        CHECK(plain_values(nansum(layout.array, 1)) == sums);
      }
    }
  }
  const auto ones_for_nan = fuse([](auto x) { return sum(where(isnan(x), 1, x)); });
  CHECK(holds(ones_for_nan(array({2.0, std::nan("")})), {}, {3}));
}

TEST_CASE("extremes of integers, and of floats among NaN, in every layout") {
  const auto greater = [](Exact a, Exact b) { return b.real() > a.real() ? b : a; };
  const auto lesser = [](Exact a, Exact b) { return b.real() < a.real() ? b : a; };
  for (const DType dtype : {DType::int32, DType::uint32, DType::float32, DType::float64}) {
    for (const Shape& shape : matrix_shapes()) {
      Random random(test::seed());
      const NDArray x = random.integers(shape, -2'000'000'000, 2'000'000'000).astype(dtype);
      if (!is_integer(dtype))
        x(all, range(1, none))[random.uniform({shape[0], shape[1] - 1}) < 0.4] = NAN;
      const auto most = fold_rows(x, -HUGE_VALL, greater);
      const auto least = fold_rows(x, HUGE_VALL, lesser);
      for (const auto& layout : testing::layouts_of(x)) {
        INFO(layout.recipe, " of ", shape, " in ", dtype);
        CHECK(plain_values(nanmax(layout.array, 1)) == most);
        CHECK(plain_values(nanmin(layout.array, 1)) == least);
        const NDArray places = nanargmax(layout.array, 1, {.keepdims = true});
        CHECK(plain_values(take_along_axis(x, places, 1)) == most);
      }
    }
  }
}

TEST_CASE("long complex products are exact, stay in range, and meet an infinity in order") {
  using Z = std::complex<double>;
  const Z units[] = {{0, 1}, {-1, 0}, {1, 1}, {0.5, -0.5}, {0, -1}};
  for (const Index length : {64, 71, 5003}) {
    std::vector<Z> factors(length);
    for (Index i = 0; i < length; ++i) factors[i] = units[i % 5];
    const NDArray z = array(factors).reshape({1, length});
    const auto exact = fold_rows(z, 1, std::multiplies());
    CHECK(plain_values(prod(z, 1)) == exact);
    z(0, range(0, 32, 8)) *= 0x1p600;
    z(0, range(1, 32, 8)) *= 0x1p-600;
    CHECK(plain_values(prod(z, 1)) == exact);
  }
  // (1 + i) inf has two infinite parts, and 1 inf has a NaN.
  const NDArray z = ones({64}, DType::complex128);
  z(0) = Z(1, 1);
  z(-1) = Z(HUGE_VAL, 0);
  CHECK(prod(z).item<Z>() == Z(HUGE_VAL, HUGE_VAL));
}
