// What each operation means. Values are from NumPy 2 or from the operation's definition.
#include <cmath>
#include <limits>

#include "ndx/ndx.hpp"
#include "ndx/testing.hpp"
#include "support/errors.hpp"
#include "support/plain.hpp"
#include "support/seed.hpp"

using namespace ndx;
using test::holds;
using test::plain_values;

namespace {

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::min();
using Complex = std::complex<double>;

}  // namespace

TEST_CASE("C++'s promotion does not leak") {
  const NDArray bytes = array<std::uint8_t>({200, 100});
  CHECK(holds(bytes(0) + bytes(1), {}, {44}));
  CHECK((bytes + 1).dtype() == DType::uint8);
  CHECK((bytes + 1.0).dtype() == DType::float64);
  CHECK((bytes + array<std::int8_t>({1})).dtype() == DType::int16);
  CHECK(holds(array({7}) / 2, {1}, {3.5}));
  CHECK(holds(floor_divide(array({-7}), 2), {1}, {-4}));
  CHECK(holds(array<std::uint16_t>({65535}) * 65535, {1}, {1}));
  CHECK((ones({1}, DType::float32) * 1e-3).dtype() == DType::float32);
  CHECK((ones({1}, DType::float32) * scalar(1e-3)).dtype() == DType::float64);
  CHECK((ones({1}, DType::float16) * Complex(0, 1)).dtype() == DType::complex64);
  CHECK((array({true}) + 1).dtype() == DType::int64);
  CHECK(holds(array({true, false}) + true, {2}, {1, 1}));
  CHECK(exp(bytes).dtype() == DType::float16);
  CHECK(hypot(bytes, array<std::int8_t>({1})).dtype() == DType::float16);
  CHECK(abs(ones({1}, DType::complex64)).dtype() == DType::float32);
  CHECK(holds(array({0.1F}) == 0.1, {1}, {1}));
  CHECK(holds(array({0.1}).astype(DType::float16) == 0.1, {1}, {1}));
}

TEST_CASE("integer traps have documented values") {
  const NDArray a = array<std::int64_t>({7, -7, lowest, 7});
  const NDArray b = array<std::int64_t>({0, 2, -1, -2});
  CHECK(holds(floor_divide(a, b), {4}, {0, -4, lowest, -4}));
  CHECK(holds(a % b, {4}, {0, 1, 0, -1}));
  CHECK(holds(fmod(a, b), {4}, {0, -1, 0, 1}));
  CHECK(holds(abs(a), {4}, {7, 7, lowest, 7}));
  CHECK(holds(reciprocal(b), {4}, {0, 0, -1, 0}));
  CHECK(holds(array({1}) << array({31, 32, -1}), {3}, {-2147483648.0, 0, 0}));
  CHECK(holds(array({{-8}, {8}}) >> array({1, 32, -1}), {2, 3}, {-4, -1, -1, 4, 0, 0}));
  CHECK(holds(array<std::uint8_t>({200}) >> 8, {1}, {0}));
  CHECK(holds(power(array({3, -2, 0}), array({21, 3, 0})), {3}, {1870418611, -8, 1}));
}

TEST_CASE("floats truncate and saturate into integers") {
  for (const DType from : {DType::float32, DType::float64, DType::complex128}) {
    // Long enough to reach the vector loop as well as its end.
    const NDArray x =
        (zeros({23, 1}) + array({not_a_number, inf, -inf, 1e30, -3.7, 3.7})).astype(from);
    for (const int row : {0, 22}) {
      CHECK(holds(x.astype(DType::int8)(row), {6}, {0, 127, -128, 127, -3, 3}));
      CHECK(holds(x.astype(DType::uint32)(row), {6}, {0, 0x1p32L - 1, 0, 0x1p32L - 1, 0, 3}));
      CHECK(holds(x.astype(DType::int64)(row), {6}, {0, 0x1p63L - 1, lowest, 0x1p63L - 1, -3, 3}));
      CHECK(holds(x.astype(DType::uint64)(row), {6}, {0, 0x1p64L - 1, 0, 0x1p64L - 1, 0, 3}));
    }
  }
  CHECK(holds(array({300, -1}).astype(DType::uint8), {2}, {44, 255}));
  CHECK(holds(array({Complex(0, 1), Complex(0, 0)}).astype(DType::boolean), {2}, {1, 0}));
}

TEST_CASE("every cast keeps small whole numbers") {
  const NDArray numbers = testing::seeded_values({700}, test::seed(), DType::uint8);
  for (const DType from : test::every_dtype) {
    for (const DType to : test::every_dtype) {
      auto expected = plain_values(numbers);
      if (from == DType::boolean || to == DType::boolean) {
        for (auto& value : expected) value = value != 0.0L ? 1 : 0;
      }
      CHECK_MESSAGE((plain_values(numbers.astype(from).astype(to)) == expected), from, " to ", to);
    }
  }
}

