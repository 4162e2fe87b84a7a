#include "base/threads.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

namespace ndx {
namespace {

/// The least work that repays waking a thread; docs/performance.md gives the measurement.
constexpr Index cost_per_thread = Index{128} << 10;

std::atomic<int> chosen_limit{0};

}  // namespace

int thread_limit() {
  const int chosen = chosen_limit.load(std::memory_order_relaxed);
  if (chosen > 0) return chosen;
  static const int openmp_default = omp_get_max_threads();
  return openmp_default;
}

void set_thread_limit(int count) { chosen_limit.store(count, std::memory_order_relaxed); }

int threads_for(Index cost) {
  if (cost < 2 * cost_per_thread || omp_in_parallel() != 0) return 1;
  return static_cast<int>(std::min<Index>(cost / cost_per_thread, thread_limit()));
}

void prepare_for_fork() {
  // A child inherits the pool's bookkeeping but not its threads, and would wait for them for ever.
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
}

void parallel_for(Index count, int threads, FunctionRef<void(Index, Index)> body) {
  if (count <= 0) return;
  if (threads <= 1 || count == 1) return body(0, count);
  prepare_for_fork();

  std::mutex failure_mutex;
  std::exception_ptr failure;
  Index failed_at = count;
#pragma omp parallel num_threads(threads)
  {
    const Index team = omp_get_num_threads();
    const Index member = omp_get_thread_num();
    const Index begin = count / team * member + std::min(member, count % team);
    const Index end = begin + count / team + (member < count % team ? 1 : 0);
    try {
      if (begin < end) body(begin, end);
    } catch (...) {
      const std::scoped_lock lock(failure_mutex);
      if (begin < failed_at) {
        failure = std::current_exception();
        failed_at = begin;
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace ndx
