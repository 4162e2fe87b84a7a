// Complex arithmetic whose steps would leave the range although the result is within it.
#include <doctest/doctest.h>

#include <cmath>
#include <complex>
#include <limits>

#include "ndx/ndx.hpp"
#include "support/seed.hpp"

using namespace ndx;

TEST_CASE_TEMPLATE("complex products and quotients are right over the whole range", T, float,
                   double) {
  using Limits = std::numeric_limits<T>;
  using Z = std::complex<T>;
  using Exact = std::complex<long double>;
  SEEDED_GENERATOR(random);
  const auto part = [&] {
    const int ends[] = {Limits::max_exponent, Limits::max_exponent / 2 + 1, 0,
                        Limits::min_exponent - 9};
    return std::ldexp(std::uniform_real_distribution<T>(-0.875, 0.875)(random), ends[random() % 4]);
  };
  std::vector<Z> a(3000);
  std::vector<Z> b(a.size());
  for (std::vector<Z>* list : {&a, &b}) {
    for (Z& z : *list) z = {part(), part()};
  }
  const auto count_wrong = [&](const NDArray& result, auto exact_of) {
    int wrong = 0;
    const std::vector<Z> found = result.to_vector<Z>();
    for (std::size_t i = 0; i < a.size(); ++i) {
      const Exact exact = exact_of(Exact(a[i]), Exact(b[i]));
      const long double allowed = 4 * (Limits::epsilon() * std::abs(exact) + Limits::denorm_min());
      const auto is_right = [&](T ours, long double right) {
        return ours == static_cast<T>(right) || std::abs(ours - right) <= allowed;
      };
      wrong += !is_right(found[i].real(), exact.real()) || !is_right(found[i].imag(), exact.imag());
    }
    return wrong;
  };
  CHECK(count_wrong(array(a) * array(b), std::multiplies<>()) == 0);
  CHECK(count_wrong(array(a) / array(b), std::divides<>()) == 0);
  CHECK(count_wrong(square(array(a)), [](Exact x, Exact) { return x * x; }) == 0);
  CHECK(count_wrong(reciprocal(array(a)), [](Exact x, Exact) { return 1.0L / x; }) == 0);
  CHECK(count_wrong(sign(array(a)), [](Exact x, Exact) { return x / std::abs(x); }) == 0);
  NDArray target = array(a);
  target /= array(b);
  CHECK(count_wrong(target, std::divides<>()) == 0);
}

TEST_CASE("complex numbers at the ends of the range") {
  using Z = std::complex<double>;
  const NDArray huge = scalar(Z(1e308, 1e308));
  CHECK((huge / huge).item<Z>() == Z(1));
  CHECK(power(scalar(Z(1e40, 1e40)), -10).item<Z>() == Z(0));
  // (1 + i)^10 is 32 i.
  CHECK(power(scalar(Z(0x1p102, 0x1p102)), -10).item<Z>() == Z(0, -0x1p-1025));
  CHECK(power(scalar(Z(0x1p-102, 0x1p-102)), -10).item<Z>() == Z(0, -0x1p1015));
  CHECK(power(scalar(Z(1e40, 1e40)), 10).item<Z>() == Z(0, HUGE_VAL));
}
