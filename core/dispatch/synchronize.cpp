#include "dispatch/deferral.hpp"
#include "ndx/backend.hpp"
#include "runtime/device.hpp"
#include "runtime/driver.hpp"
#include "runtime/registry.hpp"

namespace ndx {

void synchronize() {
  settle_all("synchronize");
  for (const runtime::Driver* driver : runtime::loaded_devices()) {
    if (!driver->is_left_behind()) runtime::synchronize(*driver);
  }
}

}  // namespace ndx
