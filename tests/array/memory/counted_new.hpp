// This suite replaces operator new, to count the process's allocations and to make one fail.
#pragma once

#include <cstdint>

namespace ndx::test {

/// Calls of operator new so far, on this thread. A helper's depend on when it first joins in.
std::int64_t allocations();
/// Allocations that have not been deleted.
std::int64_t live_allocations();

/// Makes allocations throw from the nth from now on, counting from 0, until stop_failing().
void fail_from(std::int64_t n);
void stop_failing();

}  // namespace ndx::test
