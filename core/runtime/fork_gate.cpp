#include "runtime/fork_gate.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <utility>

#include "base/headcount.hpp"

namespace ndx::runtime {
namespace {

/// Threads count their calls apart, so as not to fight over one cache line.
struct alignas(64) CallCount : Headcount {};

constinit CallCount call_counts[64];
constinit std::atomic<unsigned> callers = 0;
constinit int generation = 0;
constinit std::mutex fork_mutex;  // held for the whole of a fork

using Clock = std::chrono::steady_clock;
constexpr Clock::time_point is_open{};
constinit std::atomic<Clock::time_point> closed_until = is_open;

constinit thread_local CallCount* own_count = nullptr;
constinit thread_local int call_depth = 0;
/// The handlers are registered after each backend, so one fork runs them several times.
constinit thread_local int closings = 0;

/// GNU's OpenMP leaves a child waiting for ever for its parent's threads, unless they are ended.
constinit std::atomic<int (*)(int)> pause_gnu_openmp = nullptr;

bool is_caller_in(const CallCount& count) { return &count == own_count && call_depth > 0; }

void close_gate() {
  if (closings++ == 0) fork_mutex.lock();
  closed_until = Clock::time_point::max();
  for (const CallCount& count : call_counts) count.drain(is_caller_in(count));
  constexpr int omp_pause_soft = 1;
  if (const auto pause = pause_gnu_openmp.load()) pause(omp_pause_soft);
}

/// Long enough for a vendor's handler, which comes next. The host's may come after that, and wait
/// for a lock that a thread at the gate holds.
void close_gate_for_a_while() {
  close_gate();
  closed_until = Clock::now() + std::chrono::milliseconds(50);
}

bool is_gate_closed() {
  const Clock::time_point end = closed_until;
  return end != is_open && closings == 0 && Clock::now() < end;
}

void open_gate() {
  if (--closings > 0) return;
  closed_until = is_open;
  fork_mutex.unlock();
}

void open_gate_in_child() {
  if (closings == 1) ++generation;
  for (CallCount& count : call_counts) count.forget_others(is_caller_in(count));
  open_gate();
}

// Being registered as libndx loads, this runs after the handlers of the host and the vendors.
[[maybe_unused]] const int gate_handlers =
    pthread_atfork(close_gate, open_gate, open_gate_in_child);

}  // namespace

RunningCall::RunningCall() {
  if (call_depth++ > 0) return;
  if (own_count == nullptr) own_count = &call_counts[callers++ % std::size(call_counts)];
  own_count->enter([] { return is_gate_closed(); });
}

RunningCall::~RunningCall() {
  if (--call_depth == 0) own_count->leave();
}

SuspendedCall::SuspendedCall() : depth_(std::exchange(call_depth, 0)) {
  if (depth_ > 0) own_count->leave();
}

SuspendedCall::~SuspendedCall() {
  if (depth_ > 0) own_count->enter([] { return is_gate_closed(); });
  call_depth = depth_;
}

int fork_generation() { return generation; }

void put_fork_gate_first() {
  // LLVM's OpenMP, which may go by the same name, sees to forks itself.
  void* openmp = dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (openmp != nullptr && dlsym(openmp, "__kmpc_fork_call") == nullptr) {
    pause_gnu_openmp = reinterpret_cast<int (*)(int)>(dlsym(openmp, "omp_pause_resource_all"));
  }
  dlerror();
  pthread_atfork(close_gate_for_a_while, open_gate, open_gate_in_child);
}

}  // namespace ndx::runtime
