// The processors that this process may use, and what the host's OpenMP, if it has one, says.
#pragma once

#include <sched.h>

namespace ndx {

/// Those of the process's first thread, since a caller may be pinned to one of them.
cpu_set_t allowed_processors();

/// Whether this thread is a member of one of the host's OpenMP teams.
bool is_in_openmp_team();

}  // namespace ndx
