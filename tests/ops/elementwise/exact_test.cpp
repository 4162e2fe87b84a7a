// Operations with one right answer and several methods, against plain C++ on single elements.
#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>

#include "ndx/ndx.hpp"
#include "support/seed.hpp"

using namespace ndx;

namespace {

__extension__ using Int128 = __int128;

/// The ends of the range, and then numbers of every width up to `widest` bits.
template <class T>
std::vector<T> whole_numbers(std::mt19937_64& random, std::size_t count, unsigned widest) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> numbers = {0, 1, 2, 3, 7};
  if (Limits::is_signed) numbers.push_back(static_cast<T>(-1));
  if (widest == 8 * sizeof(T)) {
    numbers.insert(numbers.end(),
                   {Limits::min(), Limits::min() + 1, Limits::max(), Limits::max() - 1,
                    Limits::max() / 2, Limits::max() / 2 + 1, Limits::max() / 2 + 2});
  }
  while (numbers.size() < count) {
    const std::uint64_t size = random() >> (63 - random() % widest);
    numbers.push_back(static_cast<T>(Limits::is_signed && random() % 2 == 0 ? -size : size));
  }
  return numbers;
}

template <class T>
int count_wrong_divisions(const NDArray& a, const NDArray& b) {
  const auto quotients = floor_divide(a, b).to_vector<T>();
  const auto remainders = (a % b).to_vector<T>();
  const auto fmods = fmod(a, b).to_vector<T>();
  const auto xs = (a + zeros_like(b)).to_vector<T>();
  const auto ys = (b + zeros_like(a)).to_vector<T>();
  int wrong = 0;
  for (std::size_t i = 0; i < xs.size(); ++i) {
    const Int128 x = xs[i];  // NOLINT(bugprone-signed-char-misuse): int8 is a number
    const Int128 y = ys[i];  // NOLINT(bugprone-signed-char-misuse)
    const Int128 left = y == 0 ? 0 : (x % y + y) % y;
    wrong += quotients[i] != static_cast<T>(y == 0 ? 0 : (x - left) / y) || remainders[i] != left ||
             fmods[i] != (y == 0 ? 0 : x % y);
  }
  return wrong;
}

template <class T>
bool is_same_number(T a, T b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

}  // namespace

TEST_CASE_TEMPLATE("integers divide exactly by one number and by many", T, std::int8_t,
                   std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
                   std::int64_t, std::uint64_t) {
  SEEDED_GENERATOR(random);
  constexpr unsigned bits = 8 * sizeof(T);
  for (const unsigned widest : {bits, bits * 3 / 4 + 1}) {
    const NDArray numbers = array(whole_numbers<T>(random, 301, widest));
    const NDArray column = numbers.reshape({301, 1});
    CHECK(count_wrong_divisions<T>(numbers, column) == 0);
    CHECK(count_wrong_divisions<T>(column, numbers) == 0);
    const NDArray many = array(whole_numbers<T>(random, 2500, widest));
    CHECK(count_wrong_divisions<T>(many, flip(many).copy()) == 0);
  }
}

TEST_CASE_TEMPLATE("integer powers wrap", T, std::int8_t, std::uint16_t, std::int32_t,
                   std::int64_t) {
  SEEDED_GENERATOR(random);
  const std::vector<T> bases = whole_numbers<T>(random, 1100, 8 * sizeof(T));
  for (const unsigned choices : {1U, 4U, 128U}) {
    std::vector<T> exponents;
    std::vector<T> expected;
    for (const T base : bases) {
      const std::uint64_t exponent = random() % choices;
      std::uint64_t product = 1;
      for (std::uint64_t k = 0; k < exponent; ++k) product *= static_cast<std::uint64_t>(base);
      exponents.push_back(static_cast<T>(exponent));
      expected.push_back(static_cast<T>(product));
    }
    CHECK(power(array(bases), array(exponents)).template to_vector<T>() == expected);
  }
}

TEST_CASE_TEMPLATE("remainders and whole quotients of floats are exact", T, float, double) {
  using Limits = std::numeric_limits<T>;
  SEEDED_GENERATOR(random);
  std::vector<T> specials{Limits::quiet_NaN()};
  for (const T value :
       {T{0}, Limits::denorm_min(), Limits::min(), T{1}, T{3}, Limits::max(), Limits::infinity()})
    specials.insert(specials.end(), {value, -value});
  std::vector<T> xs;
  std::vector<T> ys;
  for (const T x : specials) {
    xs.insert(xs.end(), specials.size(), x);
    ys.insert(ys.end(), specials.begin(), specials.end());
  }
  // Rounded multiples of the divisor are where the rounded quotient misleads.
  for (int i = 0; i < 20'000; ++i) {
    std::uniform_real_distribution<T> uniform(-1, 1);
    ys.push_back(std::ldexp(uniform(random), i % 5 == 0 ? Limits::min_exponent : i % 7));
    const T times = std::ldexp(uniform(random), i % (Limits::digits + 6));
    xs.push_back(ys.back() * (i % 3 == 0 ? times : std::round(times)));
  }
  const auto fmods = fmod(array(xs), array(ys)).template to_vector<T>();
  const auto remainders = (array(xs) % array(ys)).template to_vector<T>();
  const auto quotients = floor_divide(array(xs), array(ys)).template to_vector<T>();
  int wrong = 0;
  for (std::size_t i = 0; i < xs.size(); ++i) {
    const T x = xs[i];
    const T y = ys[i];
    const T left = std::fmod(x, y);
    const bool goes_down = left != 0 && (left < 0) != (y < 0);
    wrong += !is_same_number(fmods[i], left);
    wrong += !is_same_number(remainders[i], std::copysign(goes_down ? left + y : left, y));
    const long double whole = std::round((static_cast<long double>(x) - left) / y) - goes_down;
    if (std::abs(whole) < 1 / (4 * Limits::epsilon()))
      wrong += !is_same_number(quotients[i], std::copysign(static_cast<T>(whole), x / y));
  }
  CHECK(wrong == 0);
}

