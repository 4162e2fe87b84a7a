#include "dispatch/deferral.hpp"

#include <algorithm>
#include <exception>
#include <mutex>
#include <utility>

#include "dispatch/queue.hpp"
#include "dispatch/roster.hpp"
#include "dispatch/schedule.hpp"
#include "ndx/fuse.hpp"
#include "runtime/fork_gate.hpp"
#include "runtime/roles.hpp"

namespace ndx {
namespace {

using detail::Access;

/// Smaller work is done sooner than it is planned, except on a device.
constexpr Index least_deferred_on_host = 8192;
/// Smaller work that reads a pending value waits too, such as the root of each row's variance.
constexpr Index least_dependent = 4;

/// One thread's deferred work.
struct Pending {
  void run(std::string_view cause) {
    const Index least = std::exchange(least_deferred, std::numeric_limits<Index>::max());
    std::exception_ptr thrown;
    try {
      run_queue(queue, cause);
    } catch (...) {
      failure = thrown = std::current_exception();
    }
    queue.clear();
    least_deferred = least;
    if (thrown) std::rethrow_exception(thrown);
  }

  /// In a forked child, the lock is not taken if its holder may be gone.
  std::unique_lock<std::mutex> lock(bool is_owner) {
    const int now = runtime::fork_generation();
    if (generation.load(std::memory_order_relaxed) == now) return std::unique_lock(mutex);
    std::unique_lock taken =
        is_owner ? std::unique_lock(mutex) : std::unique_lock(mutex, std::try_to_lock);
    if (taken) generation = now;
    return taken;
  }

  std::mutex mutex;
  std::atomic<int> generation{0};
  Queue queue;
  /// Values are lost with it, so the function must not be able to swallow it.
  std::exception_ptr failure;
};

constinit Roster<Pending> deferrals;
constinit thread_local Roster<Pending>::Entry* own_deferral = nullptr;

/// Whether another thread's deferral writes the array's buffer, or `also_reads` uses it at all.
/// `own` is this thread's queue, if any, under its lock.
bool is_pending_elsewhere(const NDArray& array, bool also_reads, const Queue* own) {
  const detail::Buffer* buffer = Access::buffer(array);
  if (buffer == nullptr) return false;
  const unsigned count =
      also_reads ? buffer->count(Holder::deferral) : buffer->pending_writers.load();
  return count > 1 || (count == 1 && (own == nullptr || !own->uses(array, also_reads)));
}

/// This thread's deferral, if it has one, locked.
class OwnDeferral {
public:
  OwnDeferral() : pending(own_deferral != nullptr ? &own_deferral->item : nullptr) { lock(); }

  /// Runs other threads' work that stands in the way. No thread holds two locks.
  void settle_elsewhere(const NDArray& array, bool also_reads) {
    if (!is_pending_elsewhere(array, also_reads, pending != nullptr ? &pending->queue : nullptr))
      return;
    lock_ = {};
    deferrals.for_taken([&](Roster<Pending>::Entry& other) {
      if (&other == own_deferral) return;
      const auto taken = other.item.lock(false);
      if (taken && other.item.queue.uses(array, also_reads)) other.item.run("another thread");
    });
    lock();
  }

  Pending* const pending;

private:
  void lock() {
    if (pending != nullptr) lock_ = pending->lock(true);
  }

  std::unique_lock<std::mutex> lock_;
};

/// Whether the program could neither change what the task reads nor see what it writes, unseen.
bool is_private(const Task& task) {
  const auto is_exposed = [](const NDArray* array, unsigned how) {
    return array->size() == 0 || (Access::buffer(*array)->exposure.load() & how) != 0;
  };
  return !is_exposed(&task.output(), to_reads | to_writes) &&
         std::ranges::none_of(task.inputs,
                              [&](auto* input) { return is_exposed(input, to_writes); });
}

}  // namespace

bool defer(const Task& task) {
  OwnDeferral own;
  for (const NDArray* input : task.inputs) own.settle_elsewhere(*input, false);
  for (const NDArray* output : task.outputs) own.settle_elsewhere(*output, true);
  if (own.pending == nullptr) return false;
  Pending& pending = *own.pending;
  Queue& queue = pending.queue;
  const bool reads_pending =
      std::ranges::any_of(task.inputs, [&](auto* input) { return queue.uses(*input, false); });
  if (Queue::takes(task) && is_private(task) &&
      work_size(task) >=
          std::min(least_deferred, reads_pending ? least_dependent : least_deferred)) {
    queue.append(task);
    // Another thread may just have taken an address.
    if (queue.is_full() || !is_private(task)) pending.run("the limit");
    return true;
  }
  if (reads_pending ||
      std::ranges::any_of(task.outputs, [&](auto* out) { return queue.uses(*out, true); }))
    pending.run(task.operation);
  return false;
}

void settle(std::string_view cause, const NDArray& array, bool also_reads) {
  OwnDeferral own;
  own.settle_elsewhere(array, also_reads);
  if (own.pending != nullptr && own.pending->queue.uses(array, also_reads)) own.pending->run(cause);
}

void settle_all(std::string_view cause) {
  const OwnDeferral own;
  if (own.pending != nullptr) own.pending->run(cause);
}

detail::Deferral::Deferral() : is_outermost_(own_deferral == nullptr) {
  if (!is_outermost_) return;
  runtime::array_driver();
  own_deferral = &deferrals.take();
  least_deferred = runtime::is_any_loaded(runtime::Role::device) ? 1 : least_deferred_on_host;
}

void detail::Deferral::finish() {
  if (!std::exchange(is_outermost_, false)) return;
  std::exception_ptr failure;
  {
    Pending& pending = own_deferral->item;
    const auto lock = pending.lock(true);
    try {
      pending.run("the end");
    } catch (...) {  // It is in `failure` too.
    }
    failure = std::exchange(pending.failure, nullptr);
  }
  least_deferred = std::numeric_limits<Index>::max();
  std::exchange(own_deferral, nullptr)->is_taken = false;
  if (failure) std::rethrow_exception(failure);
}

detail::Deferral::~Deferral() {
  try {
    finish();
  } catch (...) {  // The function's own exception is under way.
  }
}

}  // namespace ndx
