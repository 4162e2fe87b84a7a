// Integers that no float holds stay exact, and a number that does not fit is refused.
#include <cmath>
#include <limits>
#include <ndx/ndx.hpp>

#include "support/errors.hpp"

using namespace ndx;

namespace {

using Integers = std::vector<Index>;
using Truths = std::vector<bool>;

constexpr Index two_53 = Index{1} << 53;
constexpr Index stamp = 1712345678123456789;
constexpr Index top = std::numeric_limits<Index>::max();
constexpr std::uint64_t unsigned_top = std::numeric_limits<std::uint64_t>::max();

Integers integers_of(const NDArray& a) { return a.to_vector<Index>(); }

TEST_CASE("a range may be wider than the largest float") {
  constexpr double most = 0x1p1023;
  CHECK(array_equal(arange(-most, most, most / 2), array({-most, -most / 2, 0.0, most / 2})));
  const NDArray x = array({-most, 0.0, most / 4, most});
  CHECK(array_equal(histogram(x, 4).counts, array({1, 0, 2, 1})));
  CHECK(array_equal(histogram(x, 1, {.density = true}).counts, array({0x1p-1024})));
}

}  // namespace

TEST_CASE("round keeps integers exact, with ties to even") {
  CHECK(integers_of(round(array({stamp, -stamp}), -3)) ==
        Integers{1712345678123457000, -1712345678123457000});
  CHECK(integers_of(round(array({15, 25, -25, 26, -35, 4}), -1)) ==
        Integers{20, 20, -20, 30, -40, 0});
  CHECK(round(scalar(unsigned_top - 4), -1).item<std::uint64_t>() == unsigned_top - 5);
  CHECK(round(scalar(stamp), std::numeric_limits<int>::min()).item<Index>() == 0);
  CHECK_ERROR(ValueError, round(scalar(126, DType::int8), -1), "round", "126", "int8");
  CHECK_ERROR(ValueError, round(scalar(unsigned_top), -19), "round", "uint64");
}

TEST_CASE("round leaves a float that has no such places") {
  for (const DType dtype : {DType::float32, DType::float64, DType::complex128}) {
    const NDArray whole = floor(exp(linspace(0, 80, 500))).astype(dtype);
    for (const int decimals : {1, 2, 5, 12, 25, 310, 5000})
      CHECK(array_equal(round(whole, decimals), whole));
  }
  const NDArray large = exp(linspace(50, 700, 500));
  CHECK(array_equal(round(large, -3), large));
  CHECK(round(scalar(1.23456e-310), 312).item<double>() == 1.23e-310);
  CHECK(round(scalar(1.4e-25), 25).item<double>() == 1e-25);
  CHECK(round(scalar(1e300), -400).item<double>() == 0);
}

TEST_CASE("integers and floats compare exactly") {
  const NDArray near = array({two_53 - 1, two_53, two_53 + 1, top, -two_53 - 1});
  CHECK((near == 0x1p53).to_vector<bool>() == Truths{false, true, false, false, false});
  CHECK((near > full({5}, 0x1p53)).to_vector<bool>() == Truths{false, false, true, true, false});
  CHECK((0x1p63 <= near).to_vector<bool>() == Truths(5, false));
  CHECK(bool(scalar(unsigned_top) < scalar(0x1p64)));
  CHECK(bool(scalar(0x1p53) != two_53 + 1));
  CHECK(bool(scalar(0x1p24, DType::float32) < (1 << 24) + 1));
  CHECK(array_equal(fuse([](auto x) { return x == 0x1p53; })(near), near == two_53));
  CHECK(isin(near, array({0x1p53, -0x1p53})).to_vector<bool>() ==
        Truths{false, true, false, false, false});
  CHECK(isclose(near, two_53, 0, 0).to_vector<bool>() == Truths{false, true, false, false, false});
  CHECK(allclose(scalar(stamp), stamp + 2, 0, 2));
  CHECK(!allclose(scalar(unsigned_top), -1, 0, 2));
}

