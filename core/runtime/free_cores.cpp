#include "runtime/free_cores.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <utility>

#include "base/processors.hpp"
#include "base/waiting.hpp"

namespace ndx::runtime {
namespace {

using namespace std::chrono_literals;

/// From "0.20 0.18 0.12 1/80 11206"; 1 if the system does not say.
int running_threads() {
  std::string average;
  int running = 1;
  std::ifstream("/proc/loadavg") >> average >> average >> average >> running;
  return running;
}

/// From each thread's "11206 (name) R ...".
int own_running_threads() {
  int running = 0;
  std::error_code error;
  for (std::filesystem::directory_iterator task("/proc/self/task", error), end;
       !error && task != end; task.increment(error)) {
    std::string line;
    std::getline(std::ifstream(task->path() / "stat"), line);
    const std::size_t name_end = line.rfind(')');
    running += name_end != std::string::npos && line.compare(name_end, 3, ") R") == 0 ? 1 : 0;
  }
  return std::max(running, 1);
}

/// How long this thread has waited for a core since it began.
Clock::duration time_in_queue() {
  long long on_core = 0, in_queue = 0;
  std::ifstream("/proc/thread-self/schedstat") >> on_core >> in_queue;
  return std::chrono::nanoseconds(in_queue);
}

/// One calling thread's view.
class Lookout {
public:
  int free_cores(int wanted) {
    const Clock::time_point start = Clock::now();
    if (start < next_look_) return std::min(answer_, wanted);
    // Someone who runs for a moment must not cost a long call its threads, so it takes two looks.
    int earlier = seen_;
    const bool is_stale = start - looked_at_ > 50ms;
    seen_ = look(wanted);
    const Clock::duration cost = Clock::now() - start;
    if (is_stale && (earlier = seen_) < wanted) {
      std::this_thread::sleep_for(1ms);
      seen_ = look(wanted);
    }
    next_look_ = Clock::now() + std::clamp<Clock::duration>(100 * cost, 2ms, 40ms);
    answer_ = std::max(earlier, seen_);
    return std::min(answer_, wanted);
  }

private:
  int look(int wanted) {
    static const int processors = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
    const Clock::time_point now = Clock::now();
    const Clock::duration passed = now - std::exchange(looked_at_, now);
    const cpu_set_t allowed = allowed_processors();
    Load load{processors, CPU_COUNT(&allowed), running_threads(), 1, true};
    if (runtime::free_cores(load, wanted) == wanted) return wanted;

    load.own_running = own_running_threads();
    // Fewer threads end the waiting, so its lesson is kept for thirty times as long as it took.
    const Clock::duration before = std::exchange(in_queue_, time_in_queue());
    const Clock::duration waited = in_queue_ - before;
    if (waited > 500us && 5 * waited > std::min<Clock::duration>(passed, 100ms)) {
      wary_until_ = now + std::min<Clock::duration>(30 * waited, 5s);
    }
    load.caller_waited = now < wary_until_;
    return runtime::free_cores(load, wanted);
  }

  Clock::time_point looked_at_{}, next_look_{}, wary_until_{};
  Clock::duration in_queue_{};
  int seen_ = 1;
  int answer_ = 1;
};

}  // namespace

int free_cores(const Load& load, int wanted) {
  // Up to `wanted` of the process's own are taken for the library's team, spinning between calls.
  const int others = load.running - std::min(load.own_running, wanted);
  const int elsewhere = load.caller_waited ? 0 : load.processors - load.allowed;
  return std::clamp(load.allowed - std::max(others - elsewhere, 0), 1, wanted);
}

int free_cores(int wanted) {
  constinit thread_local Lookout lookout;
  try {
    return lookout.free_cores(wanted);
  } catch (const std::bad_alloc&) {
    return 1;
  }
}

}  // namespace ndx::runtime
