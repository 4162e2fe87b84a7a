#include <Random123/philox.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <ndx/ndx.hpp>
#include <ndx/testing.hpp>

#include "support/errors.hpp"
#include "support/plain.hpp"

using namespace ndx;

namespace {

/// Kolmogorov and Smirnov's statistic; above 2.2 has a chance of 1 in 8000.
double distance(const NDArray& sample, const std::function<double(double)>& distribution) {
  const auto values = sort(sample).to_vector<double>();
  const auto n = static_cast<double>(values.size());
  double worst = 0;
  double seen = 0;
  for (const double x : values) worst = std::max(worst, std::abs(distribution(x) - ++seen / n));
  return worst * std::sqrt(n);
}

/// The same statistic for whole numbers from 0, where it is conservative.
double discrete_distance(const NDArray& sample, const std::function<double(double)>& chance) {
  const auto n = static_cast<double>(sample.size());
  double worst = 0;
  double gap = 0;
  double k = 0;
  for (const double count : bincount(sample).to_vector<double>()) {
    gap += count / n - chance(k++);
    worst = std::max(worst, std::abs(gap));
  }
  return worst * std::sqrt(n);
}

double bell(double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; }

using Fill = void (*)(Random&, const NDArray&);
const Fill fills[] = {
    [](Random& r, const NDArray& out) { r.fill_uniform(out, -1, 3); },
    [](Random& r, const NDArray& out) { r.fill_normal(out, 1, 2); },
    [](Random& r, const NDArray& out) { r.fill_truncated_normal(out); },
    [](Random& r, const NDArray& out) { r.fill_lognormal(out); },
    [](Random& r, const NDArray& out) { r.fill_bernoulli(out, 0.3); },
    [](Random& r, const NDArray& out) { r.fill_binomial(out, 20, 0.1); },
    [](Random& r, const NDArray& out) { r.fill_binomial(out, 1000, 0.6); },
    [](Random& r, const NDArray& out) { r.fill_integers(out, -5, 1000); },
    [](Random& r, const NDArray& out) { r.fill_permutation(out); },
    [](Random& r, const NDArray& out) { r.fill_orthogonal(out, 2); },
    [](Random& r, const NDArray& out) {
      r.fill_choice(out, arange(3), {.p = array({1, 2, 5})});
    },
    [](Random& r, const NDArray& out) { r.fill_choice(out, arange(70000), {.replace = false}); }};

std::uint64_t hashed(std::uint64_t hash, const NDArray& values) {
  for (const double x : values.to_vector<double>())
    hash = (std::rotl(hash, 29) ^ std::bit_cast<std::uint64_t>(x)) * 0x100000001B3;
  return hash;
}

/// A hash of every bit of every distribution's values.
std::uint64_t fingerprint(DType dtype) {
  Random random(2024);
  std::uint64_t hash = 0;
  for (const Fill fill : fills) {
    const NDArray out = empty({30, 1001}, dtype);
    fill(random, out);
    hash = hashed(hash, out);
  }
  return hash;
}

}  // namespace

TEST_CASE("the bits are Random123's Philox, under the documented counters") {
  Random random(0x0123456789ABCDEF, 0x700000009);
  random.set_position(5);
  const auto bits = random.bits({2500}).to_vector<std::uint32_t>();
  const auto key = philox4x32_R(10, {{5, 0, 9, 7}}, {{0x89ABCDEF, 0x01234567}});
  std::vector<std::uint32_t> expected;
  for (std::uint32_t i = 0; i < 2500; ++i) {
    expected.push_back(
        philox4x32_R(10, {{i % 1024 / 4, i / 1024, 0, key.v[2]}}, {{key.v[0], key.v[1]}}).v[i % 4]);
  }
  CHECK(bits == expected);
}

TEST_CASE("normal values are Box and Muller's of those bits, to rounding") {
  const auto words = Random(3).bits({1024}, DType::uint64).to_vector<std::uint64_t>();
  const auto values = Random(3).normal({1024}).to_vector<double>();
  for (std::size_t i = 0; i < 1024; i += i % 16 == 15 ? 17 : 1) {
    const auto unit = [](std::uint64_t word) { return static_cast<double>(word >> 11) * 0x1p-53; };
    const std::uint64_t turn = words[i + 16];
    const double radius = std::sqrt(-2 * std::log(unit(words[i]) + 0x1p-54));
    const double angle = (unit(turn) - 0.5) * M_PI / 2;
    const double x = ((turn & 1) != 0 ? -radius : radius) * std::cos(angle);
    CHECK(std::abs(values[(turn & 2) != 0 ? i + 16 : i] - x) < 4e-15);
  }
  CHECK(
      allclose(Random(3).lognormal({999}, 0, 100), exp(Random(3).normal({999}, 0, 100)), 2e-15, 0));
}

