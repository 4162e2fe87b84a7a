// How many cores other processes leave free, for libraries whose threads each need one.
#pragma once

#include "ndx/export.hpp"

namespace ndx::runtime {

/// What the system says at one moment.
struct Load {
  int processors;      ///< of the machine
  int allowed;         ///< those of them that this process may use
  int running;         ///< threads of all processes that are on a core or waiting for one
  int own_running;     ///< those of them that are this process's
  bool caller_waited;  ///< for a core, lately
};

/// From 1 to `wanted`. The system does not say where others run, so they count as on the
/// processors that are not allowed, as far as they fit there, unless the caller has had to wait.
NDX_API int free_cores(const Load&, int wanted);

/// The same for this moment, or for one at most a few milliseconds ago.
int free_cores(int wanted);

}  // namespace ndx::runtime
