#include "ops/signal/primitives.hpp"

#include <algorithm>

#include "array/residence.hpp"
#include "base/shapes.hpp"
#include "ops/copying.hpp"

namespace ndx {

NDArray extended(std::string_view operation, const NDArray& x, const Shape& before,
                 const Shape& after, const Scalar& value) {
  NDArray kept = x;
  Shape shape = x.shape();
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Index first = std::min(-std::min<Index>(before[axis], 0), shape[axis]);
    const Index count = std::max<Index>(shape[axis] + std::min<Index>(after[axis], 0) - first, 0);
    if (count != shape[axis]) kept = narrow(kept, axis, first, count);
    shape[axis] =
        checked_add(operation, shape[axis], checked_add(operation, before[axis], after[axis]));
  }
  if (shape == kept.shape()) return kept;
  const Beside beside(x);
  NDArray result = allocate(operation, shape, x.dtype()), inner = result;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Index first = std::clamp<Index>(before[axis], 0, shape[axis]),
                end = first + kept.shape()[axis];
    if (first > 0) fill_with(value, narrow(inner, axis, 0, first));
    if (end < shape[axis]) fill_with(value, narrow(inner, axis, end, shape[axis] - end));
    inner = narrow(inner, axis, first, end - first);
  }
  copy_into(kept, inner);
  return result;
}

}  // namespace ndx
