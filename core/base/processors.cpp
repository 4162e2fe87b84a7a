#include "base/processors.hpp"

#include <unistd.h>

#include <cstdlib>

// libndx links no OpenMP. These are the host's, or null.
extern "C" {
#pragma GCC visibility push(default)
[[gnu::weak]] int omp_in_parallel() noexcept;
[[gnu::weak]] int omp_get_num_places() noexcept;
[[gnu::weak]] int omp_get_place_num_procs(int place) noexcept;
[[gnu::weak]] void omp_get_place_proc_ids(int place, int* processors) noexcept;
#pragma GCC visibility pop
}

namespace ndx {

cpu_set_t allowed_processors() {
  cpu_set_t allowed{};
  if (sched_getaffinity(getpid(), sizeof allowed, &allowed) != 0) {
    // The machine has more processors than the set holds.
    for (int processor = 0; processor < CPU_SETSIZE; ++processor) CPU_SET(processor, &allowed);
  }
  // Under OMP_PROC_BIND the first thread is pinned, and only OpenMP remembers the others.
  const bool is_bound = std::getenv("OMP_PROC_BIND") != nullptr ||
                        std::getenv("OMP_PLACES") != nullptr ||
                        std::getenv("GOMP_CPU_AFFINITY") != nullptr;
  const int places = is_bound && omp_get_num_places != nullptr ? omp_get_num_places() : 0;
  for (int place = 0; place < places; ++place) {
    int processors[CPU_SETSIZE];
    const int count = omp_get_place_num_procs(place);
    if (count > CPU_SETSIZE) continue;
    omp_get_place_proc_ids(place, processors);
    for (int k = 0; k < count; ++k) CPU_SET(processors[k], &allowed);
  }
  return allowed;
}

bool is_in_openmp_team() { return omp_in_parallel != nullptr && omp_in_parallel() != 0; }

}  // namespace ndx
