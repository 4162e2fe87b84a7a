// A task on its way through the ABI. Plugins are told of each.
#pragma once

#include "primitives/task.hpp"
#include "runtime/driver.hpp"

namespace ndx::device {

/// Returns whether the backend ran the task; if not, it lacks the primitive or declined. The arrays
/// must be where it works, and held if that is a device. Throws std::bad_alloc or BackendError.
NDX_API bool offer(const runtime::Driver&, const Task&);

/// What abi::Task::run_on_host points to.
NDX_API abi::Status run_on_host(const abi::Task*, abi::Outcome*) noexcept;

/// cpu::run.
void run_on_core(const Task&);

}  // namespace ndx::device
