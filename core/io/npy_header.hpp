// The start of an .npy file: a magic string, a version, a length, and a Python dictionary.
#pragma once

#include <string>
#include <string_view>

#include "base/function_ref.hpp"
#include "io/byte_source.hpp"
#include "ndx/shape.hpp"

namespace ndx::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  DType dtype = DType::float64;
  bool is_swapped = false;  ///< whether the byte order is not this machine's
  Order order = Order::c;
  Shape shape;
  Index data_offset = 0;
  Index data_bytes = 0;
};

/// Fills the destination with the next `count` bytes of a file, or throws.
using ReadNext = FunctionRef<void(void* destination, Index count)>;

/// Reads the header of a file of `size` bytes, and checks that the file holds what it claims.
NDX_API NpyHeader read_npy_header(const Origin&, Index size, ReadNext);

/// The header, byte for byte as NumPy writes it. A DTypeError for bfloat16.
NDX_API std::string npy_header_bytes(std::string_view operation, const Shape&, DType, Order);

}  // namespace ndx::io