TEST_CASE_TEMPLATE("arithmetic on halves is that of floats, rounded once", T, Float16, BFloat16) {
  SEEDED_GENERATOR(random);
  std::vector<T> xs(65536 + 5);
  std::vector<T> ys(xs.size());
  for (std::size_t i = 0; i < xs.size(); ++i) {
    xs[i].bits = static_cast<std::uint16_t>(i);
    ys[i].bits = static_cast<std::uint16_t>(i % 2 == 0 ? random() : i + random() % 2000);
  }
  const NDArray a = array(xs);
  const NDArray b = array(ys);
  const auto count_wrong = [&](const NDArray& result, float (*of)(float, float)) {
    const auto found = result.to_vector<T>();
    int wrong = result.dtype() != a.dtype();
    for (std::size_t i = 0; i < xs.size(); ++i)
      wrong += !is_same_number<float>(found[i], T(of(xs[i], ys[i])));
    return wrong;
  };
  CHECK(count_wrong(a + b, [](float x, float y) { return x + y; }) == 0);
  CHECK(count_wrong(a - b, [](float x, float y) { return x - y; }) == 0);
  CHECK(count_wrong(a * b, [](float x, float y) { return x * y; }) == 0);
  CHECK(count_wrong(a / b, [](float x, float y) { return x / y; }) == 0);
  CHECK(count_wrong(-a, [](float x, float) { return -x; }) == 0);
  CHECK(count_wrong(abs(a), [](float x, float) { return std::abs(x); }) == 0);
  CHECK(count_wrong(square(a), [](float x, float) { return x * x; }) == 0);
  CHECK(count_wrong(relu(a), [](float x, float) { return x <= 0 ? 0 : x; }) == 0);
  CHECK(count_wrong(maximum(a, b),
                    [](float x, float y) { return std::isnan(y) ? y : std::max(x, y); }) == 0);
  CHECK(count_wrong(minimum(a, b),
                    [](float x, float y) { return std::isnan(y) ? y : std::min(x, y); }) == 0);
  CHECK(count_wrong(fmax(a, b),
                    [](float x, float y) { return std::isnan(x) ? y : std::max(x, y); }) == 0);
  CHECK(count_wrong(fmin(a, b),
                    [](float x, float y) { return std::isnan(x) ? y : std::min(x, y); }) == 0);
  CHECK(count_wrong(clip(a, -1, 2), [](float x, float) { return std::clamp(x, -1.0F, 2.0F); }) ==
        0);
}

TEST_CASE("float64 is rounded to float16 once, on either side of every tie") {
  std::vector<double> xs = {1e300, -1e300, 1e-300, -1e-42, 65519.999999, 65520, HUGE_VAL};
  std::vector<float> expected = {HUGE_VALF, -HUGE_VALF, 0, 0, 65504, HUGE_VALF, HUGE_VALF};
  for (std::uint16_t bits = 0; bits < 0x7BFF; ++bits) {
    const float below = std::bit_cast<Float16>(bits);
    const float above = std::bit_cast<Float16>(static_cast<std::uint16_t>(bits + 1));
    const double tie = (below + above) / 2;
    xs.insert(xs.end(), {std::nextafter(tie, 0), tie, -std::nextafter(tie, 1e9)});
    expected.insert(expected.end(), {below, bits % 2 == 0 ? below : above, -above});
  }
  CHECK(array(xs).astype(DType::float16).astype(DType::float32).to_vector<float>() == expected);
}

TEST_CASE("float64 is truncated to int64 at every scale") {
  std::vector<double> xs;
  std::vector<std::int64_t> expected;
  for (int i = 0; i < 63 * 16; ++i) {
    xs.push_back(std::ldexp(i % 2 == 0 ? 0.99999999999999989 : -0.7123456789012345, i / 16));
    expected.push_back(static_cast<std::int64_t>(xs.back()));
  }
  CHECK(array(xs).astype(DType::int64).to_vector<std::int64_t>() == expected);
}

TEST_CASE("where moves both parts of a complex128") {
  using Z = std::complex<double>;
  std::vector<Z> expected;
  expected.reserve(37);
  for (int i = 0; i < 37; ++i) expected.push_back(i % 3 == 0 ? Z(i, 2 * i) : Z(-i, 5 * i));
  const NDArray index = arange(37);
  CHECK(where(index % 3 == 0, index * Z(1, 2), index * Z(-1, 5)).to_vector<Z>() == expected);
}

TEST_CASE("integer division by 0 raises no flag that a host could trap") {
  for (const DType dtype : {DType::int8, DType::int16, DType::int32, DType::uint32, DType::int64}) {
    const NDArray a = arange(100, dtype);
    const NDArray b = a % 2;
    std::feclearexcept(FE_ALL_EXCEPT);
    CHECK(array_equal(floor_divide(a, b), a * b));
    CHECK(!any_of(a % b));
    CHECK(!any_of(fmod(a, b)));
    CHECK(std::fetestexcept(FE_DIVBYZERO | FE_INVALID) == 0);
  }
}
