#include "dispatch/schedule.hpp"

#include <optional>

#include "array/residence.hpp"
#include "device/serve.hpp"
#include "dispatch/bands.hpp"
#include "runtime/plugins.hpp"
#include "runtime/roles.hpp"

namespace ndx {
namespace {

/// The first and the last pass that use a buffer.
struct Lifetime {
  const Pass* first = nullptr;
  const Pass* last = nullptr;
};

template <class Visit>
void for_slots_of(std::span<const Pass> passes, Visit visit) {
  for (const Pass& pass : passes) {
    for (const Queue::Port* input : pass.inputs) visit(pass, input->slot);
    visit(pass, pass.output->slot);
  }
}

void report(std::span<const Pass> passes, std::string_view cause, double seconds) {
  std::string operations;
  for (const Pass& pass : passes) operations += (operations.empty() ? "" : " | ") + pass.operations;
  runtime::tell_plugins(abi::FusionRecord{sizeof(abi::FusionRecord), operations.c_str(),
                                          std::string(cause).c_str(), seconds});
}

}  // namespace

void run_queue(Queue& queue, std::string_view cause) {
  if (queue.statements().empty()) return;
  const PooledVector<Pass> passes = plan_passes(queue);
  PooledVector<Lifetime> lifetimes(queue.slots().size());
  for_slots_of(passes, [&](const Pass& pass, int slot) {
    if (lifetimes[slot].first == nullptr) lifetimes[slot].first = &pass;
    lifetimes[slot].last = &pass;
  });
  for (std::span<const Pass> rest = passes; !rest.empty();) {
    const Bands bands(rest);
    const std::span<const Pass> group = bands.passes();
    std::optional<runtime::Stopwatch> watch;
    if (runtime::is_any_loaded(runtime::Role::watcher)) watch.emplace();
    if (group.size() == 1) {
      place(group[0].output->array, group[0].root->device);
      group[0].as_task(device::serve);
    } else {
      bands.run([&](int slot) {
        return lifetimes[slot].first >= &group.front() && lifetimes[slot].last <= &group.back() &&
               !queue.is_reachable(slot);
      });
    }
    if (watch) report(group, cause, watch->seconds());
    for_slots_of(group, [&](const Pass& pass, int slot) {
      if (lifetimes[slot].last == &pass) queue.release(slot);
    });
    rest = rest.subspan(group.size());
  }
}

}  // namespace ndx
