#include "mpi/exchange/cores.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/registry.hpp"

namespace ndx::mpi {
namespace {

/// On this machine, as mpirun or Slurm says; 0 without a launcher.
int local_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_SIZE", "SLURM_STEP_TASKS_PER_NODE"}) {
    if (const char* value = std::getenv(name))
      return static_cast<int>(std::clamp(std::atol(value), 1L, 1L << 20));
  }
  return 0;
}

/// Unasked, mpirun binds each rank of a job of one or two to a single core, which leaves the rest
/// idle.
bool is_bound_by_default() {
  for (const char* asked : {"OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_cpu_list",
                            "OMPI_MCA_hwloc_base_cpu_set", "OMPI_MCA_rmaps_base_mapping_policy",
                            "OMPI_MCA_orte_rankfile"}) {
    if (std::getenv(asked) != nullptr) return false;
  }
  const char* ranks = std::getenv("OMPI_COMM_WORLD_SIZE");
  return std::getenv("OMPI_MCA_orte_bound_at_launch") != nullptr && ranks != nullptr &&
         std::atol(ranks) <= 2;
}

}  // namespace

void share_cores() {
  const int ranks = local_ranks();
  cpu_set_t own, launchers;
  if (ranks == 0 || sched_getaffinity(getpid(), sizeof own, &own) != 0) return;
  if (sched_getaffinity(getppid(), sizeof launchers, &launchers) != 0) launchers = own;
  const int share = std::max(CPU_COUNT(&launchers) / ranks, 1);
  if (share > CPU_COUNT(&own) && is_bound_by_default() &&
      sched_setaffinity(getpid(), sizeof launchers, &launchers) == 0)
    own = launchers;
  runtime::share_threads(std::min(share, CPU_COUNT(&own)), ranks);
}

}  // namespace ndx::mpi
