/// \file
/// Element types and NumPy 2's rules for combining them.
#pragma once

#include <bit>
#include <complex>
#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <string_view>
#include <type_traits>

#include "ndx/abi/dtype.hpp"
#include "ndx/export.hpp"
#include "ndx/half.hpp"

namespace ndx {

/// Whether the dtype is int8 to int64.
constexpr bool is_signed_integer(DType d) { return d >= DType::int8 && d <= DType::int64; }
/// Whether the dtype is uint8 to uint64.
constexpr bool is_unsigned_integer(DType d) { return d >= DType::uint8 && d <= DType::uint64; }
/// Whether the dtype is a signed or unsigned integer; boolean is neither.
constexpr bool is_integer(DType d) { return d >= DType::int8 && d <= DType::uint64; }
/// Whether the dtype is a real floating-point type.
constexpr bool is_floating(DType d) { return d >= DType::float16 && d <= DType::float64; }
/// Whether the dtype is complex64 or complex128.
constexpr bool is_complex(DType d) { return d >= DType::complex64; }

/// NumPy's name for the dtype, such as "float32" or "bool".
NDX_API std::string_view to_string(DType);
/// Writes to_string(dtype).
NDX_API std::ostream& operator<<(std::ostream&, DType);

/// The smallest dtype to which both convert safely. bfloat16 behaves as float16 does, and the two
/// together give float32.
NDX_API DType promote_types(DType, DType);

/// How much a conversion may lose: nothing, width but not kind (float64 to float32), or anything.
enum class Casting { safe, same_kind, unsafe };
/// Whether the rule allows the conversion.
NDX_API bool can_cast(DType from, DType to, Casting = Casting::safe);

/// The limits of a floating dtype.
struct FloatInfo {
  DType dtype;             ///< The dtype itself, or that of a complex one's parts.
  int bits;                ///< In one number of that dtype.
  double eps;              ///< From 1 to the next larger value.
  double max;              ///< The greatest finite value.
  double min;              ///< The least, which is `-max`.
  double smallest_normal;  ///< The least positive value that has all its digits.
};
/// A DTypeError unless the dtype is floating or complex.
NDX_API FloatInfo finfo(DType);

/// The limits of an integer dtype.
struct IntegerInfo {
  DType dtype;        ///< The dtype itself.
  int bits;           ///< In one element.
  std::uint64_t max;  ///< The greatest value.
  std::int64_t min;   ///< The least.
};
/// A DTypeError unless the dtype is an integer.
NDX_API IntegerInfo iinfo(DType);

/// A C++ type that an array can hold. Integers match by width and sign, so `long long` is int64.
template <class T>
concept Element =
    (std::is_integral_v<T> && sizeof(T) <= 8) || std::same_as<T, float> ||
    std::same_as<T, double> || std::same_as<T, Float16> || std::same_as<T, BFloat16> ||
    std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

/// The dtype whose elements are T.
template <class T>
requires Element<std::remove_const_t<T>>
inline constexpr DType dtype_of = [] {
  using U = std::remove_const_t<T>;
  if (std::is_same_v<U, bool>) return DType::boolean;
  if (std::is_integral_v<U>) {
    const DType narrowest = std::is_signed_v<U> ? DType::int8 : DType::uint8;
    return static_cast<DType>(static_cast<int>(narrowest) + std::countr_zero(sizeof(U)));
  }
  if (std::is_same_v<U, Float16>) return DType::float16;
  if (std::is_same_v<U, BFloat16>) return DType::bfloat16;
  if (std::is_floating_point_v<U>) return sizeof(U) == 4 ? DType::float32 : DType::float64;
  return sizeof(U) == 8 ? DType::complex64 : DType::complex128;
}();

}  // namespace ndx
