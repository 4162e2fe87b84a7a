// The kernels' index arithmetic and element functions, compiled for the host.
#include <doctest/doctest.h>

#include <random>

#include "kernels/elements/philox.hpp"
#include "kernels/elements/real_functions.hpp"
#include "kernels/elements/squares.hpp"
#include "kernels/walk.hpp"
#include "support/seed.hpp"

namespace ndx::cuda::kernels {
namespace {

TEST_CASE("division by multiplying is exact, at the edges of both widths too") {
  SEEDED_GENERATOR(random);
  for (const int bits : {32, 64}) {
    const Int most = bits == 32 ? INT32_MAX : INT64_MAX;
    const auto any = [&] {
      return static_cast<Int>(random() >> 1) % most >> random() % (bits - 1);
    };
    int wrong = 0;
    for (int round = 0; round < 20'000; ++round) {
      const Int size = round == 0 ? most : any() + 1, multiple = most / size * size;
      const Divisor divisor(size, bits);
      for (const Int n : {Int{0}, size - 1, size, multiple - 1, multiple, most, any()})
        wrong +=
            (bits == 32 ? divisor.quotient(static_cast<int>(n)) : divisor.quotient(n)) != n / size
                ? 1
                : 0;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("a walk finds offsets beyond 2^32, and negative ones") {
  const Walk<Int, 3, 2> walk{
      Int{21} << 31,
      {{{3, 64}, {1, -5}}, {{Int{1} << 31, 64}, {3, 0}}, {{7, 64}, {Int{3} << 31, 100}}}};
  const auto last = walk.at(walk.size - 1);
  CHECK(last.at[0] == walk.size - 1);
  CHECK(last.at[1] == -10 + 600);
}

TEST_CASE("the real functions are within one unit of the exact value") {
  struct Function {
    const char* name;
    double (*own)(double);
    long double (*exact)(long double);
    double largest;
  };
  const Function functions[] = {{"exp2", op::exp2, exp2l, 1000},
                                {"expm1", op::expm1, expm1l, 700},
                                {"log2", op::log2, log2l, 1e300},
                                {"log10", op::log10, log10l, 1e300},
                                {"log1p", op::log1p, log1pl, 1e300},
                                {"cbrt", op::cbrt, cbrtl, 1e300},
                                {"sin", op::sin, sinl, 1e6},
                                {"cos", op::cos, cosl, 1e6},
                                {"tan", op::tan, tanl, 1e6},
                                {"arcsin", op::arcsin, asinl, 1},
                                {"arccos", op::arccos, acosl, 1},
                                {"arctan", op::arctan, atanl, 1e10},
                                {"sinh", op::sinh, sinhl, 700},
                                {"cosh", op::cosh, coshl, 700},
                                {"tanh", op::tanh, tanhl, 30},
                                {"arcsinh", op::arcsinh, asinhl, 1e300},
                                {"arccosh", op::arccosh, acoshl, 1e300},
                                {"arctanh", op::arctanh, atanhl, 1},
                                {"erf", op::erf, erfl, 7},
                                {"erfc", op::erfc, erfcl, 26}};
  SEEDED_GENERATOR(random);
  std::uniform_real_distribution<double> uniform(-1, 1);
  for (const Function& function : functions) {
    for (int round = 0; round < 2000; ++round) {
      const double scale =
          round % 2 == 0
              ? std::min(function.largest, 4.0)
              : std::min(function.largest, std::pow(function.largest + 1e6, uniform(random)));
      const double x = uniform(random) * scale, found = function.own(x);
      const long double exact = function.exact(x);
      const bool is_right =
          std::isnan(exact) ? std::isnan(found)
                            : std::abs(found - exact) <= std::ldexp(1.0L, std::ilogb(exact) - 52);
      REQUIRE_MESSAGE(is_right, std::string(function.name), " of ", x);
    }
  }
}

TEST_CASE("integers keep NumPy's results at their edges") {
  CHECK(op::floor_divide(INT32_MIN, -1) == INT32_MIN);
  CHECK(op::floor_divide(-7, 2) == -4);
  CHECK(op::remainder(-7, 2) == 1);
  CHECK(op::remainder(7, 0) == 0);
  CHECK(op::left_shift(1, 32) == 0);
  CHECK(op::right_shift(-8, 40) == -1);
  CHECK(op::multiply<uint16>(65535, 65535) == 1);
  CHECK(op::less(int64{-1}, uint64{0}));
  CHECK(op::less(0x1p53, (int64{1} << 53) + 1));
}

TEST_CASE("totals lose nothing on the way") {
  Sum<double> sum;
  for (const double term : {1e308, 1e308, 1.0, -1e308, -1e308}) sum.add(term, 0);
  CHECK(sum.value(1) == 1);
  Product<double> product;
  for (const double factor : {0x1p1000, 0x1p1000, 3.0, 0x1p-1000, 0x1p-1000})
    product.add(factor, 0);
  CHECK(product.value(1) == 3);
  Deviation<double> first, second;
  first.add(0x1p1000, 0);
  second.add(0x1p1000 * 3, 0);
  first.merge(second);
  CHECK(first.value(2) == 0x1p1000);
}

TEST_CASE("random blocks are those that Random123 publishes for Philox4x32-10") {
  const auto block =
      RandomKey{{0xa4093822, 0x299f31d0, 0x03707344}}.block<uint32>(0x13198a2e85a308d3, 0x243f6a88);
  CHECK(std::vector(block.at, block.at + 4) ==
        std::vector<uint32>{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

}  // namespace
}  // namespace ndx::cuda::kernels
