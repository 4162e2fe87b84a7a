#include "ops/repeats.hpp"

#include <numeric>

#include "array/access.hpp"
#include "base/shapes.hpp"
#include "ndx/views.hpp"
#include "ops/copying.hpp"

namespace ndx {
namespace {

/// Two sets that hold all the elements of an array that is not empty.
struct Cover {
  explicit Cover(const NDArray& a) : unbroadcast(a.shape()) {
    for (int axis = 0; axis < a.rank(); ++axis) {
      if (a.strides()[axis] == 0) unbroadcast[axis] = 1;
      if (unbroadcast[axis] > 1) step = std::gcd(step, a.strides()[axis]);
    }
    const Extent extent(a);
    first = extent.first / itemsize(a.dtype());
    if (step != 0) length = (extent.bytes() / itemsize(a.dtype()) - 1) / step + 1;
  }

  /// The shape without the axes that are broadcast.
  Shape unbroadcast;
  /// An evenly spaced line.
  Index first = 0, step = 0, length = 1;
};

}  // namespace

bool would_expand(const NDArray& a) {
  if (a.size() <= harmless_copy) return false;
  const Cover cover(a);
  return std::min(element_count(cover.unbroadcast), cover.length) <= a.size() / 2;
}

NDArray map_distinct(const NDArray& a, FunctionRef<NDArray(const NDArray&)> function) {
  if (!would_expand(a)) return function(a);
  const Cover cover(a);
  if (element_count(cover.unbroadcast) <= cover.length)
    return broadcast_to(function(make_view(a, cover.unbroadcast, a.strides())), a.shape());
  Shape strides = a.strides();
  for (Index& stride : strides) stride /= cover.step;
  const NDArray line = function(make_view(a, {cover.length}, {cover.step}, cover.first));
  return make_view(line, a.shape(), strides, -cover.first / cover.step);
}

NDArray distinct_as(const NDArray& a, DType dtype) {
  if (a.dtype() == dtype) return a;
  return map_distinct(a, [&](const NDArray& part) { return copy_as(part, dtype); });
}

}  // namespace ndx