TEST_CASE("searchsorted is exact, and reads only the elements that it compares") {
  const NDArray sorted = array({two_53, two_53 + 1, two_53 + 2});
  CHECK(searchsorted(sorted, 0x1p53, SearchSide::right).item<Index>() == 1);
  CHECK(searchsorted(array({0x1p53, 0x1p54}), two_53 + 1).item<Index>() == 1);
  for (const DType dtype : {DType::int16, DType::float16, DType::float32, DType::complex64}) {
    const NDArray evens = arange(0, 2000, 1, dtype)(range(none, none, 2));
    CHECK(integers_of(searchsorted(evens, array({6.0, 6.5}))) == Integers{3, 4});
    CHECK(searchsorted(evens, 6, SearchSide::right).item<Index>() == 4);
    CHECK(searchsorted(evens, std::nan("")).item<Index>() == 1000);
    // No memory would hold a copy of this one.
    CHECK(searchsorted(broadcast_to(ones({1}, dtype), {two_53}), 2.5).item<Index>() == two_53);
  }
}

TEST_CASE("histogram puts large integers in the right bins") {
  const NDArray x = stamp + array<Index>({0, 1, 2, 3, 3, 6});
  CHECK(integers_of(histogram(x, stamp + array<Index>({0, 1, 3, 5})).counts) == Integers{1, 2, 2});
  CHECK(
      histogram(x, stamp + array<Index>({0, 2, 6}), {.density = true}).counts.to_vector<double>() ==
      std::vector{1 / 6.0, 1 / 6.0});
  CHECK(integers_of(histogram(x, 4).counts) == Integers{2, 1, 2, 1});
  CHECK(integers_of(histogram(x, 2, {.range = std::pair(stamp + 1, stamp + 5)}).counts) ==
        Integers{2, 2});
  CHECK(integers_of(histogram(x(range(3, 5)), 4).counts) == Integers{0, 0, 2, 0});
  CHECK(integers_of(histogram(array({two_53 + 1}), array({0.0, 0x1p53})).counts) == Integers{0});
  CHECK(integers_of(histogram(array({0x1p53}), array({two_53 + 1, top})).counts) == Integers{0});
  CHECK(integers_of(histogram(array({unsigned_top, unsigned_top - 1}), 2).counts) ==
        Integers{1, 1});
}

TEST_CASE("a histogram's range may be wider than any integer dtype") {
  // The edges lie 2^62 apart, from -2^63 to 2^63 + 2^62.
  const HistogramOptions wide{.range = std::pair(-top - 1, std::uint64_t{3} << 62)};
  CHECK(integers_of(histogram(array({-top - 1, Index{-1}, top}), 5, wide).counts) ==
        Integers{1, 1, 0, 1, 0});
  CHECK(integers_of(
            histogram(array<std::uint64_t>({0, std::uint64_t{3} << 62, unsigned_top}), 5, wide)
                .counts) == Integers{0, 0, 1, 0, 1});
  const HistogramOptions above{.range = std::pair(unsigned_top - 9, unsigned_top)};
  CHECK(integers_of(histogram(array({top}), 2, above).counts) == Integers{0, 0});
  const HistogramOptions below{.range = std::pair(-top, Index{-1})};
  CHECK(integers_of(histogram(array<std::uint64_t>({0}), 2, below).counts) == Integers{0, 0});
  CHECK(integers_of(histogram(array({unsigned_top}), 3).counts) == Integers{0, 1, 0});
}

TEST_CASE("an integer range may run from below zero to beyond int64") {
  constexpr std::uint64_t far = std::uint64_t{3} << 62;
  constexpr Index quarter = Index{1} << 62;
  const NDArray rising = array({-0x1p63, -0x1p62, 0.0, 0x1p62, 0x1p63, 0x3p62});
  CHECK(array_equal(arange(-top - 1, far + 1, quarter, DType::float64), rising));
  CHECK(array_equal(arange(far, -top, -quarter, DType::float32), flip(rising(range(1, none)))));
  CHECK_ERROR(ValueError, arange(-top - 1, far, quarter, DType::int64), "arange", "int64");
  CHECK_ERROR(ValueError, arange(-top - 1, far, quarter), "arange", "uint64");
}

