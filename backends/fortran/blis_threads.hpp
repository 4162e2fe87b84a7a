// Sets the threads of BLIS, whose setting is the process's in 0.9 but each thread's own in 2.0.
#pragma once

#include <atomic>
#include <cstdint>

namespace ndx::fortran {

class BlisThreads {
public:
  explicit BlisThreads(void (*set_num_threads)(std::int64_t)) : set_(set_num_threads) {}

  void set(std::int64_t count) {
    wanted_ = count;
    ++changes_;
  }

  /// Gives the calling thread the count, unless it has it already.
  void apply() const {
    thread_local const BlisThreads* last = nullptr;
    thread_local std::uint64_t seen = 0;
    // The loop catches a set() that came between the reading and the setting.
    while (last != this || seen != changes_) {
      last = this;
      seen = changes_;
      set_(wanted_);
    }
  }

private:
  void (*set_)(std::int64_t);
  std::atomic<std::int64_t> wanted_ = 1;
  std::atomic<std::uint64_t> changes_ = 0;
};

}  // namespace ndx::fortran
