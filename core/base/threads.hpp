// The one way in which ndx's own loops use threads.
#pragma once

#include "base/function_ref.hpp"
#include "ndx/shape.hpp"

namespace ndx {

/// The threads that ndx may use. Until runtime/ sets it, this is OpenMP's default.
int thread_limit();
void set_thread_limit(int count);

/// The threads worth starting for a loop that takes as long as moving `cost` bytes through the
/// cache: 1 for small work, and inside a parallel region.
int threads_for(Index cost);

/// Splits [0, count) into one range for each of `threads` threads and calls `body(begin, end)` on
/// each. If bodies throw, the exception of the earliest range is rethrown once all have ended.
void parallel_for(Index count, int threads, FunctionRef<void(Index, Index)> body);

/// Makes fork() safe after OpenMP has run. Call it before code that may start OpenMP threads by
/// itself, such as a backend's; parallel_for does so already.
void prepare_for_fork();

}  // namespace ndx
