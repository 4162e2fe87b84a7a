#include "ndx/dtype.hpp"

#include <algorithm>
#include <cmath>
#include <ostream>

#include "base/elements.hpp"
#include "base/message.hpp"

namespace ndx {
namespace {

/// Kinds in the order in which a same_kind cast may climb them.
int kind_level(DType d) {
  if (d == DType::boolean) return 0;
  if (is_unsigned_integer(d)) return 1;
  if (is_signed_integer(d)) return 2;
  return is_floating(d) ? 3 : 4;
}

/// The width of the narrowest real float that NumPy takes to hold every value of `d`.
std::int64_t float_width(DType d) {
  return is_inexact(d) ? itemsize(real_dtype(d)) : std::min<std::int64_t>(2 * itemsize(d), 8);
}

}  // namespace

std::string_view to_string(DType dtype) {
  static constexpr std::string_view names[dtype_count] = {
      "bool",   "int8",    "int16",    "int32",   "int64",   "uint8",     "uint16",    "uint32",
      "uint64", "float16", "bfloat16", "float32", "float64", "complex64", "complex128"};
  return names[static_cast<int>(dtype)];
}

std::ostream& operator<<(std::ostream& stream, DType dtype) { return stream << to_string(dtype); }

DType promote_types(DType a, DType b) {
  if (a > b) std::swap(a, b);
  if (a == b || a == DType::boolean) return b;
  if (is_inexact(b)) {
    const bool wide = std::max(float_width(a), float_width(b)) == 8;
    if (is_complex(b)) return wide ? DType::complex128 : DType::complex64;
    if (is_half(b) && itemsize(a) == 1) return b;
    return wide ? DType::float64 : DType::float32;
  }
  if (is_signed_integer(a) == is_signed_integer(b)) return b;
  if (itemsize(a) > itemsize(b)) return a;
  switch (b) {
    case DType::uint8: return DType::int16;
    case DType::uint16: return DType::int32;
    case DType::uint32: return DType::int64;
    default: return DType::float64;
  }
}

bool can_cast(DType from, DType to, Casting casting) {
  if (casting == Casting::safe) return promote_types(from, to) == to;
  return casting == Casting::unsafe || kind_level(from) <= kind_level(to);
}

FloatInfo finfo(DType dtype) {
  if (!is_inexact(dtype))
    fail<DTypeError>("finfo", dtype, " is not floating or complex; for integers use iinfo");
  const DType real = real_dtype(dtype);
  const int bits = 8 * static_cast<int>(itemsize(real));
  const int exponent_bits = real == DType::float16 ? 5 : real == DType::float64 ? 11 : 8;
  const int bias = (1 << (exponent_bits - 1)) - 1;
  const double eps = std::ldexp(1.0, exponent_bits + 1 - bits);
  const double max = std::ldexp(2 - eps, bias);
  return {real, bits, eps, max, -max, std::ldexp(1.0, 1 - bias)};
}

IntegerInfo iinfo(DType dtype) {
  if (!is_integer(dtype))
    fail<DTypeError>("iinfo", dtype, " is not an integer; for floats use finfo");
  const int bits = 8 * static_cast<int>(itemsize(dtype));
  const std::uint64_t ones = ~std::uint64_t{0} >> (64 - bits);
  if (is_unsigned_integer(dtype)) return {dtype, bits, ones, 0};
  return {dtype, bits, ones / 2, -static_cast<std::int64_t>(ones / 2) - 1};
}

}  // namespace ndx
