// The error bounds of docs/reference/accuracy.md, against the C library in long double. With
// NDX_ULP_SAMPLES set, this takes that many samples and prints the largest error of each function.
#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <limits>
#include <numbers>

#include "ndx/ndx.hpp"
#include "support/seed.hpp"

using namespace ndx;

namespace {

struct Function {
  const char* name;
  double bound;  // in units in the last place
  NDArray (*ours)(const NDArray&, const NDArray&);
  long double (*exact)(long double, long double);
};

#define UNARY(name, bound, exact)                                                                \
  Function {                                                                                     \
#name, bound,                                                                                \
        [](const NDArray& x,                                                                     \
           const NDArray&) { return name(x); }, [](long double x, long double) { return exact; } \
  }
#define BINARY(name, bound, exact)                                                       \
  Function {                                                                             \
#name, bound,                                                                        \
        [](const NDArray& x,                                                             \
           const NDArray& y) { return name(x, y); }, [](long double x,                   \
                                                        long double y) { return exact; } \
  }

const Function functions[] = {
    UNARY(sqrt, 0.5, sqrtl(x)),     UNARY(cbrt, 1, cbrtl(x)),
    UNARY(exp, 1, expl(x)),         UNARY(exp2, 1, exp2l(x)),
    UNARY(expm1, 1, expm1l(x)),     UNARY(log, 1, logl(x)),
    UNARY(log2, 1, log2l(x)),       UNARY(log10, 1, log10l(x)),
    UNARY(log1p, 1, log1pl(x)),     UNARY(sin, 1, sinl(x)),
    UNARY(cos, 1, cosl(x)),         UNARY(tan, 1, tanl(x)),
    UNARY(arcsin, 1, asinl(x)),     UNARY(arccos, 1, acosl(x)),
    UNARY(arctan, 1, atanl(x)),     UNARY(sinh, 1, sinhl(x)),
    UNARY(cosh, 1, coshl(x)),       UNARY(tanh, 1.5, tanhl(x)),
    UNARY(arcsinh, 1, asinhl(x)),   UNARY(arccosh, 1, acoshl(x)),
    UNARY(arctanh, 1, atanhl(x)),   UNARY(erf, 1, erfl(x)),
    UNARY(erfc, 1.5, erfcl(x)),     UNARY(sigmoid, 3, 1 / (1 + expl(-x))),
    BINARY(hypot, 1, hypotl(x, y)), BINARY(arctan2, 1, atan2l(x, y)),
    BINARY(power, 1, powl(x, y)),
};

/// The distance in units in the last place; infinite for a wrong special value or sign.
template <class T>
double error_of(T found, long double exact) {
  using Limits = std::numeric_limits<T>;
  const double wrong = std::numeric_limits<double>::infinity();
  if (std::isnan(exact) || std::isnan(found))
    return std::isnan(exact) && std::isnan(found) ? 0 : wrong;
  if (std::signbit(found) != std::signbit(exact)) return wrong;
  if (std::isinf(found) || std::isinf(exact)) return found == static_cast<T>(exact) ? 0 : wrong;
  const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(found - exact), Limits::digits - 1 - exponent));
}

/// All pairs of special values, then pairs drawn from every bit pattern and from ordinary ranges.
template <class T>
std::pair<std::vector<T>, std::vector<T>> arguments(std::mt19937_64& random, std::size_t samples) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> specials{Limits::quiet_NaN()};
  for (const T value : {T{0}, Limits::denorm_min(), Limits::min(), Limits::epsilon(), T{0.5}, T{1},
                        T{2}, T{3}, T{88.625}, T{89.25}, T{103.5}, T{709.5}, T{710.25}, T{745},
                        Limits::max(), Limits::infinity()}) {
    specials.insert(specials.end(), {value, -value});
  }
  std::pair<std::vector<T>, std::vector<T>> pairs;
  for (const T x : specials) {
    pairs.first.insert(pairs.first.end(), specials.size(), x);
    pairs.second.insert(pairs.second.end(), specials.begin(), specials.end());
  }
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  const T reaches[] = {1, 4, 30, sizeof(T) == 4 ? 105 : 750};
  for (std::size_t i = 0; i < samples; ++i) {
    for (std::vector<T>* list : {&pairs.first, &pairs.second}) {
      const T ordinary = std::uniform_real_distribution<T>(-1, 1)(random) * reaches[i % 4];
      const T any = std::bit_cast<T>(static_cast<Bits>(random()));
      list->push_back(i % 3 == 0 && !std::isnan(any) ? any : ordinary);
    }
  }
  return pairs;
}

