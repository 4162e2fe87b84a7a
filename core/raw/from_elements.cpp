// The elements that array() is given, which are the caller's own memory.
#include <cstring>

#include "array/access.hpp"
#include "dispatch/touch.hpp"
#include "ndx/creation.hpp"
#include "ops/devices.hpp"

namespace ndx {

NDArray detail::from_elements(const void* elements, Index count, DType dtype, const Shape& shape,
                              Order order) {
  NDArray result = allocate("array", resolve_shape("array", {count}, shape, dtype), dtype, order);
  std::byte* first = host_bytes("array", result);
  if (count > 0) std::memcpy(first, elements, count * itemsize(dtype));
  return sent_home(std::move(result));
}

}  // namespace ndx
