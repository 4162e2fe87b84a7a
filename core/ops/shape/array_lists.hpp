// What operations that take or give a list of arrays have in common.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "base/message.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

/// The promoted dtype, or a ValueError if there are no arrays.
inline DType promote_arrays(std::string_view operation, const std::vector<NDArray>& arrays) {
  if (arrays.empty()) fail<ValueError>(operation, "the list is empty; give at least one array");
  // The highest kind goes first, as in promote_operands.
  DType dtype = std::ranges::max_element(arrays, {}, &NDArray::dtype)->dtype();
  for (const NDArray& array : arrays) {
    if (array.dtype() != dtype) dtype = promote_types(dtype, array.dtype());
  }
  return dtype;
}

/// A ShapeError unless every array has this shape.
inline void require_shape(std::string_view operation, const std::vector<NDArray>& arrays,
                          const Shape& shape) {
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    if (arrays[k].shape() != shape) {
      fail<ShapeError>(operation, "array ", k, " has shape ", arrays[k].shape(), " and not ", shape,
                       "; give arrays of one shape");
    }
  }
}

/// An empty list with room for `count` arrays, so that a count beyond all memory fails at once.
inline std::vector<NDArray> reserved_list(std::string_view operation, Index count) {
  std::vector<NDArray> list;
  if (static_cast<std::size_t>(count) > list.max_size()) {
    fail<ShapeError>(operation, "no list can hold ", count, " arrays; ask for fewer");
  }
  list.reserve(count);
  return list;
}

}  // namespace ndx
