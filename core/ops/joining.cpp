#include "ndx/joining.hpp"

#include "array/access.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "iterate/map.hpp"

namespace ndx {

NDArray concat(const std::vector<NDArray>& arrays, int axis) {
  if (arrays.empty()) fail<ValueError>("concat", "the list is empty; give at least one array");
  const NDArray& first = arrays.front();
  axis = resolve_axis("concat", axis, first.rank());
  Shape shape = first.shape();
  shape[axis] = 0;
  DType dtype = first.dtype();
  for (const NDArray& array : arrays) {
    if (array.rank() != first.rank() ||
        without_axis(array.shape(), axis) != without_axis(shape, axis)) {
      fail<ShapeError>("concat", "shapes ", first.shape(), " and ", array.shape(),
                       " do not join along axis ", axis, "; all their other sizes must agree");
    }
    shape[axis] = checked_add("concat", shape[axis], array.shape()[axis]);
    dtype = promote_types(dtype, array.dtype());
  }
  NDArray result = allocate("concat", shape, dtype);
  Index start = 0;
  for (const NDArray& array : arrays) {
    copy_elements(array, narrow(result, axis, start, array.shape()[axis]));
    start += array.shape()[axis];
  }
  return result;
}

}  // namespace ndx