TEST_CASE("long integer linspaces round every point down") {
  constexpr Index intervals = 200002;
  for (const Index span : {Index{7}, Index{1234567891}, Index{-987654321}}) {
    Integers expected;
    for (Index i = 0; i <= intervals; ++i) {
      expected.push_back(stamp + i * span / intervals - (i * span % intervals < 0 ? 1 : 0));
    }
    CHECK(integers_of(linspace(stamp, stamp + span, intervals + 1, DType::int64)) == expected);
  }
}

TEST_CASE("integer ranges are exact") {
  CHECK(integers_of(linspace(stamp, stamp + 5, 3, DType::int64)) ==
        Integers{stamp, stamp + 2, stamp + 5});
  CHECK(integers_of(linspace(top, -top - 1, 3, DType::int64)) == Integers{top, -1, -top - 1});
  CHECK(integers_of(linspace(0, 256, 2, DType::uint8, false)) == Integers{0, 128});
  CHECK(integers_of(arange(stamp, stamp + 2, 1.0, DType::int64)) == Integers{stamp, stamp + 1});
}

TEST_CASE("a number beyond the range of a float array is not taken for infinity") {
  const NDArray halves = array({4096.0, 0.0, 0.25}).astype(DType::float16);
  const NDArray shrunk = halves / 131072;
  CHECK(shrunk.dtype() == DType::float16);
  CHECK(shrunk.to_vector<double>() == std::vector{0x1p-5, 0.0, 0x1p-19});
  CHECK((halves * 131072.0).to_vector<double>() == std::vector{HUGE_VAL, 0.0, 32768.0});
  CHECK(array_equal(fuse([](auto x) { return x / 131072; })(halves), shrunk));
  CHECK(nextafter(halves, 1e9)(0).item<double>() == 4100);
  for (const DType dtype : {DType::bfloat16, DType::float32, DType::complex64}) {
    NDArray large = full({2}, 0x1p100, dtype);
    large /= 0x1p130;
    CHECK(large.to_vector<double>() == std::vector(2, 0x1p-30));
    CHECK(!bool(scalar(HUGE_VAL, dtype) == 1e300));
  }
}

TEST_CASE("a number that does not fit is a ValueError") {
  CHECK_ERROR(ValueError, linspace(0, 1000, 3, DType::int8), "linspace", "1000", "int8");
  CHECK_ERROR(ValueError, linspace(-0.5, 1, 3, DType::uint8), "linspace", "uint8");
  CHECK_ERROR(ValueError, arange(0.5, 1000.0, 100.0, DType::int8), "arange", "900.5");
  CHECK_ERROR(ValueError, full({2}, 300.0, DType::int8), "full", "300", "int8");
  CHECK_ERROR(ValueError, full({2}, std::nan(""), DType::int32), "full", "nan");
  CHECK_ERROR(ValueError, scalar(0x1p63, DType::int64), "scalar");
  CHECK_ERROR(ValueError, scalar(1e6, DType::float16), "float16");
  CHECK_ERROR(ValueError, scalar(3e10).item<int>(), "item", "int32");
  CHECK_ERROR(ValueError, scalar(1e300).item<float>(), "item", "float32");
  CHECK_ERROR(ValueError, Scalar(-1).item<unsigned>(), "item", "-1");
  CHECK_ERROR(ValueError, array({1, -1}).to_vector<unsigned>(), "to_vector", "-1");
  CHECK_ERROR(ValueError, array({std::nan(""), 1e300, 1.0}).to_vector<float>(), "to_vector",
              "float32");
  const NDArray bytes = zeros({2}, DType::uint8);
  CHECK_ERROR(ValueError, bytes(0) = 256.0, "assign", "256");
  CHECK_ERROR(ValueError, bytes[bytes == 0] = -1.0, "-1");
  CHECK_ERROR(ValueError, pad(bytes, 1, PadMode::constant, 1e3), "pad");
  NDArrayFactory factory;
  factory.set_dtype(DType::int8);
  CHECK_ERROR(ValueError, factory.array(std::vector{1, 200}), "array", "200");

  CHECK(integers_of(full({1}, 127.9, DType::int8)) == Integers{127});
  CHECK(scalar(-0.5).item<unsigned>() == 0);
  CHECK(std::isinf(array({1.0, HUGE_VAL}).to_vector<float>()[1]));
}
