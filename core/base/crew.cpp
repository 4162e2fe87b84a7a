#include "base/crew.hpp"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <climits>
#include <csignal>
#include <cstdint>
#include <memory>
#include <new>
#include <thread>
#include <utility>

#include "base/processors.hpp"
#include "base/reclaim.hpp"
#include "base/threads.hpp"
#include "base/waiting.hpp"
#include "ndx/sdk/module.hpp"

namespace ndx {
namespace {

using namespace std::chrono_literals;

constinit thread_local bool is_stepping = false;

/// Helpers, and the one job at a time that they are offered. Part k is first of all for helper k,
/// so that data stays in one core's cache from job to job; part 0 is the caller's. A crew is
/// never destroyed.
class Crew {
public:
  bool try_to_hire() { return !is_hired_.exchange(true, std::memory_order_acquire); }

  /// Runs a job, and frees the crew for the next caller.
  void run(int parts, FunctionRef<bool(int)> step) {
    start_helpers(parts);
    step_ = &step;
    fegetmode(&mode_);
    callers_processor_.store(sched_getcpu(), std::memory_order_relaxed);
    parts_.store(parts, std::memory_order_relaxed);
    unfinished_.store(parts, std::memory_order_relaxed);
    for (int part = 1; part < parts; ++part) open(part);
    wake(parts);

    for (int part = 0; part >= 0; part = await_part()) work_on(part, nullptr);
    is_hired_.store(false, std::memory_order_release);
  }

  /// Ends the helpers, and frees the crew. Its next caller starts others.
  void retire() {
    is_retiring_ = true;
    while (living_ > 0) {
      ++calls_;
      syscall(SYS_futex, &calls_, FUTEX_WAKE_PRIVATE, INT_MAX);
      std::this_thread::sleep_for(20us);
    }
    helpers_ = 0;
    is_retiring_ = false;
    is_hired_.store(false, std::memory_order_release);
  }

  /// In a forked child, which has none of the helpers.
  void forget_helpers() {
    for (int k = 0; k < most_parts && (k <= helpers_ || k < parts_); ++k) {
      seats_[k].is_open = false;
      seats_[k].is_asleep = false;
    }
    helpers_ = living_ = 0;
    is_hired_ = is_retiring_ = false;
  }

private:
  struct alignas(64) Seat {
    std::atomic<bool> is_open = false;  ///< its part is unfinished, and nobody's
    std::atomic<bool> is_asleep = false;
    Crew* crew = nullptr;
  };

  void open(int part) { seats_[part].is_open.store(true, std::memory_order_release); }
  bool take(int part) {
    std::atomic<bool>& is_open = seats_[part].is_open;
    return is_open.load(std::memory_order_relaxed) && is_open.exchange(false);
  }
  /// The next open part after this one, or -1.
  int take_after(int part) {
    const int parts = parts_.load(std::memory_order_relaxed);
    for (int ahead = 1; ahead <= parts; ++ahead) {
      if (const int next = (part + ahead) % parts; take(next)) return next;
    }
    return -1;
  }

  /// Steps until a part is finished. One that waits is exchanged for any that has no thread, so
  /// with a thread for each, none moves. Returns the rest that made a helper put its part down.
  Clock::duration work_on(int part, CoreWatch* watch) {
    Clock::time_point waiting_since{}, resumed{};
    bool has_exchanged = false;
    while (!(*step_)(part)) {
      const Clock::time_point now = Clock::now();
      if (now - resumed > 2us) waiting_since = now;  // so long a step did more than look
      if (const auto rest = watch != nullptr ? watch->rest_due(now) : 0s; rest > 0s) {
        open(part);
        return rest;
      }
      // A helper that is awake is given a moment to come for its own part.
      if (const int other = has_exchanged || now - waiting_since > 2us ? take_after(part) : -1;
          other >= 0) {
        open(std::exchange(part, other));
        has_exchanged = true;
      }
      bide(now - waiting_since);
      resumed = Clock::now();
    }
    unfinished_.fetch_sub(1, std::memory_order_release);
    return {};
  }

