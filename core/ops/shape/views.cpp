#include "ndx/views.hpp"

#include <algorithm>

#include "array/access.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "ndx/ndindex.hpp"

namespace ndx {
namespace {

/// The view whose axis k is axis `sources[k]` of the array, or a new one where that is -1.
NDArray with_axes(Viewed array, const Shape& sources) {
  Shape shape;
  Shape strides;
  for (const Index axis : sources) {
    shape.push_back(axis < 0 ? 1 : array->shape()[axis]);
    strides.push_back(axis < 0 ? 0 : array->strides()[axis]);
  }
  return make_view(array, std::move(shape), std::move(strides));
}

/// The axes of the array, in order, that pass a test.
template <class Test>
Shape axes_where(const NDArray& array, Test test) {
  Shape axes;
  for (int axis = 0; axis < array.rank(); ++axis) {
    if (test(axis)) axes.push_back(axis);
  }
  return axes;
}

NDArray broadcast_view(std::string_view operation, const NDArray& array, const Shape& shape) {
  checked_count(operation, shape, array.dtype());
  return make_view(array, shape, broadcast_strides(array.shape(), array.strides(), shape))
      .read_only();
}

}  // namespace

NDArray squeeze(Viewed array) {
  return with_axes(array, axes_where(array, [&](int axis) { return array->shape()[axis] != 1; }));
}

NDArray squeeze(Viewed array, const Axes& axes) {
  const AxisSet dropped("squeeze", axes, array->rank());
  for (int axis = 0; axis < array->rank(); ++axis) {
    if (dropped.contains(axis) && array->shape()[axis] != 1) {
      fail<ShapeError>("squeeze", "axis ", axis, " of shape ", array->shape(), " has size ",
                       array->shape()[axis], "; name only axes of size 1");
    }
  }
  return with_axes(array, axes_where(array, [&](int axis) { return !dropped.contains(axis); }));
}

NDArray expand_dims(Viewed array, const Axes& axes) {
  if (axes.is_all()) fail<ValueError>("expand_dims", "all names no place; list the new axes");
  Shape sources = filled_shape(array->rank() + rank_of(axes.listed()), -1);
  const AxisSet added("expand_dims", axes, rank_of(sources));
  for (int axis = 0, next = 0; axis < rank_of(sources); ++axis) {
    if (!added.contains(axis)) sources[axis] = next++;
  }
  return with_axes(array, sources);
}

NDArray swapaxes(Viewed array, int axis1, int axis2) {
  Shape sources = resolve_axes("swapaxes", all, array->rank());
  std::swap(sources[resolve_axis("swapaxes", axis1, array->rank())],
            sources[resolve_axis("swapaxes", axis2, array->rank())]);
  return with_axes(array, sources);
}

NDArray moveaxis(Viewed array, const Axes& source, const Axes& destination) {
  const Shape from = resolve_axes("moveaxis", source, array->rank());
  const Shape to = resolve_axes("moveaxis", destination, array->rank());
  if (from.size() != to.size()) {
    fail<ValueError>("moveaxis", "axes ", from, " cannot move to ", to,
                     "; give one destination for each");
  }
  Shape sources = filled_shape(array->rank(), -1);
  for (std::size_t k = 0; k < from.size(); ++k) sources[to[k]] = from[k];
  for (int axis = 0; axis < array->rank(); ++axis) {
    if (std::count(from.begin(), from.end(), axis) == 0)
      *std::find(sources.begin(), sources.end(), -1) = axis;
  }
  return with_axes(array, sources);
}

NDArray flip(Viewed array, const Axes& axes) {
  Shape strides = array->strides();
  Index offset = 0;
  for (const Index axis : resolve_axes("flip", axes, array->rank())) {
    offset += (array->shape()[axis] - 1) * strides[axis];
    strides[axis] = -strides[axis];
  }
  return make_view(array, array->shape(), std::move(strides), offset);
}

NDArray rot90(Viewed array, int turns, const Axes& plane) {
  const Shape axes = resolve_axes("rot90", plane, array->rank());
  if (axes.size() != 2) fail<ValueError>("rot90", "axes ", axes, " are no plane; give two");
  const auto first = static_cast<int>(axes[0]);
  const auto second = static_cast<int>(axes[1]);
  switch (turns & 3) {
    case 0: return subscript_view(array, {});
    case 1: return swapaxes(flip(array, second), first, second);
    case 2: return flip(array, {first, second});
    default: return swapaxes(flip(array, first), first, second);
  }
}

NDArray diagonal(Viewed array, Index offset, int axis1, int axis2) {
  const Shape plane = resolve_axes("diagonal", {axis1, axis2}, array->rank());
  const Index rows = array->shape()[plane[0]];
  const Index columns = array->shape()[plane[1]];
  const Index row_stride = array->strides()[plane[0]];
  const Index column_stride = array->strides()[plane[1]];
  offset = std::clamp(offset, -rows, columns);
  const Index row = std::max<Index>(-offset, 0);
  const Index column = std::max<Index>(offset, 0);
  const Index length = std::min(rows - row, columns - column);
  const NDArray rest = with_axes(
      array, axes_where(array, [&](int axis) { return axis != plane[0] && axis != plane[1]; }));
  return make_view(array, joined(rest.shape(), {length}),
                   joined(rest.strides(), {row_stride + column_stride}),
                   length > 0 ? row * row_stride + column * column_stride : 0);
}

const NDArray broadcast_to(const NDArray& array, const Shape& shape) {
  if (!broadcasts_to(array.shape(), shape)) {
    fail<ShapeError>("broadcast_to", "shape ", array.shape(), " does not broadcast to ", shape,
                     "; counted from the last axis, its sizes must be equal or 1");
  }
  return broadcast_view("broadcast_to", array, shape);
}

ArrayList broadcast_arrays(const std::vector<NDArray>& arrays) {
  Shape shape;
  for (const NDArray& array : arrays)
    shape = broadcast_shapes("broadcast_arrays", shape, array.shape());
  std::vector<NDArray> views;
  views.reserve(arrays.size());
  for (const NDArray& array : arrays)
    views.push_back(broadcast_view("broadcast_arrays", array, shape));
  return views;
}

const NDArray sliding_window_view(const NDArray& array, const Shape& window, const Axes& axes) {
  constexpr std::string_view operation = "sliding_window_view";
  // An axis may repeat, giving windows of windows.
  const Shape listed = axes.is_all() ? resolve_axes(operation, all, array.rank()) : axes.listed();
  if (listed.size() != window.size()) {
    fail<ShapeError>(operation, "window ", window, " does not go with axes ", listed,
                     "; give one size for each axis");
  }
  Shape shape = joined(array.shape(), window);
  Shape strides = array.strides();
  for (std::size_t k = 0; k < window.size(); ++k) {
    const int axis = resolve_axis(operation, listed[k], array.rank());
    if (window[k] < 0 || window[k] > shape[axis]) {
      fail<ShapeError>(operation, "window ", window, " does not fit shape ", array.shape(),
                       " along axis ", axis, "; use a size from 0 to ", shape[axis]);
    }
    shape[axis] = checked_add(operation, shape[axis] - window[k], 1);
    strides.push_back(strides[axis]);
  }
  checked_count(operation, shape, array.dtype());
  return make_view(array, std::move(shape), std::move(strides)).read_only();
}

NDArray align(Viewed y, const NDArray& x, const Axes& axes) {
  const Shape places = resolve_axes("align", axes, x.rank());
  bool fits = rank_of(places) == y->rank();
  Shape sources = filled_shape(x.rank(), -1);
  for (int axis = 0; fits && axis < y->rank(); ++axis) {
    fits = y->shape()[axis] == x.shape()[places[axis]] || y->shape()[axis] == 1;
    sources[places[axis]] = axis;
  }
  if (!fits) {
    fail<ShapeError>("align", "shape ", y->shape(), " does not go with axes ", places, " of shape ",
                     x.shape(), "; list one axis of the same size for each of its own");
  }
  return with_axes(y, sources);
}

IndexRange::IndexRange(const Shape& shape, Order order)
    : shape_(shape), order_(order), size_(checked_count("ndindex", shape, DType::uint8)) {}

}  // namespace ndx