TEST_CASE("casts to and from float16 agree with the element type on every value") {
  std::vector<Float16> halves(65536);
  for (std::size_t bits = 0; bits < halves.size(); ++bits)
    halves[bits].bits = static_cast<std::uint16_t>(bits);
  const NDArray floats = array(halves).astype(DType::float32);
  CHECK(holds(floats, {65536}, {halves.begin(), halves.end()}));
  const NDArray between = floats * (1 + 0x1p-11);
  std::vector<long double> rounded;
  for (const float value : between.to_vector<float>()) rounded.push_back(Float16(value));
  CHECK(holds(between.astype(DType::float16), {65536}, rounded));
}

TEST_CASE("integers of any two types compare exactly") {
  const NDArray signed_ones = array<std::int64_t>({-1, 9007199254740993, 5});
  const NDArray unsigned_ones = array<std::uint64_t>({~0ULL, 9007199254740992, 5});
  CHECK(holds(signed_ones < unsigned_ones, {3}, {1, 0, 0}));
  CHECK(holds(signed_ones >= unsigned_ones, {3}, {0, 1, 1}));
  CHECK(holds(unsigned_ones == signed_ones, {3}, {0, 0, 1}));
  const NDArray bytes = array<std::uint8_t>({0, 255});
  CHECK(holds(bytes < 300, {2}, {1, 1}));
  CHECK(holds(-1 >= bytes, {2}, {0, 0}));
  CHECK(holds(bytes != 256, {2}, {1, 1}));
  CHECK(holds(clip(bytes, -5, 300), {2}, {0, 255}));
}

TEST_CASE("NaN, infinities and signed zeros") {
  const NDArray x = array({not_a_number, -inf, -0.0, 2.5});
  CHECK(holds(maximum(x, 1), {4}, {not_a_number, 1, 1, 2.5}));
  CHECK(holds(minimum(1, x), {4}, {not_a_number, -inf, 0, 1}));
  CHECK(holds(fmax(x, 1), {4}, {1, 1, 1, 2.5}));
  CHECK(holds(fmin(1, x), {4}, {1, -inf, 0, 1}));
  CHECK(holds(clip(x, -1, 1), {4}, {not_a_number, -1, 0, 1}));
  CHECK(holds(relu(x), {4}, {not_a_number, 0, 0, 2.5}));
  CHECK(holds(sign(x), {4}, {not_a_number, -1, 0, 1}));
  CHECK(holds(x != x, {4}, {1, 0, 0, 0}));
  CHECK(holds(isfinite(x), {4}, {0, 0, 1, 1}));
  CHECK(holds(signbit(x), {4}, {0, 1, 1, 0}));
  CHECK(holds(where(x, 1, 2), {4}, {1, 1, 2, 1}));
  CHECK(holds(nan_to_num(x.astype(DType::float16)), {4}, {0, -65504, 0, 2.5}));
  CHECK(holds(x % -2, {4}, {not_a_number, not_a_number, 0, -1.5}));
  CHECK(holds(floor_divide(array({1.0, -1.0, 1.0}), array({0.1, inf, 0.0})), {3}, {9, -1, inf}));
  CHECK(holds(isclose(x, x), {4}, {0, 1, 1, 1}));
  CHECK(allclose(x, x + 1e-9, 1e-5, 1e-8, true));
  CHECK_FALSE(allclose(inf, array({1e308})));
  CHECK_FALSE(array_equal(x, x));
  CHECK(array_equal(x, x.astype(DType::float32), true));
  CHECK_FALSE(array_equal(ones({2}), ones({1, 2})));
}

TEST_CASE("rounding") {
  const NDArray x = array({-1.5, -0.5, 0.5, 2.5, 1e300});
  CHECK(holds(round(x), {5}, {-2, 0, 0, 2, 1e300}));
  CHECK(holds(floor(x), {5}, {-2, -1, 0, 2, 1e300}));
  CHECK(holds(ceil(x), {5}, {-1, 0, 1, 3, 1e300}));
  CHECK(holds(trunc(x), {5}, {-1, 0, 0, 2, 1e300}));
  CHECK(holds(round(array({3.14159, 1e300}), 20), {2}, {3.14159, 1e300}));
  CHECK(holds(round(array({3.14159, 0.125}), 2), {2}, {3.14, 0.12}));
  CHECK(holds(round(array({1250, 1350}), -2), {2}, {1200, 1400}));
  CHECK(
      holds(nextafter(array({1.0, 0.0}).astype(DType::float16), -1), {2}, {1 - 0x1p-11, -0x1p-24}));
}

TEST_CASE("complex numbers") {
  const NDArray z = array({Complex(3, 4)});
  CHECK((z * conj(z)).item<Complex>() == Complex(25, 0));
  CHECK((z * 1e300 / (z * 1e300)).item<Complex>() == Complex(1, 0));
  CHECK(power(z, 3).item<Complex>() == Complex(-117, 44));
  CHECK(sign(z).item<Complex>() == Complex(0.6, 0.8));
  CHECK(angle(z).item<double>() == doctest::Approx(0.9272952180016122).epsilon(1e-15));
  CHECK(log1p(z * 1e-20).item<double>() == doctest::Approx(3e-20).scale(0).epsilon(1e-15));
  CHECK(expm1(z * 1e-20).item<double>() == doctest::Approx(3e-20).scale(0).epsilon(1e-15));
  CHECK(holds(z < array({Complex(3, 5), Complex(2, 9)}), {2}, {1, 0}));
  imag(z) = 7;
  CHECK(z.item<Complex>() == Complex(3, 7));
}

