// The members of NDArray that give addresses.
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "dispatch/touch.hpp"

namespace ndx {
namespace {

[[gnu::always_inline]] inline std::byte* checked_bytes(const char* operation, const NDArray& array,
                                                       DType dtype, Exposure exposure) {
  if (dtype != array.dtype()) {
    fail<DTypeError>(operation, "asked for ", dtype, " but the array holds ", array.dtype(),
                     "; name the matching C++ type, or convert with astype or item");
  }
  if (exposure != to_reads && !array.is_writable()) {
    fail<ValueError>(operation, "the array of shape ", array.shape(),
                     " is read-only; read it with ", operation, "<const T>, or write to a copy()");
  }
  return exposed_bytes(operation, array, exposure);
}

}  // namespace

void* NDArray::typed_data(const char* operation, DType dtype, bool writing) const {
  return checked_bytes(operation, *this, dtype, writing ? to_writes : to_reads);
}

void* NDArray::element(DType dtype, bool writing, std::span<const Index> indices) const {
  std::byte* first = checked_bytes("at", *this, dtype, writing ? to_writes : to_reads);
  if (indices.size() != shape_.size()) {
    fail<IndexError>("at", indices.size(), " indices for shape ", shape_,
                     "; give one for each axis");
  }
  Index offset = 0;
  int axis = 0;
  for (const Index index : indices) {
    offset += resolve_index("at", index, axis, shape_[axis]) * strides_[axis];
    ++axis;
  }
  return first + offset * itemsize(dtype_);
}

}  // namespace ndx
