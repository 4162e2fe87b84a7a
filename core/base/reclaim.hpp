// How the layers below the allocator make its cache give way when the system refuses them memory.
#pragma once

#include <atomic>

namespace ndx {

inline constinit std::atomic<void (*)()> reclaimer = nullptr;

inline void set_reclaimer(void (*function)()) { reclaimer = function; }

inline void reclaim_memory() {
  if (const auto function = reclaimer.load()) function();
}

}  // namespace ndx
