// A child that is forked while another thread initialises a function's static variable would wait
// for that thread for ever. The linker sends the compiler's guards for all of libndx's through
// here, so that a fork waits for them instead.
#include <pthread.h>

#include <atomic>

#include "base/headcount.hpp"

namespace ndx {
namespace {

constinit Headcount initialising_threads;
constinit std::atomic<int> pending_forks = 0;
/// Of guards within guards. A thread that forks counts too, as it must not wait for itself.
constinit thread_local int guard_depth = 0;

void enter_guard() {
  if (guard_depth++ == 0) initialising_threads.enter([] { return pending_forks > 0; });
}

void leave_guard() {
  if (--guard_depth == 0) initialising_threads.leave();
}

/// Being registered first, this runs last, when no lock can still be wanted.
[[gnu::constructor(101)]] void keep_guards_from_forks() {
  pthread_atfork(
      [] {
        ++pending_forks;
        initialising_threads.drain(guard_depth++ > 0);
      },
      [] {
        --guard_depth;
        --pending_forks;
      },
      [] {
        initialising_threads.forget_others(--guard_depth > 0);
        pending_forks = 0;
      });
}

}  // namespace

extern "C" {

int __real___cxa_guard_acquire(void* guard);
void __real___cxa_guard_release(void* guard);
void __real___cxa_guard_abort(void* guard);

int __wrap___cxa_guard_acquire(void* guard) {
  enter_guard();
  const int must_initialise = __real___cxa_guard_acquire(guard);
  if (must_initialise == 0) leave_guard();
  return must_initialise;
}

void __wrap___cxa_guard_release(void* guard) {
  __real___cxa_guard_release(guard);
  leave_guard();
}

void __wrap___cxa_guard_abort(void* guard) {
  __real___cxa_guard_abort(guard);
  leave_guard();
}
}

}  // namespace ndx
