// Kernels that work on the bits of their elements, against plain C++ on the values.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "ndx/ndx.hpp"
#include "support/seed.hpp"

using namespace ndx;

namespace {

/// How many results differ from a function of the two operands, to which the result's shape is
/// common.
template <class Result, class T, class Function>
int count_unlike(const NDArray& result, const NDArray& a, const NDArray& b, Function function) {
  const auto found = result.to_vector<Result>();
  const auto xs = broadcast_to(a, result.shape()).to_vector<T>();
  const auto ys = broadcast_to(b, result.shape()).to_vector<T>();
  int wrong = result.dtype() != dtype_of<Result>;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto expected = static_cast<double>(static_cast<Result>(function(xs[i], ys[i])));
    const auto value = static_cast<double>(found[i]);
    wrong += std::isnan(expected)
                 ? !std::isnan(value)
                 : value != expected || std::signbit(value) != std::signbit(expected);
  }
  return wrong;
}

}  // namespace

TEST_CASE_TEMPLATE("every byte is shifted and divided by every other", T, std::int8_t,
                   std::uint8_t) {
  const NDArray a = arange(256 + 7).astype(dtype_of<T>);
  const NDArray b = a.reshape({-1, 1});
  const auto is_within = [](int by) { return by >= 0 && by < 8; };
  CHECK(count_unlike<T, T>(a << b, a, b,
                           [&](int x, int by) { return is_within(by) ? x * (1 << by) : 0; }) == 0);
  CHECK(count_unlike<T, T>(a >> b, a, b,
                           [&](int x, int by) { return x >> (is_within(by) ? by : 8); }) == 0);
  CHECK(count_unlike<T, T>(floor_divide(a, b), a, b, [](int x, int y) {
          return y == 0 ? 0 : static_cast<int>(std::floor(x / static_cast<double>(y)));
        }) == 0);
  CHECK(count_unlike<T, T>(power(a, 2), a, a, [](int x, int) { return x * x; }) == 0);
  CHECK(power(a, 2.0).dtype() == DType::float64);
  CHECK(count_unlike<float, T>(a.astype(DType::float32), a, a, [](int x, int) { return x; }) == 0);
}

TEST_CASE_TEMPLATE("every half is compared and classified as its float is", T, Float16, BFloat16) {
  SEEDED_GENERATOR(random);
  std::vector<T> xs(65536 + 5);
  std::vector<T> ys(xs.size());
  for (const int flips : {0, 1, 0x8000, -1}) {
    for (std::size_t i = 0; i < xs.size(); ++i) {
      xs[i].bits = static_cast<std::uint16_t>(i);
      ys[i].bits = static_cast<std::uint16_t>(flips < 0 ? random() : i ^ flips);
    }
    const NDArray a = array(xs);
    const NDArray b = array(ys);
    CHECK(count_unlike<bool, T>(a == b, a, b, std::equal_to<float>()) == 0);
    CHECK(count_unlike<bool, T>(a != b, a, b, std::not_equal_to<float>()) == 0);
    CHECK(count_unlike<bool, T>(a < b, a, b, std::less<float>()) == 0);
    CHECK(count_unlike<bool, T>(a >= b, a, b, std::greater_equal<float>()) == 0);
  }
  const NDArray a = array(xs);
  CHECK(count_unlike<bool, T>(isnan(a), a, a, [](float x, float) { return std::isnan(x); }) == 0);
  CHECK(count_unlike<bool, T>(isinf(a), a, a, [](float x, float) { return std::isinf(x); }) == 0);
  CHECK(count_unlike<bool, T>(isfinite(a), a, a, [](float x, float) { return std::isfinite(x); }) ==
        0);
  CHECK(count_unlike<T, T>(sqrt(a), a, a, [](float x, float) { return std::sqrt(x); }) == 0);
}

TEST_CASE_TEMPLATE("nextafter steps between all special values", T, float, double) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{Limits::quiet_NaN()};
  for (const T x :
       {T{0}, Limits::denorm_min(), Limits::min(), T{1}, T{3}, Limits::max(), Limits::infinity()})
    values.insert(values.end(), {x, -x});
  const NDArray a = array(values);
  const NDArray b = a.reshape({-1, 1});
  CHECK(count_unlike<T, T>(nextafter(a, b), a, b, [](T x, T y) { return std::nextafter(x, y); }) ==
        0);
}

TEST_CASE("float64 is truncated to int32 and saturates, in any lane") {
  constexpr int least = std::numeric_limits<int>::min();
  constexpr int most = std::numeric_limits<int>::max();
  const NDArray xs = array({-0.9, 2.7, -2.7, 2147483646.9, 2147483647.5, 2147483648.0, 1e300,
                            HUGE_VAL, -2147483647.9, -2147483648.9, -3e9, -HUGE_VAL, std::nan("")});
  const std::vector<int> expected{0,    2,     -2,    most - 1, most,  most, most,
                                  most, -most, least, least,    least, 0};
  const NDArray rows = tile(xs, {9, 1}).astype(DType::int32);
  for (Index row = 0; row < 9; ++row) CHECK(rows(row).to_vector<int>() == expected);
}

TEST_CASE("a boolean of any bits converts to one") {
  std::vector<std::uint8_t> bytes(259);
  std::iota(bytes.begin(), bytes.end(), 0);
  std::vector<float> expected(bytes.size(), 1);
  expected[0] = expected[256] = 0;
  const NDArray flags = wrap(static_cast<void*>(bytes.data()), DType::boolean, {259}, {1});
  CHECK(flags.astype(DType::float32).to_vector<float>() == expected);
}

TEST_CASE("whole sequences of floats are their integers, rounded once") {
  for (const Index first :
       {Index{-700}, Index{1} << 24, (Index{1} << 51) - 900, (Index{1} << 53) + 1}) {
    std::vector<float> singles;
    std::vector<double> doubles;
    for (Index value = first; value < first + 7000; value += 7) {
      singles.push_back(static_cast<float>(value));
      doubles.push_back(static_cast<double>(value));
    }
    CHECK(arange(first, first + 7000, 7, DType::float32).to_vector<float>() == singles);
    CHECK(arange(first, first + 7000, 7, DType::float64).to_vector<double>() == doubles);
  }
}

TEST_CASE("a copy is whole wherever in a page its target lies") {
  const NDArray source = (arange(3 * 4096) % 251).astype(DType::uint8);
  for (const Index length : {2048, 2081, 4000}) {
    for (const Index lead : {1, 31, 32, 63, 64}) {
      const NDArray bytes = source.copy();
      std::vector<int> expected = source.to_vector<int>();
      std::copy_n(expected.begin() + 5, length, expected.begin() + 4096 + 5 + lead);
      bytes(range(4096 + 5 + lead, 4096 + 5 + lead + length)) = bytes(range(5, 5 + length));
      CHECK(bytes.to_vector<int>() == expected);
    }
  }
}
