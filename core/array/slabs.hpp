// Cuts arrays into slabs, so that an operation's temporaries stay small however large these are.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "array/access.hpp"
#include "base/function_ref.hpp"

namespace ndx {

/// The same part of each of some arrays.
using Slab = std::span<const NDArray>;

/// Calls `body` on slabs in which the first array has at most `most` elements, as far as cuts
/// across the `axes` can make it so. The arrays agree along those, and the slabs come in their
/// order, the first axis changing slowest.
inline void for_slabs(Slab arrays, std::span<const Index> axes, Index most,
                      FunctionRef<void(Slab)> body) {
  if (arrays[0].size() <= most || axes.empty()) return body(arrays);
  const auto axis = static_cast<int>(axes[0]);
  const Index length = arrays[0].shape()[axis];
  const Index thickness = std::max<Index>(most / (arrays[0].size() / length), 1);
  std::vector<NDArray> parts;
  parts.reserve(arrays.size());
  for (Index start = 0; start < length; start += thickness) {
    parts.clear();
    for (const NDArray& array : arrays)
      parts.push_back(narrow(array, axis, start, std::min(thickness, length - start)));
    for_slabs(parts, axes.subspan(1), most, body);
  }
}

/// The axes from 0 to `count - 1`.
inline Shape first_axes(int count) {
  Shape axes;
  for (int axis = 0; axis < count; ++axis) axes.push_back(axis);
  return axes;
}

/// Whether a copy would be larger than the memory that the array spans, as of a broadcast or of
/// sliding windows.
inline bool repeats_elements(const NDArray& array) {
  return !array.is_contiguous() && Extent(array).bytes() / itemsize(array.dtype()) < array.size();
}

}  // namespace ndx
