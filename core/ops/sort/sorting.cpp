#include "ndx/sorting.hpp"

#include "array/axes_last.hpp"
#include "base/message.hpp"
#include "dispatch/run.hpp"
#include "ndx/abi/primitives/order.hpp"
#include "ndx/indexing.hpp"
#include "ops/copying.hpp"

namespace ndx {
namespace {

NDArray sorted_along(std::string_view operation, const NDArray& array, int axis, bool descending) {
  NDArray result = allocate(operation, array.shape(), array.dtype());
  run({operation, abi::Sort{axis, descending}, {&array}, {&result}});
  return result;
}

/// The first `count` of the indices that sort each line.
NDArray order_along(std::string_view operation, const NDArray& array, int axis, Index count,
                    bool descending) {
  Shape shape = array.shape();
  shape[axis] = count;
  NDArray order = allocate(operation, shape, DType::int64);
  // Along a broadcast all are equal, so the first ones win.
  const NDArray lines = array.strides()[axis] == 0 ? narrow(array, axis, 0, count) : array;
  run({operation, abi::Argsort{axis, descending}, {&lines}, {&order}});
  return order;
}

}  // namespace

NDArray sort(const NDArray& array, int axis, SortOptions options) {
  return sorted_along("sort", array, resolve_axis("sort", axis, array.rank()), options.descending);
}

NDArray argsort(const NDArray& array, int axis, SortOptions options) {
  axis = resolve_axis("argsort", axis, array.rank());
  return order_along("argsort", array, axis, array.shape()[axis], options.descending);
}

void sort_in_place(Destination array, const Axes& kept, SortOptions options) {
  require_writable("sort_in_place", array);
  const AxisSet axes("sort_in_place", kept, array->rank());
  if (array->size() == 0) return;
  const NDArray tensors = with_axes_last(*array, axes);
  const NDArray rows = tensors.reshape({-1, slice_length(array->shape(), axes)});
  copy_into(sorted_along("sort_in_place", rows, 1, options.descending).reshape(tensors.shape()),
            tensors);
}

TopK top_k(const NDArray& array, Index k, int axis, TopKOptions options) {
  const int along = resolve_axis("top_k", axis, array.rank());
  if (k < 0 || k > array.shape()[along]) {
    fail<ValueError>("top_k", "k is ", k, " for axis ", axis, " of shape ", array.shape(),
                     "; it must be from 0 to ", array.shape()[along]);
  }
  const NDArray order = order_along("top_k", array, along, k, options.largest);
  return {take_along_axis(array, order, along), order};
}

}  // namespace ndx
