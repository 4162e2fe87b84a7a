#include "ndx/dtype.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <limits>

#include "ndx/scalar.hpp"
#include "support/plain.hpp"

using namespace ndx;

static_assert(dtype_of<long long> == DType::int64 &&
              dtype_of<const unsigned short> == DType::uint16);

TEST_CASE("promotion follows NumPy's table") {
  // np.promote_types, in NumPy's one-letter codes; "x" is bfloat16, which it lacks.
  const std::string_view codes = "?bhilBHILexfdFD";
  const std::string_view listed = "?bhilBHILefdFD";
  const std::string_view table[] = {
      "?bhilBHILefdFD", "bbhilhildefdFD", "hhhilhildffdFD", "iiiiliilddddDD", "llllllllddddDD",
      "BhhilBHILefdFD", "HiiilHHILffdFD", "IllllIIILdddDD", "LddddLLLLdddDD", "eefddefddefdFD",
      "fffddffddffdFD", "ddddddddddddDD", "FFFDDFFDDFFDFD", "DDDDDDDDDDDDDD"};
  const auto dtype = [&](char code) { return test::every_dtype[codes.find(code)]; };
  for (std::size_t row = 0; row < listed.size(); ++row) {
    for (std::size_t column = 0; column < listed.size(); ++column) {
      CHECK(promote_types(dtype(listed[row]), dtype(listed[column])) == dtype(table[row][column]));
    }
  }
  CHECK(promote_types(DType::bfloat16, DType::uint8) == DType::bfloat16);
  CHECK(promote_types(DType::bfloat16, DType::int16) == DType::float32);
  CHECK(promote_types(DType::bfloat16, DType::float16) == DType::float32);
  CHECK(promote_types(DType::bfloat16, DType::int32) == DType::float64);
}

TEST_CASE("casting rules") {
  CHECK(can_cast(DType::int32, DType::float64));
  CHECK_FALSE(can_cast(DType::float64, DType::float32));
  CHECK(can_cast(DType::float64, DType::float16, Casting::same_kind));
  CHECK(can_cast(DType::uint64, DType::int8, Casting::same_kind));
  CHECK_FALSE(can_cast(DType::int8, DType::uint64, Casting::same_kind));
  CHECK(can_cast(DType::complex128, DType::boolean, Casting::unsafe));
}

namespace {

/// Every finite value by the format's definition, and the rounding of each midpoint and its
/// neighbours.
template <class Half>
void check_half(int fraction_bits, int bias) {
  const int infinity = 0x7FFF >> fraction_bits << fraction_bits;
  const auto defined = [&](int bits) {
    const int exponent = bits >> fraction_bits;
    const int significand = bits % (1 << fraction_bits) + (exponent > 0 ? 1 << fraction_bits : 0);
    return std::ldexp(significand, std::max(exponent, 1) - bias - fraction_bits);
  };
  int wrong = 0;
  for (int bits = 0; bits < infinity; ++bits) {
    const double middle = (defined(bits) + defined(bits + 1)) / 2;
    wrong += static_cast<float>(Half(defined(bits))) != defined(bits);
    wrong += Half(-defined(bits)).bits != (bits | 0x8000);
    wrong += Half(std::nextafter(middle, 0.0)).bits != bits;
    wrong += Half(middle).bits != bits + bits % 2;
    wrong += Half(std::nextafter(middle, 2 * middle)).bits != bits + 1;
  }
  CHECK(wrong == 0);
  CHECK(Half(1e300).bits == infinity);
  CHECK(Half(1e-300).bits == 0);
  CHECK(std::isinf(Half(std::numeric_limits<double>::infinity())));
  CHECK(std::isnan(Half(std::numeric_limits<double>::quiet_NaN())));
}

}  // namespace

TEST_CASE("the half types round once, to nearest and ties to even") {
  check_half<Float16>(10, 15);
  check_half<BFloat16>(7, 127);
}

TEST_CASE("a Scalar keeps 64-bit integers exact") {
  CHECK(Scalar(9007199254740993).item<std::int64_t>() == 9007199254740993);
  CHECK(Scalar(~0ULL).item<std::uint64_t>() == ~0ULL);
  CHECK(Scalar(~0ULL).item<double>() == 0x1p64);
  CHECK(Scalar(5U).dtype() == DType::int64);
}
