// Tells whether a loop left the range of its floats on the way. Its results cannot tell: a NaN or
// an infinity may as well have come from the input, and a product may return from the subnormals.
#pragma once

#include <atomic>
#include <cfenv>

#include "cpu/kernels/reducers.hpp"

namespace ndx::cpu {

class RangeWatch {
public:
  explicit RangeWatch(kernels::Hazard hazard)
      : flags_(hazard == kernels::Hazard::none       ? 0
               : hazard == kernels::Hazard::overflow ? FE_OVERFLOW
                                                     : FE_OVERFLOW | FE_UNDERFLOW) {}

  /// Runs `work`, which must store what it computes, and reads the processor's flags after it. The
  /// thread keeps the flags that it had. Several threads may call this at once.
  template <class Work>
  void run(const Work& work) {
    if (flags_ == 0) return work();
    std::fexcept_t earlier{};
    const bool were_set = std::fetestexcept(flags_) != 0;
    if (were_set) {
      std::fegetexceptflag(&earlier, flags_);
      std::feclearexcept(flags_);
    }
    work();
    if (std::fetestexcept(flags_) != 0) {
      has_left_.store(true, std::memory_order_relaxed);
      std::feclearexcept(flags_);
    }
    if (were_set) std::fesetexceptflag(&earlier, flags_);
  }

  bool has_left_range() const { return has_left_.load(std::memory_order_relaxed); }

private:
  int flags_;
  std::atomic<bool> has_left_ = false;
};

}  // namespace ndx::cpu
