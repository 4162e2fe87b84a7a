// Compiled once with -mavx2 and once with -mavx512f. It must use no inline function that other
// files use, or the linker might give them this file's copy.
#include "call.hpp"

#include <immintrin.h>

namespace ndx::kernels {

template <class Raw, class... Rest>
void call_with_registers(Raw (*function)(Raw, Rest...), Raw& first, const Rest&... rest) {
  first = function(first, rest...);
}

#define NDX_INSTANTIATE(Raw)                             \
  template void call_with_registers(Raw (*)(Raw), Raw&); \
  template void call_with_registers(Raw (*)(Raw, Raw), Raw&, const Raw&);

#ifdef __AVX512F__
NDX_INSTANTIATE(__m512)
NDX_INSTANTIATE(__m512d)
#else
NDX_INSTANTIATE(__m256)
NDX_INSTANTIATE(__m256d)
#endif

}  // namespace ndx::kernels
