#include "ops/devices.hpp"

#include "array/residence.hpp"
#include "ndx/backend.hpp"
#include "ops/copying.hpp"
#include "runtime/registry.hpp"
#include "runtime/roles.hpp"

namespace ndx {
namespace {

NDArray copied_to(const NDArray& array, const runtime::Driver* device) {
  NDArray copy = allocate_like("to", array.shape(), array.dtype(), array.strides());
  place(copy, device);
  copy_into(array, copy);
  return copy;
}

/// Where the array is, or from now on will be.
const runtime::Driver* home_of(const NDArray& array) {
  bind(array, residence_of(array).device);
  return residence_of(array).device;
}

NDArray taken_to(const NDArray& array, const runtime::Driver* device) {
  if (device == nullptr && is_on_host(array)) return array;
  const runtime::Driver* from = home_of(array);
  if (from == device) return array;
  return stand_in(copied_to(device != nullptr ? array.to_host() : array, device));
}

}  // namespace

NDArray zeros_on_host(std::string_view operation, const Shape& shape, DType dtype) {
  NDArray zeros = allocate(operation, shape, dtype);
  place(zeros, nullptr);
  fill_with(0, zeros);
  return zeros;
}

NDArray sent_home(NDArray result) {
  if (!runtime::is_any_loaded(runtime::Role::device)) return result;
  const runtime::Driver* home = residence_of(allocate("to", {0}, result.dtype())).device;
  return home != nullptr && is_on_host(result) ? copied_to(result, home) : result;
}

std::string NDArray::device() const {
  const runtime::Driver* device = home_of(*this);
  return device != nullptr ? device->name() : "cpu";
}

NDArray NDArray::to(const Backend& backend) const {
  const runtime::Driver& driver = backend.router().driver;
  return taken_to(*this, driver.device() != nullptr ? &driver : nullptr);
}

NDArray NDArray::to_host() const { return taken_to(*this, nullptr); }

}  // namespace ndx
