#pragma once

#include <cstring>
#include <limits>
#include <span>
#include <string>

#include "ndx/ndx.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/plain.hpp"
#include "support/scoped_threads.hpp"

namespace ndx::test {

inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double inf = std::numeric_limits<double>::infinity();

/// Whether shape, dtype and values are the same, NaN being NaN.
inline bool same(const NDArray& a, const NDArray& b) {
  return a.dtype() == b.dtype() && array_equal(a, b, true);
}

inline std::span<const std::byte> bytes_in(const std::string& text) {
  return std::as_bytes(std::span(text));
}

/// An .npy file with this dictionary, padded so that the elements start at a multiple of 64.
inline std::string npy_file(std::string dictionary, const std::string& elements, char major = 1) {
  const std::size_t length_bytes = major == 1 ? 2 : 4;
  dictionary.append(63 - (8 + length_bytes + dictionary.size()) % 64, ' ') += '\n';
  std::string file = std::string("\x93NUMPY") + major + '\0';
  for (std::size_t i = 0; i < length_bytes; ++i)
    file += static_cast<char>(dictionary.size() >> 8 * i);
  return file + dictionary + elements;
}

inline std::string dictionary(const std::string& descr, const std::string& shape) {
  return "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + ", }";
}

}  // namespace ndx::test
