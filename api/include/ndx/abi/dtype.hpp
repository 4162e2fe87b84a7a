/// \file
/// The element types, which programs and backends share. Their values never change.
#pragma once

#include <cstdint>

namespace ndx {

/// The type of an array's elements. A boolean is a byte, and true unless it is 0.
enum class DType : std::int32_t {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128
};

namespace detail {
inline constexpr std::int8_t itemsizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16};
}

/// The bytes in one element.
constexpr std::int64_t itemsize(DType d) { return detail::itemsizes[static_cast<int>(d)]; }

}  // namespace ndx
