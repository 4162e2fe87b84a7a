#include "ndx/arranging.hpp"

#include <algorithm>

#include "array/access.hpp"
#include "array/buffer.hpp"
#include "array/residence.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "ndx/creation.hpp"
#include "ndx/joining.hpp"
#include "ndx/logic.hpp"
#include "ndx/reductions.hpp"
#include "ndx/scans.hpp"
#include "ndx/views.hpp"
#include "ops/index/picks.hpp"
#include "ops/operands.hpp"
#include "ops/shape/array_lists.hpp"

namespace ndx {
namespace {

/// Repetition is a copy from a view with extra axes of stride 0, which this describes.
class Repetition {
public:
  void add_axis(Index size, Index stride) {
    if (size == 1) return;
    shape_.push_back(size);
    strides_.push_back(stride);
  }

  /// The copy, as an array of `shape`.
  NDArray of(std::string_view operation, const NDArray& array, const Shape& shape) const {
    NDArray result = allocate(operation, shape, array.dtype());
    if (result.size() > 0)
      copy_into(make_view(array, shape_, strides_), result.reshape_view(shape_));
    return result;
  }

private:
  Shape shape_;
  Shape strides_;
};

void require_count(std::string_view operation, Index count) {
  if (count < 0) fail<ValueError>(operation, "the count ", count, " is negative; use 0 or more");
}

/// Each element `count` times after axis `last` has been passed, as an array of `shape`.
NDArray repeat_after(const NDArray& array, int last, Index count, const Shape& shape) {
  Repetition repetition;
  for (int axis = 0; axis <= array.rank(); ++axis) {
    if (axis == last + 1) repetition.add_axis(count, 0);
    if (axis < array.rank()) repetition.add_axis(array.shape()[axis], array.strides()[axis]);
  }
  return repetition.of("repeat", array, shape);
}

/// The counts as an int64 vector.
NDArray checked_counts(const NDArray& counts, Index slices) {
  if (!is_integer(counts.dtype()) && counts.dtype() != DType::boolean) {
    fail<DTypeError>("repeat", "the counts are ", counts.dtype(), "; give integers");
  }
  if (counts.rank() > 1 || (counts.size() != slices && counts.size() != 1)) {
    fail<ShapeError>("repeat", "counts of shape ", counts.shape(), " for ", slices,
                     " slices; give one count, or one for each");
  }
  require_elements_in_range("repeat", counts, DType::int64);
  return as_dtype(counts, DType::int64).ravel();
}

/// Each index of the vector, as often as the vector says.
NDArray repeated_indices(const NDArray& counts) {
  if (counts.size() == 0) return counts;
  require_count("repeat", min(counts).item<Index>());
  const NDArray ends = cumsum(counts, 0);
  // The first running sum to wrap around is negative.
  if (min(ends).item<Index>() < 0) {
    fail<ShapeError>("repeat", "the sum of counts as large as ", max(counts).item<Index>(),
                     " overflows; use smaller ones");
  }
  const auto total = ends.slice(-1).item<Index>();
  checked_count("repeat", {total}, DType::int64);
  // An index is the number of runs that have ended by its place.
  const Beside beside(counts);
  Picks endings("repeat", zeros({total + 1}, DType::int64));
  endings.index_axes(ends, {0, 1, 0, true});
  combine(endings, abi::Combiner::add, host_scalar(1, DType::int64));
  return cumsum(narrow(endings.source, 0, 0, total), 0);
}

Index modulo(Index value, Index size) {
  const Index rest = value % size;
  return rest < 0 ? rest + size : rest;
}

/// Copies the blocks into which the shifts from `axis` on cut the array.
void roll_blocks(const NDArray& from, const NDArray& to, const Shape& shifts, int axis) {
  while (axis < from.rank() && shifts[axis] == 0) ++axis;
  if (axis == from.rank()) return copy_into(from, to);
  const Index shift = shifts[axis];
  const Index rest = from.shape()[axis] - shift;
  roll_blocks(narrow(from, axis, rest, shift), narrow(to, axis, 0, shift), shifts, axis + 1);
  roll_blocks(narrow(from, axis, 0, rest), narrow(to, axis, shift, rest), shifts, axis + 1);
}

/// The array with zeros on one side of diagonal `k`.
NDArray triangle(std::string_view operation, const NDArray& array, Index k, bool keeps_lower) {
  if (array.rank() == 0) fail<ShapeError>(operation, "shape () is no matrix; give rank 1 or more");
  const Shape shape = array.rank() == 1 ? Shape{array.size(), array.size()} : array.shape();
  NDArray result = allocate(operation, shape, array.dtype());
  if (result.size() == 0) return result;
  const Index rows = result.size(-2);
  const Index columns = result.size(-1);
  // One flag for each diagonal; every row sees the same flags, shifted by one.
  const Beside beside(array);
  const NDArray flags = allocate(operation, {rows + columns - 1}, DType::boolean);
  const Index lower = std::clamp<Index>(
      std::clamp(k, -rows, columns) + rows - (keeps_lower ? 0 : 1), 0, flags.size());
  fill_with(keeps_lower, narrow(flags, 0, 0, lower));
  fill_with(!keeps_lower, narrow(flags, 0, lower, flags.size() - lower));
  where(make_view(flags, {rows, columns}, {-1, 1}, rows - 1), array, false, result);
  return result;
}

}  // namespace

NDArray repeat(const NDArray& array, Index count, int axis) {
  axis = resolve_axis("repeat", axis, array.rank());
  require_count("repeat", count);
  Shape shape = array.shape();
  shape[axis] = checked_multiply("repeat", shape[axis], count);
  return repeat_after(array, axis, count, shape);
}

NDArray repeat(const NDArray& array, Index count) {
  require_count("repeat", count);
  return repeat_after(array, array.rank() - 1, count,
                      {checked_multiply("repeat", array.size(), count)});
}

NDArray repeat(const NDArray& array, const NDArray& counts, int axis) {
  Picks picks("repeat", array);
  picks.place = resolve_axis("repeat", axis, array.rank());
  const Beside beside(array);
  const NDArray list = checked_counts(counts, array.shape()[picks.place]);
  if (list.size() == 1) return repeat(array, list.item<Index>(), axis);
  picks.index_axes(repeated_indices(list), {picks.place, 1, picks.place, true});
  return gather(picks);
}

NDArray repeat(const NDArray& array, const NDArray& counts) {
  return repeat(array.reshape({array.size()}), counts, 0);
}

NDArray tile(const NDArray& array, const Shape& repeats) {
  Shape shape;
  Repetition repetition;
  for (int back = std::max(array.rank(), rank_of(repeats)); back > 0; --back) {
    const int axis = array.rank() - back;
    const Index count = back <= rank_of(repeats) ? repeats[rank_of(repeats) - back] : 1;
    const Index size = axis >= 0 ? array.shape()[axis] : 1;
    require_count("tile", count);
    shape.push_back(checked_multiply("tile", size, count));
    repetition.add_axis(count, 0);
    if (axis >= 0) repetition.add_axis(size, array.strides()[axis]);
  }
  return repetition.of("tile", array, shape);
}

NDArray roll(const NDArray& array, const Shape& shifts, const Axes& axes) {
  const Shape listed = axes.is_all() ? resolve_axes("roll", all, array.rank()) : axes.listed();
  if (shifts.size() != listed.size() && shifts.size() != 1 && listed.size() != 1) {
    fail<ShapeError>("roll", "shifts ", shifts, " do not go with axes ", listed,
                     "; give one shift, or one for each axis");
  }
  Shape totals = filled_shape(array.rank(), 0);
  for (std::size_t k = 0; k < (listed.size() == 1 ? shifts : listed).size(); ++k) {
    const int axis = resolve_axis("roll", listed[k % listed.size()], array.rank());
    const Index size = std::max<Index>(array.shape()[axis], 1);
    totals[axis] = modulo(totals[axis] - size + modulo(shifts[k % shifts.size()], size), size);
  }
  NDArray result = allocate_like("roll", array.shape(), array.dtype(), array.strides());
  if (result.size() > 0) roll_blocks(array, result, totals, 0);
  return with_new_values(std::move(result));
}

NDArray roll(const NDArray& array, Index shift) {
  return with_new_values(with_layout(roll(array.reshape({array.size()}), shift, 0), array.shape(),
                                     dense_strides(array.shape(), Order::c)));
}

NDArray diag(Viewed array, Index k) {
  if (array->rank() == 2) return diagonal(array, k);
  if (array->rank() != 1) {
    fail<ShapeError>("diag", "shape ", array->shape(), " is no vector or matrix; use diagonal");
  }
  const Index n = checked_add("diag", array->size(), checked_multiply("diag", k, k < 0 ? -1 : 1));
  checked_count("diag", {n, n}, array->dtype());
  const Beside beside(array);
  NDArray result = zeros({n, n}, array->dtype());
  copy_into(array, diagonal(result, k));
  return with_new_values(std::move(result));
}

const NDArray tril(const NDArray& array, Index k) {
  return with_new_values(triangle("tril", array, k, true));
}

const NDArray triu(const NDArray& array, Index k) {
  return with_new_values(triangle("triu", array, k, false));
}

ArrayList meshgrid(const std::vector<NDArray>& vectors, GridIndexing indexing) {
  const bool swaps = indexing == GridIndexing::xy && vectors.size() >= 2;
  Shape shape;
  for (const NDArray& vector : vectors) shape.push_back(vector.size());
  if (swaps) std::swap(shape[0], shape[1]);
  std::vector<NDArray> grids;
  for (std::size_t k = 0; k < vectors.size(); ++k) {
    Shape line = filled_shape(rank_of(shape), 1);
    line[swaps && k < 2 ? 1 - k : k] = vectors[k].size();
    grids.push_back(allocate("meshgrid", shape, vectors[k].dtype()));
    copy_into(vectors[k].reshape(line), grids.back());
  }
  return grids;
}

ArrayList moving_windows(const NDArray& array, Index rows, Index columns,
                         MovingWindowOptions options) {
  constexpr std::string_view operation = "moving_windows";
  if (rows < 1 || columns < 1) {
    fail<ShapeError>(operation, "a window of ", rows, " x ", columns, "; use sizes of 1 or more");
  }
  const Index length = checked_multiply(operation, rows, columns);
  const Index count = array.size() / length;
  std::vector<NDArray> windows =
      reserved_list(operation, checked_multiply(operation, count, options.rotations ? 4 : 1));
  const NDArray elements = array.reshape({array.size()});
  for (Index k = 0; k < count; ++k) {
    const NDArray window = narrow(elements, 0, k * length, length).reshape_view({rows, columns});
    for (int turns = options.rotations ? 1 : 4; turns <= 4; ++turns) {
      const NDArray turned = rot90(window, -turns);
      windows.push_back(stand_in(options.flat ? to_flattened({turned}) : turned.copy()));
    }
  }
  return windows;
}

}  // namespace ndx
