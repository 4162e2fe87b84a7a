#include "cpu/kernels/sequences.hpp"

#include "cpu/kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/sequences.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

template <class T>
void count_in(std::uint64_t first, std::uint64_t step, void* to, Index count) {
  auto value = static_cast<T>(first);
  for (Index i = 0; i < count; ++i) {
    static_cast<T*>(to)[i] = value;
    value = static_cast<T>(value + static_cast<T>(step));
  }
}

void whole_steps(std::uint64_t first, std::uint64_t step, Index bytes, void* to, Index count) {
  switch (bytes) {
    case 1: return count_in<std::uint8_t>(first, step, to, count);
    case 2: return count_in<std::uint16_t>(first, step, to, count);
    case 4: return count_in<std::uint32_t>(first, step, to, count);
    default: return count_in<std::uint64_t>(first, step, to, count);
  }
}

void real_steps(abi::RealSequence real, Index begin, double* to, int count) {
  const auto offset = static_cast<double>(begin);
  for (int i = 0; i < count; ++i) to[i] = (real.origin + (offset + i) * real.step) * real.scale;
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

void count_wholes(std::uint64_t first, std::uint64_t step, Index bytes, void* to, Index count) {
  static const auto best = NDX_BEST_COPY(whole_steps);
  best(first, step, bytes, to, count);
}

void count_reals(const abi::RealSequence& real, Index begin, double* to, int count) {
  static const auto best = NDX_BEST_COPY(real_steps);
  best(real, begin, to, count);
}

}  // namespace ndx::kernels
#endif