TEST_CASE("a seed's values never change, whatever the threads") {
  // These record the values as first released, which the other tests here show to be right.
  for (const int threads : {1, 3, 2}) {
    set_num_threads(threads);
    CHECK(fingerprint(DType::float64) == 17096758726040951198U);
    CHECK(fingerprint(DType::float32) == 14309638208373765491U);
    Random r(2024);
    std::uint64_t hash = 0;
    for (const NDArray& values :
         {r.gamma({3000}, 0.3), r.gamma({3000}, 7, 2), r.exponential({3000}),
          r.beta({3000}, 0.5, 4), r.standard_t({3000}, 3), r.poisson({3000}, 4),
          r.poisson({3000}, 900)})
      hash = hashed(hash, values);
    CHECK(hash == 7985724128629184872U);
  }
}

TEST_CASE("every layout is filled with the same values") {
  for (const Fill fill : fills) {
    const NDArray expected = empty({3, 4, 5}, DType::float32);
    Random first(7);
    fill(first, expected);
    for (const auto& layout : testing::layouts_of(zeros_like(expected))) {
      Random again(7);
      fill(again, layout.array);
      CHECK_MESSAGE(array_equal(layout.array, expected), layout.recipe);
    }
  }
  CHECK(array_equal(Random(1).truncated_normal({70}),
                    Random(1).truncated_normal({3000})(range(0, 70))));
}

TEST_CASE("the parts of complex values are real draws, in every layout") {
  const NDArray parts = Random(4).normal({3, 5, 2}, 1, 2, DType::float32);
  for (const auto& layout : testing::layouts_of(zeros({3, 5}, DType::complex64))) {
    Random(4).fill_normal(layout.array, 1, 2);
    CHECK_MESSAGE(array_equal(real(layout.array), parts(all, all, 0)), layout.recipe);
    CHECK_MESSAGE(array_equal(imag(layout.array), parts(all, all, 1)), layout.recipe);
  }
}

TEST_CASE("a tall orthogonal matrix is the transpose of a wide one") {
  CHECK(array_equal(Random(5).orthogonal({9, 2, 3}).reshape({9, 6}),
                    Random(5).orthogonal({6, 9}).transpose()));
}

TEST_CASE("continuous distributions fit") {
  Random random(11);
  const Shape n{200000};
  for (const DType dtype : {DType::float32, DType::float64}) {
    CHECK(distance(random.uniform(n, 2, 6, dtype), [](double x) { return (x - 2) / 4; }) < 2.2);
    CHECK(distance(random.normal(n, 1, 3, dtype), [](double x) { return bell((x - 1) / 3); }) <
          2.2);
    CHECK(distance(random.lognormal(n, 0, 1, dtype), [](double x) { return bell(std::log(x)); }) <
          2.2);
    const NDArray cut = random.truncated_normal(n, 0, 1, dtype);
    CHECK(max(abs(cut)).item<double>() <= 2);
    CHECK(distance(cut, [](double x) { return (bell(x) - bell(-2)) / (1 - 2 * bell(-2)); }) < 2.2);
    // 253 are expected, with a deviation of 16.
    const auto far = count_nonzero(abs(random.normal({4000000}, 0, 1, dtype)) > 4).item<double>();
    CHECK(std::abs(far - 253) < 70);
  }
  for (const DType dtype : {DType::float16, DType::bfloat16, DType::float32}) {
    const NDArray values = random.uniform(n, 100.1, 103, dtype);
    CHECK(min(values).item<double>() >= 100.1);
    CHECK(max(values).item<double>() < 103);
  }
}

