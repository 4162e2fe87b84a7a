// A task that outlasts its call, on the real bytes of its arrays.
#pragma once

#include <memory>
#include <vector>

#include "memory.hpp"

namespace ndx::test_device {

struct KeptTask {
  abi::Task task;
  /// False if it may meet bad values, and so decline. Then it must not outlast the call.
  bool may_be_late;
  std::vector<std::shared_ptr<void>> parts;  // to which the task points
};

KeptTask keep_task(const abi::Task& task, Memory& memory);

}  // namespace ndx::test_device
