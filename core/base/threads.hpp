// The one way in which ndx's own loops use threads.
#pragma once

#include "base/function_ref.hpp"
#include "ndx/shape.hpp"

namespace ndx {

/// OMP_NUM_THREADS, or else the processors that the process may use.
int default_threads();
/// Lowers that number of processors, as a container's quota does.
void cap_default_threads(int count);

/// The threads that ndx may use: the default, until runtime/ sets the user's choice.
int thread_limit();
void set_thread_limit(int count);
/// Whether the limit is the user's own number.
bool is_thread_limit_chosen();

/// The limit, as far as a cap on address space allows. It is 1 for a thread that is one of a team
/// already: ndx's own, or the host's OpenMP.
int available_threads();

/// The least work that repays waking a thread; docs/benchmarks.md gives the measurement.
inline constexpr Index cost_per_thread = Index{128} << 10;
inline constexpr Index least_shared_cost = 2 * cost_per_thread;

/// The threads worth starting for a loop that takes as long as moving `cost` bytes through the
/// cache: 1 for small work, and never more than are available.
int threads_for(Index cost);

/// Splits [0, count) into `threads` ranges and calls `body(begin, end)` on each. The ranges never
/// depend on who runs them, but one thread may run them all, so a body must not wait for another.
/// If bodies throw, the exception of the earliest range is rethrown once all have ended.
void parallel_for(Index count, int threads, FunctionRef<void(Index, Index)> body);

}  // namespace ndx
