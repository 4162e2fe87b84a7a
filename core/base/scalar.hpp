// Which numbers a dtype holds. `operation` names the caller in errors.
#pragma once

#include <string_view>

#include "ndx/scalar.hpp"

namespace ndx {

/// From here on, a float64 stands for more than one integer.
inline constexpr double first_inexact_integer = 0x1p53;

/// Holds every int64 and uint64, and their differences.
__extension__ using WideInteger = __int128;

/// The real part, exactly.
long double exact_value(const Scalar&);

/// Whether the number is real, whole, and within int64 or uint64.
bool is_whole(const Scalar&);

/// The value of a number that is_whole, and back.
/// \{
inline WideInteger whole_value(const Scalar& number) {
  if (number.dtype() == DType::int64) return number.item<std::int64_t>();
  return static_cast<WideInteger>(exact_value(number));
}
inline Scalar whole_scalar(WideInteger value) {
  return value < 0 ? Scalar(static_cast<std::int64_t>(value))
                   : Scalar(static_cast<std::uint64_t>(value));
}
/// \}

/// The multiple of `unit` nearest to an int64 or a uint64, with ties to the even one. The unit is
/// even, or else 1.
constexpr WideInteger nearest_multiple(WideInteger value, std::uint64_t unit) {
  const auto magnitude = static_cast<std::uint64_t>(value < 0 ? -value : value);
  const std::uint64_t units = magnitude / unit;
  const bool goes_up = unit > 1 && magnitude % unit + units % 2 > unit / 2;
  const WideInteger rounded = (WideInteger{units} + goes_up) * unit;
  return value < 0 ? -rounded : rounded;
}

/// False if converting the number would wrap, saturate or overflow, and not merely round it.
bool number_fits(const Scalar&, DType);

/// A ValueError unless the number fits.
void require_in_range(std::string_view operation, const Scalar&, DType);

/// The same, and a DTypeError if the number is complex and the dtype is not.
NDX_API void require_number_fits(std::string_view operation, const Scalar&, DType);

}  // namespace ndx
