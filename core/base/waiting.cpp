#include "base/waiting.hpp"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <ctime>
#include <utility>

namespace ndx {
namespace {

using namespace std::chrono_literals;

Clock::duration time_on_core() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

void bide(Clock::duration waited) {
  if (waited > 50us) sched_yield();
#if defined(__x86_64__)
  __builtin_ia32_pause();
#endif
}

CoreWatch::Switches CoreWatch::count_switches() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return {usage.ru_nivcsw, usage.ru_nvcsw};
}

void CoreWatch::restart() {
  switches_ = count_switches();
  since_ = Clock::now();
  worked_ = time_on_core();
}

Clock::duration CoreWatch::judge(Clock::time_point now) {
  const Clock::duration passed = now - std::exchange(since_, now);
  const Clock::duration before = std::exchange(worked_, time_on_core());
  const Clock::duration lost = passed - (worked_ - before);
  // Waiting for a disk or a lock, or being stopped, loses time too, but not to another thread.
  const Switches earlier = std::exchange(switches_, count_switches());
  if (lost < 500us || 4 * lost < passed || switches_.forced == earlier.forced ||
      switches_.voluntary != earlier.voluntary) {
    undisturbed_ += passed;
    if (undisturbed_ > 20ms) strikes_ = 0;
    return {};
  }
  // A single loss is forgiven. Beside a busy process, the losses come to a sixteenth of the time.
  undisturbed_ = {};
  strikes_ = std::min(strikes_ + 1, 5);
  return std::min<Clock::duration>(lost * ((1 << (strikes_ - 1)) - 1), 200ms);
}

}  // namespace ndx