  /// For the caller: a part that no helper has, or -1 once all are finished.
  int await_part() {
    for (const Clock::time_point start = Clock::now();;) {
      if (unfinished_.load(std::memory_order_acquire) == 0) return -1;
      if (const int part = take_after(0); part >= 0) return part;
      // Only an idle core draws a helper that is waiting for another.
      const Clock::duration waited = Clock::now() - start;
      waited > 2ms ? std::this_thread::sleep_for(50us) : bide(waited);
    }
  }

  void help(int own) {
    is_stepping = true;
    pthread_setname_np(pthread_self(), "ndx");
    const cpu_set_t allowed = allowed_processors();
    sched_setaffinity(0, sizeof allowed, &allowed);
    CoreWatch watch;
    Clock::time_point idle_since = Clock::now();
    for (unsigned turn = 1; !is_retiring_.load(std::memory_order_relaxed); ++turn) {
      int part = take(own) ? own : -1;
      if (part < 0 && turn % 32 == 0 && own < parts_.load(std::memory_order_relaxed)) {
        part = take_after(own);
      }
      Clock::duration rest{};
      if (part >= 0) {
        fesetmode(&mode_);
        rest = work_on(part, &watch);
      }
      const Clock::time_point now = Clock::now();
      if (part >= 0) idle_since = now;
      if (rest == 0s) rest = watch.rest_due(now);
      if (rest == 0s && now - idle_since < (watch.was_crowded_lately() ? 100us : 5000us)) {
        if (now - idle_since > 50us) leave_callers_core();
        bide(now - idle_since);
        continue;
      }
      rest > 0s ? std::this_thread::sleep_for(rest) : sleep(own);
      leave_callers_core();
      watch.restart();
      idle_since = Clock::now();
    }
  }

  /// The scheduler often wakes a thread on the waker's core, and is slow to move it.
  void leave_callers_core() {
    const int processor = sched_getcpu();
    if (processor != callers_processor_.load(std::memory_order_relaxed)) return;
    cpu_set_t own{};
    if (sched_getaffinity(0, sizeof own, &own) != 0 || CPU_COUNT(&own) < 2) return;
    cpu_set_t others = own;
    CPU_CLR(processor, &others);
    sched_setaffinity(0, sizeof others, &others);
    sched_setaffinity(0, sizeof own, &own);
  }

  /// Sleepers are told apart by one of the 32 bits of a futex's mask.
  static std::uint32_t bit_of(int seat) { return 1U << std::min(seat, 31); }

  void sleep(int own) {
    const std::uint32_t calls = calls_;
    seats_[own].is_asleep = true;
    const bool is_wanted = own < parts_ && unfinished_ > 0 && has_open_part();
    if (!is_wanted) {
      syscall(SYS_futex, &calls_, FUTEX_WAIT_BITSET_PRIVATE, calls, nullptr, nullptr, bit_of(own));
    }
    seats_[own].is_asleep = false;
  }
  bool has_open_part() const {
    return std::any_of(seats_, seats_ + parts_, [](const Seat& s) { return s.is_open.load(); });
  }
  void wake(int parts) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    std::uint32_t sleepers = 0;
    for (int seat = 1; seat < parts; ++seat) sleepers |= seats_[seat].is_asleep ? bit_of(seat) : 0;
    if (sleepers == 0) return;
    ++calls_;
    syscall(SYS_futex, &calls_, FUTEX_WAKE_BITSET_PRIVATE, INT_MAX, nullptr, nullptr, sleepers);
  }

