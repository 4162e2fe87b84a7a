#include "ndx/joining.hpp"

#include <algorithm>

#include "array/access.hpp"
#include "array/residence.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "dispatch/run.hpp"
#include "ndx/abi/primitives/indexing.hpp"
#include "ndx/creation.hpp"
#include "ops/shape/array_lists.hpp"

namespace ndx {
namespace {

/// The concat primitive, into a new array.
NDArray side_by_side(std::string_view operation, const std::vector<NDArray>& arrays, int axis,
                     const Shape& shape, DType dtype) {
  NDArray result = allocate(operation, shape, dtype);
  run({operation, abi::Concat{axis}, pointers_to(arrays), {&result}});
  return result;
}

NDArray join_along(std::string_view operation, const std::vector<NDArray>& arrays, int axis) {
  const DType dtype = promote_arrays(operation, arrays);
  const NDArray& first = arrays.front();
  if (first.rank() == 0) {
    fail<ShapeError>(operation, "shape () has no axis to join along; use stack");
  }
  axis = resolve_axis(operation, axis, first.rank());
  Shape shape = first.shape();
  Index length = 0;
  for (const NDArray& array : arrays) {
    if (array.rank() == first.rank()) shape[axis] = array.shape()[axis];
    if (array.shape() != shape) {
      fail<ShapeError>(operation, "shapes ", first.shape(), " and ", array.shape(),
                       " do not join along axis ", axis, "; all their other sizes must agree");
    }
    length = checked_add(operation, length, shape[axis]);
  }
  shape[axis] = length;
  return side_by_side(operation, arrays, axis, shape, dtype);
}

/// The arrays, with those of lower rank reshaped to `shape`, in which -1 is their size.
std::vector<NDArray> raised_to(const Shape& shape, std::vector<NDArray> arrays) {
  for (NDArray& array : arrays) {
    if (array.rank() < rank_of(shape)) array = array.reshape_view(shape);
  }
  return arrays;
}

NDArray end_to_end(std::string_view operation, const std::vector<NDArray>& arrays) {
  const DType dtype = promote_arrays(operation, arrays);
  Index size = 0;
  for (const NDArray& array : arrays) size = checked_add(operation, size, array.size());
  return side_by_side(operation, arrays, 0, {size}, dtype);
}

std::vector<NDArray> split_evenly(std::string_view operation, Viewed array, Index count, int axis) {
  axis = resolve_axis(operation, axis, array->rank());
  if (count < 1) fail<ValueError>(operation, count, " parts; ask for at least one");
  const Index size = array->shape()[axis];
  std::vector<NDArray> parts = reserved_list(operation, count);
  for (Index k = 0, start = 0; k < count; ++k) {
    const Index length = size / count + (k < size % count ? 1 : 0);
    parts.push_back(narrow(array, axis, start, length));
    start += length;
  }
  return parts;
}

}  // namespace

NDArray concat(const std::vector<NDArray>& arrays, int axis) {
  return join_along("concat", arrays, axis);
}

NDArray stack(const std::vector<NDArray>& arrays, int axis) {
  const DType dtype = promote_arrays("stack", arrays);
  const Shape& shape = arrays.front().shape();
  require_shape("stack", arrays, shape);
  axis = resolve_axis("stack", axis, rank_of(shape) + 1);
  return side_by_side("stack", arrays, axis, with_inserted(shape, axis, std::ssize(arrays)), dtype);
}

NDArray hstack(const std::vector<NDArray>& arrays) {
  const bool are_vectors = arrays.empty() || arrays.front().rank() <= 1;
  return join_along("hstack", raised_to({-1}, arrays), are_vectors ? 0 : 1);
}

NDArray vstack(const std::vector<NDArray>& arrays) {
  return join_along("vstack", raised_to({1, -1}, arrays), 0);
}

NDArray column_stack(const std::vector<NDArray>& arrays) {
  return join_along("column_stack", raised_to({-1, 1}, arrays), 1);
}

NDArray to_flattened(const std::vector<NDArray>& arrays, Order order) {
  if (order == Order::c) return end_to_end("to_flattened", arrays);
  std::vector<NDArray> transposed = arrays;
  for (NDArray& array : transposed) array = array.transpose();
  return end_to_end("to_flattened", transposed);
}

NDArray append_bias(const std::vector<NDArray>& vectors) {
  const DType dtype = promote_arrays("append_bias", vectors);
  bool are_flat = true;
  bool are_columns = true;
  bool are_rows = true;
  for (const NDArray& vector : vectors) {
    are_flat = are_flat && vector.rank() == 1;
    are_columns = are_columns && vector.rank() == 2 && vector.shape()[1] == 1;
    are_rows = are_rows && vector.rank() == 2 && vector.shape()[0] == 1;
    if (!are_flat && !are_columns && !are_rows) {
      fail<ShapeError>("append_bias", "shape ", vector.shape(), " in a list that starts with ",
                       vectors.front().shape(), "; give only columns, only rows or only rank 1");
    }
  }
  const Beside beside(vectors.front());
  std::vector<NDArray> pieces = vectors;
  pieces.push_back(ones(filled_shape(are_flat ? 1 : 2, 1), dtype));
  return join_along("append_bias", pieces, are_flat || are_columns ? 0 : 1);
}

ArrayList unstack(Viewed array, int axis) {
  axis = resolve_axis("unstack", axis, array->rank());
  std::vector<NDArray> slices = reserved_list("unstack", array->shape()[axis]);
  for (Index i = 0; i < array->shape()[axis]; ++i) slices.push_back(slice_view(array, i, axis));
  return slices;
}

ArrayList split(Viewed array, Index count, int axis) {
  const Index size = array->shape()[resolve_axis("split", axis, array->rank())];
  if (count > 0 && size % count != 0) {
    fail<ShapeError>("split", "axis ", axis, " of shape ", array->shape(), " does not divide into ",
                     count, " equal parts; use array_split");
  }
  return split_evenly("split", array, count, axis);
}

ArrayList array_split(Viewed array, Index count, int axis) {
  return split_evenly("array_split", array, count, axis);
}

ArrayList split(Viewed array, const std::vector<Index>& positions, int axis) {
  std::vector<Subscript> subscripts(resolve_axis("split", axis, array->rank()) + 1, all);
  std::vector<NDArray> parts;
  for (std::size_t k = 0; k <= positions.size(); ++k) {
    subscripts.back() = range(k == 0 ? 0 : positions[k - 1],
                              k < positions.size() ? std::optional(positions[k]) : none);
    parts.push_back(subscript_view(array, subscripts));
  }
  return parts;
}

}  // namespace ndx
