// Two of BLIS's functions that the linker replaces.
#include <atomic>
#include <string_view>

#include "fortran/kernels.hpp"
#include "sealed/team.hpp"

// It defines names such as `restrict`, so it comes last.
#include <blis.h>

extern "C" {

decltype(bli_cpuid_query_id) __real_bli_cpuid_query_id;

/// BLIS picks its kernels by the processor's model and trade name. Where that gives weaker ones
/// than its features allow, they are overruled. BLIS_ARCH_TYPE overrules both.
arch_t __wrap_bli_cpuid_query_id() {
  const arch_t found = __real_bli_cpuid_query_id();
  [[maybe_unused]] const std::string_view better =
      ndx::fortran::better_blis_kernel(bli_arch_string(found));
#if defined(BLIS_CONFIG_SKX) && defined(BLIS_CONFIG_HASWELL) && \
    defined(BLIS_CONFIG_SANDYBRIDGE) && defined(BLIS_CONFIG_PENRYN)
  for (const arch_t arch :
       {BLIS_ARCH_SKX, BLIS_ARCH_HASWELL, BLIS_ARCH_SANDYBRIDGE, BLIS_ARCH_PENRYN}) {
    if (better == bli_arch_string(arch)) return arch;
  }
#endif
  return found;
}

/// BLIS's own barrier spins without ever making way.
void __wrap_bli_thrcomm_barrier_atomic(dim_t, thrcomm_t* group) {
  if (group == nullptr || group->n_threads == 1) return;
  const std::atomic_ref round(group->barrier_sense);
  const std::atomic_ref arrivals(group->barrier_threads_arrived);
  const gint_t own_round = round;
  if (++arrivals == group->n_threads) {
    arrivals.store(0, std::memory_order_relaxed);
    round.store(own_round ^ 1, std::memory_order_release);
    return;
  }
  while (round.load(std::memory_order_acquire) == own_round) ndx::fortran::team::wait();
}
}
