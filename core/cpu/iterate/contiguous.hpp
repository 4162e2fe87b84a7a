// For loops that need their elements side by side in C order, and in a dtype of their choice.
// `operation` names the caller in errors.
#pragma once

#include <string_view>

#include "array/access.hpp"
#include "cpu/iterate/map.hpp"

namespace ndx::cpu {

/// The array itself if it is so, and otherwise a converted copy.
inline NDArray contiguous_as(std::string_view operation, const NDArray& array, DType dtype) {
  if (array.is_contiguous() && array.dtype() == dtype) return array;
  NDArray copy = allocate(operation, array.shape(), dtype);
  copy_elements(array, copy);
  return copy;
}

/// Has `write` fill `out` if that is so, and otherwise a temporary which is then converted into it.
template <class Write>
void write_contiguously(std::string_view operation, const NDArray& out, DType dtype, Write write) {
  if (out.is_contiguous() && out.dtype() == dtype) return write(out);
  const NDArray temporary = allocate(operation, out.shape(), dtype);
  write(temporary);
  copy_elements(temporary, out);
}

}  // namespace ndx::cpu
