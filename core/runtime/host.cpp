#include "runtime/host.hpp"

#include "base/crew.hpp"
#include "base/reclaim.hpp"
#include "base/threads.hpp"
#include "runtime/free_cores.hpp"

namespace ndx::runtime {

constinit const abi::Host host{
    .size = sizeof(abi::Host),
    .threads = []() -> abi::Int { return available_threads(); },
    .uncrowded_threads = []() -> abi::Int {
      const int threads = available_threads();
      return threads == 1 || is_thread_limit_chosen() ? threads : free_cores(threads);
    },
    .share =
        [](abi::Int parts, abi::Step step, void* context) {
          share(static_cast<int>(parts), [=](int part) { return step(context, part); });
        },
    .release_memory = reclaim_memory};

}  // namespace ndx::runtime
