#include <cstring>

#include "array/access.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "kernels/kinds.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/indexing.hpp"
#include "ndx/logic.hpp"
#include "ndx/reductions.hpp"

namespace ndx {
namespace {

/// The indices as a contiguous int64 vector, all in range and counted from the front.
NDArray checked_indices(const NDArray& indices, int axis, Index size) {
  if (!is_integer(indices.dtype())) {
    fail<DTypeError>("take", "the indices are ", indices.dtype(), "; give integers");
  }
  const NDArray flat = indices.ravel().astype(DType::int64);
  if (flat.size() == 0) return flat;
  resolve_index("take", min(flat).item<Index>(), axis, size);
  resolve_index("take", max(indices).astype(DType::float64).item<Index>(), axis, size);
  return where(flat < 0, flat + size, flat);
}

}  // namespace

const NDArray take(const NDArray& array, const NDArray& indices, int axis) {
  axis = resolve_axis("take", axis, array.rank());
  const Index length = array.shape()[axis];
  const NDArray picks = checked_indices(indices, axis, length);
  const Shape inner = sub_shape(array.shape(), axis + 1, array.rank());
  NDArray result =
      allocate("take", joined(joined(sub_shape(array.shape(), 0, axis), indices.shape()), inner),
               array.dtype());
  if (result.size() == 0) return result;
  const NDArray source = array.ravel();
  const Index bytes = element_count(inner) * itemsize(array.dtype());
  const Index* pick = picks.data<Index>();
  parallel_for(result.size() / element_count(inner),
               threads_for(result.size() * itemsize(array.dtype())), [&](Index first, Index end) {
                 for (Index i = first; i < end; ++i) {
                   std::memcpy(bytes_of(result) + i * bytes,
                               bytes_of(source) +
                                   (i / picks.size() * length + pick[i % picks.size()]) * bytes,
                               bytes);
                 }
               });
  return result;
}

const NDArray take(const NDArray& array, const NDArray& indices) {
  return take(array.ravel(), indices, 0);
}

}  // namespace ndx
