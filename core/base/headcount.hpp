// Counts the threads that are inside something which a fork must not cut in two.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace ndx {

/// Whoever forks first makes `is_closed` true for the others, and then drains. It uses no lock and
/// no static variable with a guard.
class Headcount {
public:
  /// Waits, uncounted, for as long as `is_closed()`.
  template <class IsClosed>
  void enter(IsClosed is_closed) {
    for (++inside_; is_closed(); ++inside_) {
      --inside_;
      while (is_closed()) nap();
    }
  }
  void leave() { inside_.fetch_sub(1, std::memory_order_release); }

  /// Waits until no other thread is inside.
  void drain(bool is_caller_inside) const {
    while (inside_ > (is_caller_inside ? 1 : 0)) nap();
  }
  /// For a child, in which another thread may have been counted just as it turned back.
  void forget_others(bool is_caller_inside) { inside_ = is_caller_inside ? 1 : 0; }

private:
  static void nap() { std::this_thread::sleep_for(std::chrono::microseconds(50)); }

  std::atomic<int> inside_ = 0;
};

}  // namespace ndx
