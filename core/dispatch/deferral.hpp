// Inside fuse, a thread puts off its copies, maps and reductions, and runs them together once
// anything needs their effect, from whichever thread. detail::Deferral in ndx/fuse.hpp opens that.
#pragma once

#include "primitives/task.hpp"

namespace ndx {

/// Puts the task off and returns true, or else runs all that must come before it.
bool defer(const Task&);

/// Runs the deferred work that writes the array's buffer, and `also_reads` that which reads it.
void settle(std::string_view cause, const NDArray&, bool also_reads);

/// Runs all that this thread has deferred.
void settle_all(std::string_view cause);

}  // namespace ndx
