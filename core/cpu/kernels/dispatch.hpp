// Picks, at run time, one of the copies of a kernel that Highway compiles for each instruction set.
// Include this before any Highway header.
#pragma once

// Each further target would add a third to the kernels' build time and size.
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))

#include <initializer_list>

namespace ndx::kernels {

/// Best first.
enum class InstructionSet { avx512, avx2, neon, baseline };

/// The best set that the CPU has and NDX_SIMD allows; a BackendError if NDX_SIMD names none.
InstructionSet instruction_set();

/// `copies` is in the order of InstructionSet, with null for those that were not compiled.
template <class Function>
Function* best_copy(std::initializer_list<Function*> copies) {
  auto copy = copies.begin() + static_cast<int>(instruction_set());
  while (*copy == nullptr) ++copy;
  return *copy;
}

}  // namespace ndx::kernels

#define NDX_BEST_COPY(name)                                                 \
  ::ndx::kernels::best_copy<decltype(HWY_STATIC_DISPATCH(name))>(           \
      {HWY_CHOOSE_AVX3(name), HWY_CHOOSE_AVX2(name), HWY_CHOOSE_NEON(name), \
       &HWY_STATIC_DISPATCH(name)})

/// Whether the target being compiled has real vectors. The baseline runs plain loops.
#define NDX_HAS_VECTORS (HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128)

/// Precedes a loop whose output is either apart from each input or the very same elements.
#ifdef __clang__
#define NDX_INDEPENDENT_ITERATIONS \
  _Pragma("clang loop vectorize(assume_safety) interleave_count(1) unroll(disable)")
#else
#define NDX_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

/// Precedes a short loop over lanes, which must reach the vectoriser before it is unrolled away.
#define NDX_KEEP_AS_LOOP _Pragma("omp simd")
