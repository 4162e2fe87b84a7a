#include "array/block_cache.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <new>

#include "base/message.hpp"
#include "base/reclaim.hpp"
#include "ndx/memory.hpp"
#include "runtime/settings.hpp"

namespace ndx {
namespace {

constexpr Index huge_page = Index{2} << 20;

std::atomic<Index> held_bytes{0};
std::atomic<Index> peak_held_bytes{0};
std::atomic<Index> system_allocations{0};

Block new_block(Index capacity) {
  const bool huge = capacity >= huge_page;
  const Index alignment = huge ? huge_page : cache_line;
  void* allocation = ::operator new(capacity + alignment);
  const auto padding = -reinterpret_cast<std::uintptr_t>(allocation) & (alignment - 1);
  std::byte* start = static_cast<std::byte*>(allocation) + padding;
  if (huge) madvise(start, capacity, MADV_HUGEPAGE);

  ++system_allocations;
  const Index held = held_bytes += capacity;
  for (Index peak = peak_held_bytes; peak < held;)
    peak_held_bytes.compare_exchange_weak(peak, held);
  return {start, allocation, capacity};
}

void delete_block(const Block& block) {
  held_bytes -= block.capacity;
  ::operator delete(block.allocation);
}

/// Freed blocks, oldest first. It has no destructor, so arrays may die during exit.
struct Cache {
  Block remove(Index i) {
    const Block block = blocks[i];
    std::shift_left(blocks + i, blocks + count--, 1);
    bytes -= block.capacity;
    return block;
  }

  void shrink_to(Index most_bytes) {
    while (bytes > most_bytes) delete_block(remove(0));
  }

  Index limit() const { return chosen_limit.value_or(runtime::configured_cache_limit()); }

  static constexpr Index most_blocks = 256;
  std::mutex mutex;
  Block blocks[most_blocks];
  Index count = 0;
  Index bytes = 0;
  std::optional<Index> chosen_limit;
};

constinit Cache cache;

// A child must not inherit the lock from a thread that it does not have. Being registered early,
// this runs after the fork gate has waited for the backends' calls, which may need the lock.
[[gnu::constructor(102)]] void keep_lock_across_forks() {
  pthread_atfork([] { cache.mutex.lock(); }, [] { cache.mutex.unlock(); },
                 [] { cache.mutex.unlock(); });
}

[[maybe_unused]] const bool gives_way = (set_reclaimer(empty_cache), true);

/// The most that the cache may hold, as it is about to hold `bytes`. Where address space is capped,
/// the rest of the process could not make the cache give way, so it keeps to an eighth.
Index room_for(Index bytes) {
  Index most = cache.limit();
  if (bytes <= Index{16} << 20) return most;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit cap{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(resource, &cap);
    most = std::min(most, static_cast<Index>(cap.rlim_cur / 8));
  }
  return most;
}

}  // namespace

Block block_cache::take(Index capacity) {
  if (capacity >= smallest) {
    const std::scoped_lock lock(cache.mutex);
    for (Index i = cache.count; i-- > 0;) {
      if (cache.blocks[i].capacity == capacity) return cache.remove(i);
    }
  }
  return new_block(capacity);
}

void block_cache::give_back(const Block& block) noexcept {
  if (block.capacity >= smallest) {
    const std::scoped_lock lock(cache.mutex);
    const Index room = room_for(cache.bytes + block.capacity);
    if (block.capacity <= room) {
      if (cache.count == Cache::most_blocks) delete_block(cache.remove(0));
      cache.shrink_to(room - block.capacity);
      ASAN_POISON_MEMORY_REGION(block.start, block.capacity);
      cache.blocks[cache.count++] = block;
      cache.bytes += block.capacity;
      return;
    }
  }
  delete_block(block);
}

void block_cache::clear() noexcept {
  const std::scoped_lock lock(cache.mutex);
  cache.shrink_to(0);
}

MemoryStats memory_stats() {
  const std::scoped_lock lock(cache.mutex);
  return {held_bytes, peak_held_bytes, cache.bytes, cache.limit(), system_allocations};
}

void set_cache_limit(std::int64_t bytes) {
  if (bytes < 0) fail<ValueError>("set_cache_limit", bytes, " bytes is negative; use 0 or more");
  const std::scoped_lock lock(cache.mutex);
  cache.chosen_limit = bytes;
  cache.shrink_to(bytes);
}

}  // namespace ndx
