// How code above the seam reaches elements other than by a primitive. Deferred work on them must
// run first, and no gradient can follow.
#pragma once

#include <string_view>

#include "array/access.hpp"

namespace ndx {

enum class Use {
  copy_out,  ///< of numbers for the program, which a gradient takes for constants
  read,      ///< or write, if ndx has just made the array
  write,
};

inline bool is_watched(const NDArray& array) {
  const detail::Buffer* buffer = detail::Access::buffer(array);
  return buffer != nullptr && buffer->is_watched();
}

NDX_API void touch_watched(std::string_view operation, const NDArray&, Use);

/// Comes after the last primitive on the array, and before the use. But for Use::copy_out, it is a
/// ValueError if a gradient follows the array.
inline void touch(std::string_view operation, const NDArray& array, Use use) {
  if (is_watched(array)) [[unlikely]]
    touch_watched(operation, array, use);
}

/// bytes_of, after touch().
inline std::byte* host_bytes(std::string_view operation, const NDArray& array,
                             Use use = Use::read) {
  touch(operation, array, use);
  return bytes_of(array);
}

/// As touch(), for an address that the program may keep.
inline void expose(std::string_view operation, const NDArray& array, Exposure how) {
  const Use use = how == to_reads ? Use::read : Use::write;
  touch(operation, array, use);
  detail::Buffer* buffer = detail::Access::buffer(array);
  if (buffer != nullptr && (buffer->exposure.load(std::memory_order_relaxed) & how) == 0) {
    buffer->exposure |= how;
    touch(operation, array, use);  // for what another thread has deferred meanwhile
  }
}

/// bytes_of, after expose().
inline std::byte* exposed_bytes(std::string_view operation, const NDArray& array, Exposure how) {
  expose(operation, array, how);
  return bytes_of(array);
}

}  // namespace ndx
