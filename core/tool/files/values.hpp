// Shapes and elements in the output of the commands on files.
#pragma once

#include <cmath>

#include "base/message.hpp"
#include "ndx/ndarray.hpp"
#include "tool/output.hpp"

namespace ndx::cli {

inline Json to_json(const Shape& shape) { return std::vector<Index>(shape.begin(), shape.end()); }

/// A number, or its text where JSON has no such number: "nan", "inf", "-inf".
inline Json to_json(double value) {
  if (std::isfinite(value)) return value;
  return std::isnan(value) ? "nan" : text(value);
}

/// A number, or its text if it is past 64 bits.
inline Json to_json(__int128_t value) {
  if (value >= INT64_MIN && value <= INT64_MAX) return static_cast<std::int64_t>(value);
  if (value >= 0 && value <= UINT64_MAX) return static_cast<std::uint64_t>(value);
  std::string digits;
  for (__int128_t rest = value < 0 ? -value : value; rest > 0; rest /= 10) {
    digits.insert(0, 1, static_cast<char>('0' + rest % 10));
  }
  return (value < 0 ? "-" : "") + digits;
}

/// The only element of an array, exactly. A complex one is text, such as "1+2j".
inline Json element_to_json(const NDArray& element) {
  const DType dtype = element.dtype();
  if (dtype == DType::boolean) return element.item<bool>();
  if (is_signed_integer(dtype)) return element.item<std::int64_t>();
  if (is_unsigned_integer(dtype)) return element.item<std::uint64_t>();
  if (is_complex(dtype)) return text(element.item<std::complex<double>>());
  return to_json(element.item<double>());
}

/// One of those values as people read it.
inline std::string plain(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace ndx::cli