/// Where methods change or digits cancel: at every small scale, and close to 1, to multiples of
/// pi / 4 and to the borders of the polynomials.
template <class T>
void add_delicate(std::vector<T>& xs, std::mt19937_64& random, std::size_t samples) {
  const auto uniform = [&] { return std::uniform_real_distribution<long double>(-1, 1)(random); };
  const auto scale = [&](unsigned most) {
    return std::ldexp(1.0L, -static_cast<int>(random() % most));
  };
  const long double borders[] = {0, 1, 0, 1, 0.5, 0.875, 2, std::sqrt(2.0L), std::sqrt(0.5L),
                                 9, 26};
  for (std::size_t i = 0; i < samples; ++i) {
    const long double eighths = std::round(uniform() / scale(sizeof(T) == 4 ? 19 : 39));
    const long double border = std::copysign(borders[random() % std::size(borders)], uniform());
    const long double x = i % 3 == 0
                              ? eighths * std::numbers::pi_v<long double> / 4
                              : border + uniform() * scale(std::numeric_limits<T>::digits + 4);
    xs.push_back(static_cast<T>(x));
  }
}

std::size_t sample_count() {
  const char* samples = std::getenv("NDX_ULP_SAMPLES");
  return samples != nullptr ? std::stoul(samples) : 20'000;
}

}  // namespace

TEST_CASE_TEMPLATE("functions keep their error bounds and special values", T, float, double) {
  SEEDED_GENERATOR(random);
  const char* samples = std::getenv("NDX_ULP_SAMPLES");
  auto [xs, ys] = arguments<T>(random, sample_count());
  add_delicate(xs, random, sample_count() / 2);
  add_delicate(ys, random, sample_count() / 2);
  for (const Function& function : functions) {
    const std::vector<T> found = function.ours(array(xs), array(ys)).template to_vector<T>();
    double worst = 0;
    std::size_t at = 0;
    for (std::size_t i = 0; i < xs.size(); ++i) {
      const double error = error_of(found[i], function.exact(xs[i], ys[i]));
      if (error > worst) at = i;
      worst = std::max(worst, error);
    }
    if (samples != nullptr)
      std::printf("%s %s %.2f\n", to_string(dtype_of<T>).data(), function.name, worst);
    const std::string call =
        function.name + to_string(array({xs[at], ys[at], found[at]}), {.precision = 17});
    CHECK_MESSAGE(worst <= function.bound, "arguments and result: ", call);
  }
}

TEST_CASE_TEMPLATE("one exponent gives the powers that many do, within the bound", T, float,
                   double) {
  SEEDED_GENERATOR(random);
  const std::vector<T> xs = arguments<T>(random, sample_count() / 20).first;
  const NDArray bases = array(xs);
  const NDArray others = full(bases.shape(), 1.25, bases.dtype());
  for (const double y :
       {0.0, 0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 4.0, 7.0, 2.5, 16.0, 31.0, -31.0, 32.0}) {
    const NDArray exponents = full(bases.shape(), y, bases.dtype());
    const auto alike = power(bases, exponents).template to_vector<T>();
    const NDArray beside = power(stack({bases, bases}, 1), stack({exponents, others}, 1));
    const auto mixed = beside(all, 0).template to_vector<T>();
    double worst = 0;
    for (std::size_t i = 0; i < xs.size(); ++i) {
      worst = std::max({worst, error_of(alike[i], powl(xs[i], y))});
      if (error_of(mixed[i], alike[i]) != 0) worst = HUGE_VAL;
    }
    CHECK_MESSAGE(worst <= 1, "exponent ", y);
  }
}

