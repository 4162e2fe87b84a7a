#include "ndx/dtype.hpp"

#include <algorithm>
#include <ostream>

#include "base/elements.hpp"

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

}  // namespace ndx