  /// If the system refuses a thread, the job goes ahead with those that there are.
  void start_helpers(int parts) {
    if (helpers_ + 1 >= parts || Clock::now() < next_attempt_) return;
    // The host's signal handlers do not expect these threads. Faults and profilers' ticks stay.
    sigset_t blocked, hosts;
    sigfillset(&blocked);
    for (const int kept : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF}) {
      sigdelset(&blocked, kept);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, &hosts);
    while (helpers_ + 1 < parts && (start_helper() || (reclaim_memory(), start_helper()))) {
      ++helpers_, ++living_;
    }
    pthread_sigmask(SIG_SETMASK, &hosts, nullptr);
    if (helpers_ + 1 < parts) next_attempt_ = Clock::now() + 1s;
  }
  bool start_helper() {
    Seat& seat = seats_[helpers_ + 1];
    seat.crew = this;
    const auto start = [](void* own) -> void* {
      Crew& crew = *static_cast<Seat*>(own)->crew;
      crew.help(static_cast<int>(static_cast<Seat*>(own) - crew.seats_));
      --crew.living_;
      return nullptr;
    };
    pthread_t thread;
    return pthread_create(&thread, nullptr, start, &seat) == 0 && pthread_detach(thread) == 0;
  }

  std::atomic<bool> is_hired_ = false;
  int helpers_ = 0;
  Clock::time_point next_attempt_{};
  alignas(64) std::atomic<bool> is_retiring_ = false;
  std::atomic<int> living_ = 0;  ///< helpers that have yet to end

  // The job. Whoever holds a part may read the first two.
  alignas(64) const FunctionRef<bool(int)>* step_ = nullptr;
  femode_t mode_{};
  std::atomic<int> unfinished_ = 0;
  alignas(64) std::atomic<int> parts_ = 0;
  std::atomic<int> callers_processor_ = -1;
  std::atomic<std::uint32_t> calls_ = 0;  ///< to sleepers
  Seat seats_[most_parts];
};

constinit std::atomic<Crew*> crews[64] = {};

/// The threads that have hired a crew, and have not ended.
constinit std::atomic<int> callers = 0;
constinit thread_local bool is_caller = false;

/// A process lasts as long as any of its threads. So the helpers end with their last caller, or a
/// `main` that ends by pthread_exit would leave them for ever.
void count_as_caller() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void*) {
      is_caller = false;
      if (--callers > 0) return;
      for (Crew* crew : crews) {
        if (crew != nullptr && crew->try_to_hire()) crew->retire();
      }
    });
    return made;
  }();
  is_caller = true;
  ++callers;
  pthread_setspecific(key, &is_caller);
}

void forget_all_helpers() {
  callers = is_caller ? 1 : 0;
  for (const std::atomic<Crew*>& slot : crews) {
    if (Crew* crew = slot) crew->forget_helpers();
  }
}

[[maybe_unused]] const int crew_fork_handler = pthread_atfork(nullptr, nullptr, forget_all_helpers);

/// Null if all are busy. Callers get crews of their own only as far as there are cores for them.
Crew* hire() noexcept {
  if (!is_caller) count_as_caller();
  for (int k = 0; k < std::ssize(crews) && (k == 0 || k < default_threads() / thread_limit());
       ++k) {
    Crew* crew = crews[k].load(std::memory_order_acquire);
    if (crew == nullptr) {
      try {
        auto created = std::make_unique<Crew>();
        if (crews[k].compare_exchange_strong(crew, created.get())) crew = created.release();
      } catch (const std::bad_alloc&) {
        return nullptr;
      }
    }
    if (crew->try_to_hire()) return crew;
  }
  return nullptr;
}

void work_alone(int parts, FunctionRef<bool(int)> step) {
  const auto call = [](void* erased, abi::Int part) {
    return (*static_cast<FunctionRef<bool(int)>*>(erased))(static_cast<int>(part));
  };
  sdk::lone_host.share(parts, call, &step);
}

}  // namespace

void share(int parts, FunctionRef<bool(int)> step) {
  const bool was_stepping = std::exchange(is_stepping, true);
  Crew* crew = was_stepping || parts < 2 ? nullptr : hire();
  crew != nullptr ? crew->run(parts, step) : work_alone(parts, step);
  is_stepping = was_stepping;
}

bool is_in_crew() { return is_stepping; }

}  // namespace ndx