TEST_CASE_TEMPLATE("large powers of numbers near 1 keep the bound", T, float, double) {
  SEEDED_GENERATOR(random);
  std::vector<T> xs(sample_count());
  std::vector<T> ys;
  for (T& x : xs) {
    x = std::uniform_real_distribution<T>(0.625, 1.5)(random);
    const T reach = sizeof(T) == 4 ? 90 : 250;
    ys.push_back(std::uniform_real_distribution<T>(-reach, reach)(random) / std::log(x));
  }
  const auto found = power(array(xs), array(ys)).template to_vector<T>();
  double worst = 0;
  for (std::size_t i = 0; i < xs.size(); ++i)
    worst = std::max(worst, error_of(found[i], powl(xs[i], ys[i])));
  CHECK(worst <= 1);
}

TEST_CASE_TEMPLATE("a complex number's abs and angle keep the bounds of hypot and arctan2", T,
                   float, double) {
  SEEDED_GENERATOR(random);
  const auto [xs, ys] = arguments<T>(random, 3000);
  std::vector<std::complex<T>> zs(xs.size());
  for (std::size_t i = 0; i < xs.size(); ++i) zs[i] = {xs[i], ys[i]};
  const auto lengths = abs(array(zs)).template to_vector<T>();
  const auto angles = angle(array(zs)).template to_vector<T>();
  double worst = 0;
  for (std::size_t i = 0; i < xs.size(); ++i) {
    worst = std::max({worst, error_of(lengths[i], hypotl(xs[i], ys[i])),
                      error_of(angles[i], atan2l(ys[i], xs[i]))});
  }
  CHECK(worst <= 1);
}

TEST_CASE_TEMPLATE("each part of a complex exp, log and sqrt is as good as the C library's", T,
                   float, double) {
  using Z = std::complex<T>;
  using Exact = std::complex<long double>;
  SEEDED_GENERATOR(random);
  auto [xs, ys] = arguments<T>(random, sample_count() / 4);
  add_delicate(xs, random, sample_count() / 4);
  add_delicate(ys, random, sample_count() / 4);
  std::vector<Z> zs(xs.size());
  for (std::size_t i = 0; i < xs.size(); ++i) zs[i] = {xs[i], ys[i]};
  const auto count_wrong = [&](const NDArray& result, auto function) {
    const auto found = result.to_vector<Z>();
    int wrong = 0;
    for (std::size_t i = 0; i < zs.size(); ++i) {
      const auto is_near = [&](Exact right, double bound) {
        return error_of(found[i].real(), right.real()) <= bound &&
               error_of(found[i].imag(), right.imag()) <= bound;
      };
      wrong += !is_near(function(Exact(zs[i])), 1) && !is_near(function(zs[i]), 0);
    }
    return wrong;
  };
  CHECK(count_wrong(exp(array(zs)), [](auto z) { return std::exp(z); }) == 0);
  CHECK(count_wrong(log(array(zs)), [](auto z) { return std::log(z); }) == 0);
  CHECK(count_wrong(sqrt(array(zs)), [](auto z) { return std::sqrt(z); }) == 0);
}

TEST_CASE("logaddexp neither overflows nor loses the small term") {
  const double inf = std::numeric_limits<double>::infinity();
  const NDArray found =
      logaddexp(array({1000.0, -inf, inf, 0.0, 1.0}), array({1000.0, -inf, inf, -50.0, 2.0}));
  CHECK(allclose(found,
                 array({1000.6931471805599, -inf, inf, 1.9287498479639178e-22, 2.313261687518223}),
                 1e-15, 0));
}
