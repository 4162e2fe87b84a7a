// Who runs a task, once a backend that offers primitives or a device is loaded, or the task may
// have a specialist.
#pragma once

#include <vector>

#include "primitives/task.hpp"
#include "runtime/driver.hpp"

namespace ndx::device {

/// Runs the task on the device that its operands are on, or else on the one that its new outputs
/// were meant for, or else on the host. Operands on two devices are a ValueError.
void serve(const Task&);

/// Where the task is to run, or null for the host. A ValueError if its arrays are on two devices.
const runtime::Driver* device_for(const Task&);

/// Whether no backend would be asked for the task on the host.
bool is_left_to_core(const Task&);

/// Who is asked, in order and before the core, for a task on the host while this backend is
/// current: itself and the configured fallbacks, but no device. A specialist comes after these.
NDX_API std::vector<const runtime::Driver*> host_servers(const runtime::Driver& current);

}  // namespace ndx::device
