// The view in which the slices along some axes are rows.
#pragma once

#include "array/access.hpp"
#include "base/shapes.hpp"

namespace ndx {

/// The array with those axes moved to the end. Both they and the others keep their order.
inline NDArray with_axes_last(const NDArray& array, const AxisSet& axes) {
  Shape shape;
  Shape strides;
  for (const bool is_last : {false, true}) {
    for (int axis = 0; axis < array.rank(); ++axis) {
      if (axes.contains(axis) != is_last) continue;
      shape.push_back(array.shape()[axis]);
      strides.push_back(array.strides()[axis]);
    }
  }
  return make_view(array, std::move(shape), std::move(strides));
}

/// The number of elements in each slice along those axes.
inline Index slice_length(const Shape& shape, const AxisSet& axes) {
  Index length = 1;
  for (int axis = 0; axis < rank_of(shape); ++axis) {
    if (axes.contains(axis)) length *= shape[axis];
  }
  return length;
}

}  // namespace ndx
