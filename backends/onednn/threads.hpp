// oneDNN's code runs on ndx's threads, and each call of it on one alone.
#pragma once

#include <algorithm>
#include <atomic>
#include <exception>

#include "fortran/deep_stack.hpp"
#include "ndx/abi/host.hpp"

// These bind to the OpenMP that oneDNN brings, and are null if it has none.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] int omp_get_max_threads();
[[gnu::weak, gnu::visibility("default")]] void omp_set_num_threads(int);
}

namespace ndx::onednn {

using abi::Int;

inline Int divide_up(Int count, Int each) { return (count + each - 1) / each; }

/// oneDNN plans for the calling thread's OpenMP team. A team would make sums depend on its size,
/// wait for members that have no core, and hang in a forked child.
class WithoutTeam {
public:
  WithoutTeam() : before_(omp_get_max_threads != nullptr ? omp_get_max_threads() : 1) {
    if (before_ != 1) omp_set_num_threads(1);
  }
  WithoutTeam(const WithoutTeam&) = delete;
  WithoutTeam& operator=(const WithoutTeam&) = delete;
  ~WithoutTeam() {
    if (before_ != 1) omp_set_num_threads(before_);
  }

private:
  int before_;
};

/// Calls `body` with each number below `count`, on ndx's threads, and rethrows an exception.
template <class Body>
void share(const abi::Host& host, Int count, const Body& body) {
  std::atomic<Int> next = 0;
  std::atomic_flag has_failed;
  std::exception_ptr failure;
  auto work = [&]() noexcept {
    try {
      fortran::on_deep_stack([&] {
        for (Int i = next++; i < count; i = next++) body(i);
      });
    } catch (...) {
      if (!has_failed.test_and_set()) failure = std::current_exception();
    }
  };
  const abi::Step step = [](void* context, Int) {
    (*static_cast<decltype(work)*>(context))();
    return true;
  };
  const Int threads = std::min(count, host.threads());
  threads > 1 ? host.share(threads, step, &work) : work();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace ndx::onednn
