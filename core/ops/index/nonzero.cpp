// Where the non-zero elements are. They are counted first, since the count is the result's size.
#include "ops/index/nonzero.hpp"

#include "array/access.hpp"
#include "array/slabs.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "dispatch/run.hpp"
#include "ndx/abi/primitives/axes.hpp"
#include "ndx/abi/primitives/indexing.hpp"
#include "ndx/indexing.hpp"
#include "ndx/joining.hpp"
#include "ops/copying.hpp"
#include "ops/repeats.hpp"

namespace ndx {
namespace {

/// Both passes over the elements are fastest on booleans in C order.
NDArray plain_mask(std::string_view operation, const NDArray& array) {
  if (array.dtype() == DType::boolean && array.is_contiguous()) return array;
  NDArray mask = allocate(operation, array.shape(), DType::boolean);
  copy_into(array, mask);
  return mask;
}

Index count_true(std::string_view operation, const NDArray& mask) {
  const NDArray count = allocate(operation, filled_shape(mask.rank(), 1), DType::int64);
  const std::uint64_t every_axis = (std::uint64_t{1} << mask.rank()) - 1;
  run({operation, abi::Reduce{abi::Reduction::sum, every_axis, 0, {}}, {&mask}, {&count}});
  return count.item<Index>();
}

}  // namespace

NDArray nonzero_positions(std::string_view operation, const NDArray& array) {
  if (would_expand(array)) {
    std::vector<NDArray> pieces;
    Index done = 0;
    for_slabs({&array, 1}, first_axes(array.rank()), harmless_copy, [&](Slab slab) {
      NDArray found = nonzero_positions(operation, slab[0]);
      found += std::exchange(done, done + slab[0].size());
      if (found.size() > 0 || pieces.empty()) pieces.push_back(found);
    });
    return concat(pieces);
  }
  const NDArray mask = plain_mask(operation, array);
  NDArray positions = allocate(operation, {count_true(operation, mask)}, DType::int64);
  run({operation, abi::Nonzero{false}, {&mask}, {&positions}});
  return positions;
}

NDArray flatnonzero(const NDArray& array) { return nonzero_positions("flatnonzero", array); }

ArrayList nonzero(const NDArray& array) {
  if (array.rank() == 0) {
    fail<ShapeError>("nonzero", "shape () has no axis to index; use flatnonzero");
  }
  if (would_expand(array)) return unravel_index(flatnonzero(array), array.shape());
  const NDArray mask = plain_mask("nonzero", array);
  const Index count = count_true("nonzero", mask);
  std::vector<NDArray> lists;
  lists.reserve(array.rank());
  for (int axis = 0; axis < array.rank(); ++axis)
    lists.push_back(allocate("nonzero", {count}, DType::int64));
  run({"nonzero", abi::Nonzero{true}, {&mask}, pointers_to(lists)});
  return lists;
}

NDArray argwhere(const NDArray& array) {
  if (would_expand(array)) return stack(nonzero(array), 1);
  const NDArray mask = plain_mask("argwhere", array);
  NDArray rows = allocate("argwhere", {count_true("argwhere", mask), array.rank()}, DType::int64);
  if (array.rank() == 0) return rows;
  PooledVector<NDArray> columns;
  columns.reserve(array.rank());
  for (int axis = 0; axis < array.rank(); ++axis) columns.push_back(rows.slice(axis, 1));
  run({"argwhere", abi::Nonzero{true}, {&mask}, pointers_to(columns)});
  return rows;
}

}  // namespace ndx
