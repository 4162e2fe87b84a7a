// BLIS picks its kernels by the processor's model, and on a model newer than itself takes portable
// ones that are five times slower. The linker sends its question through here, to be answered by
// what the processor can do. BLIS_ARCH_TYPE still overrides the answer.
#include <blis.h>

extern "C" {

decltype(bli_cpuid_query_id) __real_bli_cpuid_query_id;

arch_t __wrap_bli_cpuid_query_id() {
  const arch_t found = __real_bli_cpuid_query_id();
  if (found != BLIS_ARCH_GENERIC) return found;
#if defined(BLIS_CONFIG_SKX) && defined(BLIS_CONFIG_HASWELL)
  if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512vl")) {
    return BLIS_ARCH_SKX;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return BLIS_ARCH_HASWELL;
#endif
  return found;
}
}
