// The members of NDArray that say where its elements are, or take them elsewhere.
#include "array/residence.hpp"
#include "ndx/backend.hpp"
#include "ops/copying.hpp"
#include "runtime/registry.hpp"

namespace ndx {
namespace {

NDArray taken_to(const NDArray& array, const runtime::Driver* device) {
  const runtime::Driver* from = residence_of(placed(array)).device;
  if (from == device) return array;
  if (from != nullptr && device != nullptr) return taken_to(array.to_host(), device);
  NDArray copy = allocate_like("to", array.shape(), array.dtype(), array.strides());
  place(copy, device);
  copy_into(array, copy);
  return stand_in(std::move(copy));
}

}  // namespace

std::string NDArray::device() const {
  const runtime::Driver* device = residence_of(placed(*this)).device;
  return device != nullptr ? device->name() : "cpu";
}

NDArray NDArray::to(const Backend& backend) const {
  const runtime::Driver& driver = backend.router().driver;
  return taken_to(*this, driver.device() != nullptr ? &driver : nullptr);
}

NDArray NDArray::to_host() const { return taken_to(*this, nullptr); }

}  // namespace ndx
