// ndx's threads, which its own loops and the stock backends share.
//
// Work is cut into parts before anyone is asked to help, so results never depend on who does. The
// caller offers the parts, and takes every one that no helper has. So it never waits for a helper
// that is asleep, has no core, or could not be started.
#pragma once

#include "base/function_ref.hpp"

namespace ndx {

/// The most parts of one job.
inline constexpr int most_parts = 1024;

/// Calls `step(part)` for each part until it returns true, as abi::Host::share does, in the
/// caller's floating-point mode. A step must not throw.
void share(int parts, FunctionRef<bool(int)> step);

/// Whether this thread is inside a step.
bool is_in_crew();

}  // namespace ndx