TEST_CASE("discrete distributions fit") {
  Random random(12);
  const Shape n{200000};
  for (const auto& law :
       {std::pair(5, 0.5), {40, 0.2}, {20, 0.5}, {100, 0.93}, {300, 0.7}, {100000, 0.001}}) {
    const auto chance = [&](double k) {
      const double all = law.first;
      return std::exp(std::lgamma(all + 1) - std::lgamma(k + 1) - std::lgamma(all - k + 1) +
                      k * std::log(law.second) + (all - k) * std::log1p(-law.second));
    };
    CHECK(discrete_distance(random.binomial(n, law.first, law.second), chance) < 2.2);
  }
  CHECK(test::holds(random.binomial({2}, 7, 1), {2}, {7, 7}));
  CHECK(test::holds(random.binomial({2}, 7, 0), {2}, {0, 0}));
  CHECK(discrete_distance(random.bernoulli(n, 0.3), [](double k) { return k == 0 ? 0.7 : 0.3; }) <
        2.2);
  CHECK(discrete_distance(random.integers(n, 0, 7), [](double) { return 1.0 / 7; }) < 2.2);
  for (const Index high : {Index{3} << 26, Index{3} << 61}) {
    CHECK(discrete_distance(random.integers(n, 0, high) % 3, [](double) { return 1.0 / 3; }) < 2.2);
  }
  const NDArray p = array({0, 1, 2, 3});
  const auto by_weight = [](double k) { return k / 6; };
  CHECK(discrete_distance(random.choice(4, n, {.p = p}), by_weight) < 2.2);
  const NDArray firsts = empty({5000}, DType::int64);
  for (Index i = 0; i < 5000; ++i) firsts(i) = random.choice(4, {3}, {false, p})(0);
  CHECK(discrete_distance(firsts, by_weight) < 2.2);
  CHECK(array_equal(Random(1).choice(9000, {100}, {.replace = false}),
                    Random(1).permutation(9000)(range(0, 100))));
}

TEST_CASE("calls, seeds, streams and spawned generators are uncorrelated") {
  Random random(1);
  const Shape n{100000};
  const NDArray first = random.normal(n);
  const NDArray all_draws =
      stack({first, roll(first, 1), roll(first, 16), roll(first, 1024), random.normal(n),
             Random(2).normal(n), Random(1, 1).normal(n), random.spawn().normal(n)});
  CHECK(max(abs(corrcoef(all_draws) - eye(8))).item<double>() < 0.014);
  default_random().seed(1);
  CHECK(array_equal(randn(n), first));
}

TEST_CASE("shuffle reaches every order evenly, with one permutation for all") {
  Random random(5);
  std::map<std::vector<Index>, double> orders;
  for (int i = 0; i < 4800; ++i) {
    const NDArray a = arange(4);
    random.shuffle(a);
    ++orders[a.to_vector<Index>()];
  }
  double chi_square = 0;
  for (const auto& order : orders) chi_square += std::pow(order.second - 200, 2) / 200;
  CHECK(orders.size() == 24);
  CHECK(chi_square < 57);

  const NDArray values = arange(60).reshape({3, 10, 2});
  for (const auto& layout : testing::layouts_of(values)) {
    const NDArray labels = arange(10);
    Random(1).shuffle({{layout.array, {0, 2}}, {labels, {}}, {labels, {}}});
    CHECK(array_equal(labels, Random(1).permutation(10)));
    CHECK_MESSAGE(array_equal(layout.array, take(values, labels, 1)), layout.recipe);
  }
}

TEST_CASE("orthogonal matrices are orthogonal and evenly spread") {
  Random random(9);
  const NDArray wide = random.orthogonal({37, 90}, 2);
  CHECK(allclose(matmul(wide, wide.transpose()), 4 * eye(37), 0, 1e-13));
  const NDArray tall = random.orthogonal({50, 3, 4}).reshape({50, 12});
  CHECK(allclose(matmul(tall.transpose(), tall), eye(12), 0, 1e-13));
  // Each coordinate of a point drawn evenly from a sphere is itself even from -1 to 1.
  const NDArray draws = empty({3000, 9});
  for (Index i = 0; i < 3000; ++i) random.fill_orthogonal(draws(i).reshape({3, 3}));
  for (int k = 0; k < 9; ++k)
    CHECK(distance(draws(all, k), [](double x) { return (x + 1) / 2; }) < 2.2);
}

