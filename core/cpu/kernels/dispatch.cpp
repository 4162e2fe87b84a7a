#include "cpu/kernels/dispatch.hpp"

#include <hwy/targets.h>
#include <strings.h>

#include <cstdlib>

#include "base/message.hpp"
#include "ndx/simd.hpp"

namespace ndx {
namespace kernels {
namespace {

struct Choice {
  const char* name;
  std::int64_t target;
};

constexpr Choice choices[] = {
    {"avx512", HWY_AVX3}, {"avx2", HWY_AVX2}, {"neon", HWY_NEON}, {"baseline", ~std::int64_t{0}}};

int first_allowed() {
  const char* cap = secure_getenv("NDX_SIMD");
  if (cap == nullptr || *cap == '\0') return 0;
  for (int i = 0; i < static_cast<int>(std::size(choices)); ++i) {
    if (strcasecmp(cap, choices[i].name) == 0) return i;
  }
  fail<BackendError>("NDX_SIMD", '"', cap,
                     "\" is no instruction set of ndx's; use avx512, avx2, neon or baseline");
}

}  // namespace

InstructionSet instruction_set() {
  static const auto chosen = [] {
    int i = first_allowed();
    while ((hwy::SupportedTargets() & HWY_TARGETS & choices[i].target) == 0) ++i;
    return static_cast<InstructionSet>(i);
  }();
  return chosen;
}

}  // namespace kernels

std::string_view simd_name() {
  return kernels::choices[static_cast<int>(kernels::instruction_set())].name;
}

}  // namespace ndx
