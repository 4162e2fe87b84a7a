// Results that lie within the range and precision of their dtype, by way of values that do not.
#include <doctest/doctest.h>

#include <cfenv>
#include <cmath>
#include <complex>

#include "ndx/ndx.hpp"
#include "support/plain.hpp"
#include "support/scoped_threads.hpp"

using namespace ndx;
using test::holds;

TEST_CASE("sums and means do not overflow on the way") {
  CHECK(holds(mean(array({1e308, 1e308})), {}, {1e308}));
  CHECK(holds(nanmean(array({1e308, std::nan(""), 1e308})), {}, {1e308}));
  CHECK(holds(average({array({1e308, 1.0}), array({1e308, 2.0})}), {2}, {1e308, 1.5}));
  CHECK(holds(sum(array({1e308, 1e308})), {}, {HUGE_VAL}));
  CHECK(holds(sum(array({1e308, 1e308, -HUGE_VAL})), {}, {-HUGE_VAL}));
  CHECK(holds(cumsum(array({1e308, 1e308, -1e308})), {3}, {1e308, HUGE_VAL, 1e308}));
  CHECK(mean(full({3}, std::complex(0x1p1023, 1.0), DType::complex128))
            .item<std::complex<double>>() == std::complex(0x1p1023, 1.0));
  for (const DType dtype : {DType::float64, DType::float32, DType::bfloat16}) {
    const double large = dtype == DType::float64 ? 0x1p1023 : 0x1p127;
    for (const Index length : {2, 8, 100, 70'000}) {
      for (const Order order : {Order::c, Order::f}) {
        INFO(to_string(dtype), " of length ", length);
        const NDArray x = full({length, 3}, large, dtype, order);
        x(all, 1) = 0.5;
        x(0, 2) = std::nan("");
        CHECK(holds(mean(x, 0), {3}, {large, 0.5, std::nan("")}));
        CHECK(holds(nanmean(x, 0), {3}, {large, 0.5, large}));
        x(range(length / 2, none)) *= -1;
        CHECK(holds(sum(x, 0), {3}, {0, 0, std::nan("")}));
        CHECK(holds(nansum(x, 0), {3}, {0, 0, -large}));
        CHECK(holds(cumsum(x, 0)(-1), {3}, {0, 0, std::nan("")}));
      }
    }
    CHECK(all_of(mean(full({100, 4}, large, dtype), 1) == large).item<bool>());
  }
}

TEST_CASE("products neither overflow nor vanish on the way") {
  const NDArray x =
      array({{0x1p800, 0x1p-800, 0x1p800}, {0x1p800, 0x1p-800, 0x1p800}, {0x1p-900, 0x1p900, 0.0}});
  for (const NDArray& factors : {x, x.copy(Order::f), flip(flip(x).copy())}) {
    CHECK(holds(prod(factors, 0), {3}, {0x1p700, 0x1p-700, 0}));
    CHECK(holds(nanprod(factors, 0), {3}, {0x1p700, 0x1p-700, 0}));
    CHECK(holds(cumprod(factors, 0)(range(1, 3)), {2, 3},
                {HUGE_VAL, 0, HUGE_VAL, 0x1p700, 0x1p-700, 0}));
  }
  const NDArray turned = x * std::complex(0.0, 1.0);
  CHECK(holds(imag(prod(turned, 0)), {3}, {-0x1p700, -0x1p-700, 0}));
  CHECK(holds(imag(cumprod(turned, 0)(-1)), {3}, {-0x1p700, -0x1p-700, 0}));
  const NDArray narrow = concat({full({20}, 0x1p100), full({20}, 0x1p-100)}).astype(DType::float32);
  CHECK(holds(prod(narrow), {}, {1}));
  // A plain product comes to rest on a subnormal number.
  CHECK(holds(prod(full({10'000}, 0.9)), {}, {0}));
}

TEST_CASE("the host's floating-point flags neither mislead a reduction nor are lost") {
  std::feraiseexcept(FE_OVERFLOW);
  CHECK(holds(mean(array({1e308, 1e308})), {}, {1e308}));
  CHECK(holds(sum(array({1.0, 2.0})), {}, {3}));
  CHECK(std::fetestexcept(FE_OVERFLOW) != 0);
  std::feclearexcept(FE_OVERFLOW);
}

TEST_CASE("variances and covariances do not overflow on the way") {
  const NDArray x = zeros({1024});
  x(range(0, 2)) = array({0x1p515, -0x1p515});
  CHECK(holds(var(x), {}, {0x1p1021}));
  CHECK(holds(nanvar(x), {}, {0x1p1021}));
  CHECK(holds(cov(x, {.ddof = 0}), {}, {0x1p1021}));
  const NDArray wide = array({{1.5e308, -1.5e308, 1.5e308}, {-1e-300, 1e-300, -1e-300}});
  CHECK(allclose(corrcoef(wide), array({{1, -1}, {-1, 1}}), 1e-15, 0));
  CHECK(allclose(cov(wide)(0, 1), -2e8, 1e-15, 0));
}

TEST_CASE("every variance of a constant is 0, and its correlations are NaN") {
  CHECK(isnan(corrcoef(full({3}, 0.1), {.y = full({3}, 0.7)})(0, 1)).item<bool>());
  for (const DType dtype : {DType::float16, DType::float32, DType::float64, DType::complex128}) {
    for (const double value : {0.1, 0.7, 1e-300, 1.1e300, 1.7e308}) {
      if (value > 1 && dtype < DType::float64) continue;
      for (const Index length : {3, 49, 1029, 40'001}) {
        INFO(length, " times ", value, " in ", to_string(dtype));
        const NDArray x = full({2, length}, value, dtype);
        if (is_complex(dtype)) imag(x) = value / 3;
        for (const NDArray& rows : {x, x.copy(Order::f)}) {
          for (const NDArray& spread :
               {var(rows, 1), stddev(rows, 1), nanvar(rows, 1), nanstddev(rows, 1), cov(rows)}) {
            CHECK(all_of(spread == 0).item<bool>());
          }
          CHECK(all_of(isnan(corrcoef(rows))).item<bool>());
        }
      }
    }
  }
}

TEST_CASE("logsumexp and log_softmax keep a small term beside a large one") {
  const double small = 2.8625185805493937e-20;  // exp(-45)
  CHECK(allclose(logsumexp(array({0.0, -45.0})), small, 1e-15, 0));
  for (const DType dtype : {DType::float32, DType::float64}) {
    const double tolerance = dtype == DType::float32 ? 1e-6 : 1e-15;
    for (const Index length : {2, 9, 16, 37, 40'000}) {
      for (const Order order : {Order::c, Order::f}) {
        INFO(to_string(dtype), " of length ", length);
        const NDArray x = full({3, length}, -45, dtype, order);
        x(0, 0) = 0;
        x(1, -1) = 0;
        x(2, range(-2, none)) = 0;
        const double rest = static_cast<double>(length - 1) * small;
        const NDArray expected = array({rest, rest, std::log(2.0) + rest / 2});
        CHECK(allclose(logsumexp(x, 1), expected, tolerance, 0));
        CHECK(allclose(-max(log_softmax(x + 7, 1), 1), expected, tolerance, 0));
      }
    }
  }
}

TEST_CASE("differences of nothing take no time") {
  constexpr Index many = Index{1} << 40;
  CHECK(diff(zeros({many, 0}), 1 << 30, 0).shape() == Shape{many - (1 << 30), 0});
}

TEST_CASE("logsumexp of no elements is minus infinity in every real dtype") {
  for (const DType dtype : test::every_dtype) {
    if (!is_complex(dtype))
      CHECK(holds(logsumexp(zeros({0, 2}, dtype), 0), {2}, {-HUGE_VALL, -HUGE_VALL}));
  }
}

TEST_CASE("a huge imaginary part leaves the deviation of the real one") {
  using Complex = std::complex<double>;
  CHECK(holds(nanstddev(array({Complex(1, 1e308), Complex(0, 1e308)})), {}, {0.5}));
}

TEST_CASE("an average that overflows on the way does not depend on the threads") {
  Random random(3);
  for (Index gap = 3000; gap < 40000; gap += 3000) {
    std::vector<NDArray> arrays;
    for (int k = 0; k < 28; ++k) {
      const NDArray& next = arrays.emplace_back(zeros({100000}));
      const NDArray huge = next(range(0, none, gap));
      huge.assign(random.uniform(huge.shape(), 1e308, 1.7e308) * (k < 14 ? 1 : -1));
    }
    const auto average_on = [&](int threads) {
      const test::ScopedThreads scope(threads);
      return average(arrays);
    };
    CHECK(array_equal(average_on(1), average_on(3)));
  }
}
