// When a new shape can be had without a copy.
#include <algorithm>

#include "array/access.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"

namespace ndx {

Shape resolve_shape(std::string_view operation, const Shape& from, const Shape& wanted,
                    DType dtype) {
  const Index count = element_count(from);
  Shape resolved = wanted;
  Index* unknown = std::find(resolved.begin(), resolved.end(), -1);
  const bool has_unknown = unknown != resolved.end();
  if (has_unknown) *unknown = 1;
  if (std::any_of(resolved.begin(), resolved.end(), [](Index size) { return size < 0; })) {
    fail<ShapeError>(operation, "shape ", wanted, " is negative; only one size may be, as -1");
  }
  const Index known = checked_count(operation, resolved, dtype);
  if (has_unknown ? known == 0 || count % known != 0 : known != count) {
    fail<ShapeError>(operation, "the ", count, " elements of shape ", from, " do not fill shape ",
                     wanted, "; the sizes must multiply to ", count);
  }
  if (has_unknown) *unknown = count / known;
  return resolved;
}

std::optional<Shape> reshaped_strides(const NDArray& array, const Shape& shape, Order order) {
  if (array.is_contiguous(order)) return dense_strides(shape, order);

  // Both shapes are walked from the fastest axis. Each new axis is cut from a run of old ones that
  // step evenly through memory; `left` is what remains of that run.
  const auto nth_fastest = [order](int step, int rank) {
    return order == Order::c ? rank - 1 - step : step;
  };
  Shape strides = shape;
  Index left = 1;
  Index stride = 1;
  int old_step = 0;
  for (int step = 0; step < rank_of(shape); ++step) {
    const int axis = nth_fastest(step, rank_of(shape));
    while (left % shape[axis] != 0) {
      const int old_axis = nth_fastest(old_step++, array.rank());
      if (array.shape()[old_axis] == 1) continue;
      if (left == 1) stride = array.strides()[old_axis];
      if (array.strides()[old_axis] != stride * left) return std::nullopt;
      left *= array.shape()[old_axis];
    }
    strides[axis] = stride;
    stride *= shape[axis];
    left /= shape[axis];
  }
  return strides;
}

NDArray NDArray::reshape_view(const Shape& wanted, Order order) const& {
  Shape shape = resolve_shape("reshape_view", shape_, wanted, dtype_);
  std::optional<Shape> strides = reshaped_strides(*this, shape, order);
  if (!strides) {
    fail<ShapeError>("reshape_view", "shape ", shape_, " with strides ", strides_,
                     " cannot be viewed as ", shape, "; use reshape, which copies");
  }
  return make_view(*this, std::move(shape), std::move(*strides));
}

}  // namespace ndx