TEST_CASE("every operation gives the same bits in every layout, as input, as output and in place") {
  struct Unary {
    const char* name;
    NDArray (*fresh)(const NDArray&);
    void (*into)(const NDArray&, Destination);
  };
  struct Binary {
    const char* name;
    NDArray (*fresh)(const Operand&, const Operand&);
    void (*into)(const Operand&, const Operand&, Destination);
  };
  const auto check = [](const char* name, DType dtype, auto fresh, auto into) {
    INFO(std::string(name));
    const NDArray values = testing::seeded_values({3, 4, 5}, test::seed(), dtype);
    const NDArray other = testing::seeded_values({4, 5}, test::seed() + 1, dtype);
    const NDArray expected = fresh(values, other).copy();
    const auto outputs = testing::layouts_of(zeros_like(expected));
    const auto inputs = testing::layouts_of(values);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      INFO(inputs[i].recipe);
      const NDArray& input = inputs[i].array;
      const NDArray& output = outputs[outputs.size() - 1 - i].array;
      CHECK(array_equal(fresh(input, other), expected, true));
      into(input, other, output);
      CHECK(array_equal(output, expected, true));
      const NDArray reversed = input(range(none, none, -1));
      into(input, other, reversed);
      CHECK(array_equal(reversed, expected, true));
    }
  };
#define ROW(name) \
  { #name, name, name }
  const Unary unary[] = {ROW(negative),
                         ROW(positive),
                         ROW(abs),
                         ROW(sign),
                         ROW(square),
                         ROW(reciprocal),
                         ROW(floor),
                         ROW(ceil),
                         ROW(trunc),
                         {"real", [](const NDArray& x) { return real(x); }, real},
                         {"imag", [](const NDArray& x) { return imag(x); }, imag},
                         ROW(conj),
                         ROW(angle),
                         ROW(logical_not),
                         ROW(isnan),
                         ROW(isinf),
                         ROW(isfinite),
                         ROW(isposinf),
                         ROW(isneginf),
                         ROW(signbit),
                         ROW(nan_to_num),
                         ROW(sqrt),
                         ROW(cbrt),
                         ROW(exp),
                         ROW(exp2),
                         ROW(expm1),
                         ROW(log),
                         ROW(log2),
                         ROW(log10),
                         ROW(log1p),
                         ROW(sin),
                         ROW(cos),
                         ROW(tan),
                         ROW(arcsin),
                         ROW(arccos),
                         ROW(arctan),
                         ROW(sinh),
                         ROW(cosh),
                         ROW(tanh),
                         ROW(arcsinh),
                         ROW(arccosh),
                         ROW(arctanh),
                         ROW(erf),
                         ROW(erfc),
                         ROW(sigmoid),
                         ROW(relu),
                         {"round", [](const NDArray& x) { return round(x, 1); },
                          [](const NDArray& x, Destination out) { round(x, 1, out); }},
                         {"clip", [](const NDArray& x) { return clip(x, 0, 0.5); },
                          [](const NDArray& x, Destination out) { clip(x, 0, 0.5, out); }},
                         {"where", [](const NDArray& x) { return where(x > 0, x, 2); },
                          [](const NDArray& x, Destination out) { where(x > 0, x, 2, out); }}};
  const Binary real_binary[] = {
      ROW(add),         ROW(subtract),   ROW(multiply),    ROW(divide),    ROW(floor_divide),
      ROW(remainder),   ROW(fmod),       ROW(power),       ROW(maximum),   ROW(minimum),
      ROW(fmax),        ROW(fmin),       ROW(copysign),    ROW(nextafter), ROW(equal),
      ROW(not_equal),   ROW(less),       ROW(less_equal),  ROW(greater),   ROW(greater_equal),
      ROW(logical_and), ROW(logical_or), ROW(logical_xor), ROW(hypot),     ROW(logaddexp),
      ROW(arctan2)};
  const Binary bit_binary[] = {
      ROW(bitwise_and),
      ROW(bitwise_or),
      ROW(bitwise_xor),
      ROW(left_shift),
      ROW(right_shift),
      {"invert", [](const Operand& x, const Operand&) { return ~*x.array(); },
       [](const Operand& x, const Operand&, Destination out) { invert(*x.array(), out); }}};
#undef ROW
  for (const DType dtype : {DType::float16, DType::float32, DType::float64}) {
    for (const Unary& op : unary) {
      check(
          op.name, dtype, [&](const NDArray& x, const NDArray&) { return op.fresh(x); },
          [&](const NDArray& x, const NDArray&, const NDArray& out) { op.into(x, out); });
    }
    for (const Binary& op : real_binary) check(op.name, dtype, op.fresh, op.into);
  }
  for (const Binary& op : bit_binary) check(op.name, DType::int16, op.fresh, op.into);
}
