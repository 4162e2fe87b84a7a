#include "array/blocks.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <mutex>
#include <new>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

namespace ndx {
namespace {

constexpr Index huge_page = Index{2} << 20;
/// Below this size malloc reuses memory well enough by itself.
constexpr Index smallest_cached = Index{64} << 10;
constexpr Index most_cached_bytes = Index{512} << 20;
/// More than any address space; refusing it here keeps the padding below from overflowing.
constexpr Index largest_block = Index{1} << 56;

/// Freed blocks, oldest first. It has no destructor, so arrays may die during exit.
class BlockCache {
public:
  /// The newest block that is large enough and wastes at most an eighth, or a null one.
  Block take(Index bytes) {
    const std::scoped_lock lock(mutex);
    for (std::size_t i = count_; i-- > 0;) {
      const Index spare = blocks_[i].capacity - bytes;
      if (spare >= 0 && spare <= bytes / 8) return remove(i);
    }
    return {};
  }

  void keep(const Block& block) {
    const std::scoped_lock lock(mutex);
    while (count_ == blocks_.size() || bytes_ + block.capacity > most_cached_bytes) free_oldest();
    blocks_[count_++] = block;
    bytes_ += block.capacity;
  }

  void clear() {
    const std::scoped_lock lock(mutex);
    while (count_ > 0) free_oldest();
  }

  std::mutex mutex;

private:
  Block remove(std::size_t i) {
    const Block block = blocks_[i];
    std::shift_left(blocks_.begin() + i, blocks_.begin() + count_--, 1);
    bytes_ -= block.capacity;
    return block;
  }
  void free_oldest() { ::operator delete(remove(0).allocation); }

  std::array<Block, 64> blocks_{};
  std::size_t count_ = 0;
  Index bytes_ = 0;
};

constinit BlockCache the_cache;

BlockCache& cache() {
  // A child must not inherit the lock from a thread that it does not have.
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { the_cache.mutex.lock(); }, [] { the_cache.mutex.unlock(); },
                     [] { the_cache.mutex.unlock(); });
  return the_cache;
}

Block new_block(Index bytes) {
  const bool huge = bytes >= 2 * huge_page;
  const Index alignment = huge ? huge_page : cache_line;
  void* allocation = ::operator new(bytes + alignment);
  const auto padding = -reinterpret_cast<std::uintptr_t>(allocation) & (alignment - 1);
  std::byte* start = static_cast<std::byte*>(allocation) + padding;
  if (huge) madvise(start, bytes, MADV_HUGEPAGE);
  return {start, allocation, bytes};
}

}  // namespace

Block acquire_block(Index bytes) {
  if (bytes < smallest_cached) return new_block(bytes);
  if (bytes > largest_block) throw std::bad_alloc();
  if (const Block cached = cache().take(bytes); cached.start != nullptr) {
    ASAN_UNPOISON_MEMORY_REGION(cached.start, bytes);
    return cached;
  }
  try {
    return new_block(bytes);
  } catch (const std::bad_alloc&) {
    cache().clear();
    return new_block(bytes);
  }
}

void release_block(const Block& block) noexcept {
  if (block.capacity < smallest_cached || block.capacity > most_cached_bytes) {
    ::operator delete(block.allocation);
  } else {
    ASAN_POISON_MEMORY_REGION(block.start, block.capacity);
    cache().keep(block);
  }
}

}  // namespace ndx
