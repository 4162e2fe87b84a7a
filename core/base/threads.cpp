#include "base/threads.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <mutex>

#include "base/crew.hpp"
#include "base/processors.hpp"

namespace ndx {
namespace {

constinit std::atomic<int> chosen_limit{0};
constinit std::atomic<int> processor_cap{most_parts};

/// The number with which the variable starts, or 0.
int count_in(const char* variable) {
  const char* value = std::getenv(variable);
  const long count = value != nullptr ? std::strtol(value, nullptr, 10) : 0;
  return static_cast<int>(std::clamp<long>(count, 0, most_parts));
}

struct Surroundings {
  Surroundings() {
    const cpu_set_t allowed = allowed_processors();
    processors = CPU_COUNT(&allowed);
  }
  int asked = count_in("OMP_NUM_THREADS");
  int most = count_in("OMP_THREAD_LIMIT");
  int processors;
};

const Surroundings& surroundings() {
  static const Surroundings once;
  return once;
}

/// By the first call, the host may have pinned its thread for a moment.
[[gnu::constructor]] void look_around_early() { surroundings(); }

/// A thread's stack and malloc's arena take 72 MiB of address space, and never give it back.
int affordable_threads() {
  static const int once = [] {
    rlimit cap{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &cap);
    return static_cast<int>(std::min<rlim_t>(1 + cap.rlim_cur / (320 << 20), most_parts));
  }();
  return once;
}

}  // namespace

int default_threads() {
  const Surroundings& around = surroundings();
  const int cap = processor_cap.load(std::memory_order_relaxed);
  const int count = around.asked > 0 ? around.asked : std::min(around.processors, cap);
  return around.most > 0 ? std::min(count, around.most) : count;
}

void cap_default_threads(int count) { processor_cap.store(count, std::memory_order_relaxed); }

int thread_limit() {
  const int chosen = chosen_limit.load(std::memory_order_relaxed);
  return chosen > 0 ? chosen : default_threads();
}

void set_thread_limit(int count) { chosen_limit.store(count, std::memory_order_relaxed); }

bool is_thread_limit_chosen() {
  return chosen_limit.load(std::memory_order_relaxed) > 0 || surroundings().asked > 0;
}

int available_threads() {
  if (is_in_crew() || is_in_openmp_team()) return 1;
  return std::min(thread_limit(), affordable_threads());
}

int threads_for(Index cost) {
  if (cost < least_shared_cost) return 1;
  return static_cast<int>(std::min<Index>(cost / cost_per_thread, available_threads()));
}

void parallel_for(Index count, int threads, FunctionRef<void(Index, Index)> body) {
  if (count <= 0) return;
  if (threads <= 1 || count == 1) return body(0, count);

  const Index parts = std::min<Index>({threads, count, most_parts});
  std::mutex failure_mutex;
  std::exception_ptr failure;
  Index failed_at = count;
  share(static_cast<int>(parts), [&](int part) {
    const Index begin = count / parts * part + std::min<Index>(part, count % parts);
    try {
      body(begin, begin + count / parts + (part < count % parts ? 1 : 0));
    } catch (...) {
      const std::scoped_lock lock(failure_mutex);
      if (begin < failed_at) {
        failure = std::current_exception();
        failed_at = begin;
      }
    }
    return true;
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace ndx