TEST_CASE("bad arguments change neither the array nor the generator") {
  Random random(1);
  const NDArray a = arange(6).reshape({3, 2});
  CHECK_ERROR(DTypeError, random.fill_normal(a), "normal", "int64");
  CHECK_ERROR(ValueError, random.normal({2}, 0, -1), "stddev is -1");
  CHECK_ERROR(ValueError, random.uniform({2}, 3, 2), "low is 3");
  CHECK_ERROR(ValueError, random.uniform({2}, 0, 1e6, DType::float16), "float16");
  CHECK_ERROR(ShapeError, random.uniform({-2}), "-2");
  CHECK_ERROR(ValueError, random.bernoulli({2}, 1.5), "1.5");
  CHECK_ERROR(ValueError, random.binomial({2}, -1, 0.5), "-1");
  CHECK_ERROR(ValueError, random.integers({2}, 0, 257, DType::uint8), "uint8", "256");
  CHECK_ERROR(ValueError, random.fill_integers(a, 4, 4), "high is 4");
  CHECK_ERROR(ValueError, random.fill_bits(a.read_only()), "bits");
  CHECK_ERROR(ValueError, random.choice(3, {4}, {.replace = false}), "4 of 3");
  CHECK_ERROR(ValueError, random.choice(2, {1}, {.p = array({1, -1})}), "-1");
  CHECK_ERROR(ShapeError, random.shuffle({a, zeros({4, 2})}, 1), "(3, 2)", "(4, 2)");
  CHECK_ERROR(IndexError, random.shuffle({a}, {2}), "shuffle", "2");
  CHECK_ERROR(ShapeError, random.orthogonal({3}), "(3,)");
  CHECK(random.position() == 0);
  CHECK(test::holds(a, {3, 2}, {0, 1, 2, 3, 4, 5}));
}

TEST_CASE("the gamma family and Poisson's law have their distribution functions") {
  constexpr Index count = 40'000;
  constexpr double pi = 3.141592653589793;
  Random random(5);
  const auto erlang = [](int k, double x) {
    double term = 1, total = 0;
    for (int i = 1; i <= k; ++i) total += term, term *= x / i;
    return 1 - std::exp(-x) * total;
  };
  for (const DType dtype : {DType::float64, DType::float32}) {
    CHECK(distance(random.gamma({count}, 0.5, 1, dtype),
                   [](double x) { return std::erf(std::sqrt(x)); }) < 2.2);
    for (const int k : {1, 3, 60})
      CHECK(distance(random.gamma({count}, k, 2, dtype),
                     [&](double x) { return erlang(k, x / 2); }) < 2.2);
    CHECK(distance(random.exponential({count}, 3, dtype),
                   [&](double x) { return erlang(1, x / 3); }) < 2.2);
    CHECK(distance(random.chisquare({count}, 4, dtype),
                   [&](double x) { return erlang(2, x / 2); }) < 2.2);
    CHECK(distance(random.beta({count}, 2, 3, dtype),
                   [](double x) { return x * x * (6 - 8 * x + 3 * x * x); }) < 2.2);
    CHECK(distance(random.beta({count}, 0.5, 0.5, dtype),
                   [&](double x) { return 2 / pi * std::asin(std::sqrt(x)); }) < 2.2);
    CHECK(distance(random.standard_t({count}, 1, dtype),
                   [&](double x) { return 0.5 + std::atan(x) / pi; }) < 2.2);
  }
  for (const double rate : {0.01, 3.0, 9.9, 10.0, 75.5, 4000.0}) {
    const auto chance = [&](double k) {
      return std::exp(k * std::log(rate) - rate - std::lgamma(k + 1));
    };
    CHECK_MESSAGE(discrete_distance(random.poisson({count}, rate), chance) < 2.2, rate);
  }
  CHECK(distance((random.poisson({count}, 1e12) - 1e12) / 1e6, bell) < 2.2);
  // Both of its gamma variates underflow.
  const NDArray ends = random.beta({count}, 1e-4, 3e-4);
  CHECK(all_of((ends >= 0) & (ends <= 1)));
  CHECK(std::abs(mean(ends).item<double>() - 0.25) < 0.01);
  CHECK_ERROR(ValueError, random.gamma({2}, -1), "gamma", "-1");
  CHECK_ERROR(ValueError, random.poisson({2}, NAN), "poisson");
}

TEST_CASE("multivariate_normal has the mean and the covariance, even a singular one") {
  Random random(6);
  const NDArray centre = array({1.0, -2.0, 3.0});
  const NDArray covariance = array({{4.0, 1.0, 5.0}, {1.0, 1.0, 2.0}, {5.0, 2.0, 7.0}});
  const NDArray sample = random.multivariate_normal({40'000}, centre, covariance);
  CHECK(allclose(mean(sample, 0), centre, 0, 0.06));
  CHECK(allclose(cov(sample, {.rowvar = false}), covariance, 0.05, 0));
  CHECK(allclose(sample(all, 0) + sample(all, 1) - sample(all, 2), -4, 0, 1e-6));
  CHECK_ERROR(Error, random.multivariate_normal({2}, centre, -covariance), "multivariate_normal");
}
