// Where a view lies in its buffer. A gradient has its buffer's layout and is reached by the same
// footprints, so views need no rules.
#pragma once

#include "array/access.hpp"

namespace ndx::gradients {

struct Layout {
  explicit Layout(const NDArray& array)
      : shape(array.shape()), strides(array.strides()), dtype(array.dtype()) {}

  bool operator==(const Layout&) const = default;

  Shape shape;
  Shape strides;
  DType dtype;
};

struct Footprint {
  /// The same view of a vector that stands for the buffer from its byte `first` on.
  NDArray in(const NDArray& flat, Index first = 0) const {
    return detail::Access::view(flat, offset - first, layout->dtype, Shape(layout->shape),
                                Shape(layout->strides));
  }

  bool operator==(const Footprint&) const = default;

  const Layout* layout = nullptr;  ///< its tape has each only once
  Index offset = 0;                ///< in bytes
};

}  // namespace ndx::gradients
