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

/// Whether a deferral other than this thread's may stand in the way.
bool is_pending_elsewhere(const detail::Buffer* buffer, bool also_reads) {
  if (buffer == nullptr) return false;
  const int writer = buffer->pending_writer.load(std::memory_order_acquire);
  if (writer != 0) return own_deferral == nullptr || writer != own_deferral->number;
  return also_reads && buffer->count(Holder::deferral) > 0;
}

void settle_elsewhere(const NDArray& array, bool also_reads) {
  if (!is_pending_elsewhere(Access::buffer(array), also_reads)) return;
  deferrals.for_taken([&](Roster<Pending>::Entry& other) {
    if (&other == own_deferral) return;
    const auto lock = other.item.lock(false);
    if (lock && other.item.queue.uses(array, also_reads)) other.item.run("another thread");
  });
}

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
  for (const NDArray* input : task.inputs) settle_elsewhere(*input, false);
  for (const NDArray* output : task.outputs) settle_elsewhere(*output, true);
  if (own_deferral == nullptr) return false;
  Pending& pending = own_deferral->item;
  const auto lock = pending.lock(true);
  Queue& queue = pending.queue;
  const bool reads_pending =
      std::ranges::any_of(task.inputs, [&](auto* input) { return queue.uses(*input, false); });
  if (Queue::takes(task) && is_private(task) &&
      work_size(task) >=
          std::min(least_deferred, reads_pending ? least_dependent : least_deferred)) {
    queue.append(task, own_deferral->number);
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
  settle_elsewhere(array, also_reads);
  if (own_deferral == nullptr) return;
  const auto lock = own_deferral->item.lock(true);
  if (own_deferral->item.queue.uses(array, also_reads)) own_deferral->item.run(cause);
}

void settle_all(std::string_view cause) {
  if (own_deferral == nullptr) return;
  const auto lock = own_deferral->item.lock(true);
  own_deferral->item.run(cause);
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
