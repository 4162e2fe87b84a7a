// What every function of the simulated libraries does around its work.
#pragma once

#include <functional>

namespace ndx::simulator {

/// Does the work under the simulator's lock, and returns a CUresult. It refuses if no context is
/// current. An exception is printed, and fails this and every later call, as a fault on a GPU does.
int in_context(const std::function<void()>& work);

}  // namespace ndx::simulator
