#include "ops/own_gradient.hpp"

#include "base/message.hpp"
#include "dispatch/run.hpp"
#include "ndx/abi/primitives/elements.hpp"

namespace ndx {

NDArray unfollowed_copy(const NDArray& array) {
  NDArray copy = allocate_like("stop_gradient", array.shape(), array.dtype(), array.strides());
  run_unrecorded({"stop_gradient", abi::CopyElements{}, {&array}, {&copy}});
  return copy;
}

void refuse_gradient(std::string_view operation, std::string_view name, const NDArray& array) {
  if (!is_followed(operation, array)) return;
  fail<ValueError>(operation, "it has no gradient by ", name, ", of shape ", array.shape(),
                   "; pass its stop_gradient()");
}

}  // namespace ndx
