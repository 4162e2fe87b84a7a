// The blocks that each thread keeps for itself: a few small ones, and in a Workspace all of its
// own.
#include "array/blocks.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <new>
#include <span>
#include <utility>

#include "array/block_cache.hpp"
#include "ndx/memory.hpp"

namespace ndx {
namespace {

constexpr Index most_kept_bytes = Index{2} << 20;
/// More than any address space.
constexpr int largest_exponent = 56;

/// Capacities come in eight steps to each doubling, so that near sizes share blocks.
struct SizeClass {
  explicit SizeClass(Index bytes) {
    const auto below = static_cast<std::uint64_t>(std::max(bytes, 2 * cache_line) - 1);
    const auto shift = static_cast<int>(std::bit_width(below)) - 4;
    capacity = static_cast<Index>(((below >> shift) + 1) << shift);
    index = 8 * shift + static_cast<int>((below >> shift) % 8);
  }
  Index capacity;
  int index;
};

/// What stands at the start of a kept block.
struct KeptBlock {
  Block block;
  KeptBlock* next;
};

struct Shelf {
  KeptBlock* first;
  /// Blocks that a Workspace has handed out. It keeps no more than that, or a thread that frees the
  /// arrays of others would hoard them.
  Index lent;
};

/// It has no destructor, so it is still there for arrays that die after the thread's Closer. It is
/// small, as the quick model of thread-local storage has little room for a library that is
/// dlopened.
struct ThreadBlocks {
  static constexpr int shelf_count = 8 * largest_exponent;

  void give_all_back() {
    for (Shelf& shelf : std::span(shelves, shelves != nullptr ? shelf_count : 0)) {
      while (shelf.first != nullptr) block_cache::give_back(take_from(shelf));
      shelf.lent = 0;
    }
  }

  Block take_from(Shelf& shelf) {
    const Block block = shelf.first->block;
    shelf.first = shelf.first->next;
    kept_bytes -= block.capacity;
    return block;
  }

  bool is_closed;
  int workspaces;
  Index kept_bytes;
  Shelf* shelves;  // null before the first use and after the Closer
};

constinit thread_local ThreadBlocks thread_blocks{};

/// Returns whether the thread can keep blocks.
[[gnu::noinline]] bool open_thread_blocks() noexcept {
  struct Closer {
    ~Closer() {
      thread_blocks.give_all_back();
      delete[] std::exchange(thread_blocks.shelves, nullptr);
      thread_blocks.is_closed = true;
    }
  };
  if (thread_blocks.is_closed) return false;
  thread_local const Closer closer;
  thread_blocks.shelves = new (std::nothrow) Shelf[ThreadBlocks::shelf_count]{};
  return thread_blocks.shelves != nullptr;
}

[[gnu::noinline]] Block take_unkept(Index capacity) {
  try {
    return block_cache::take(capacity);
  } catch (const std::bad_alloc&) {
    empty_cache();
    return block_cache::take(capacity);
  }
}

void mark_in_use([[maybe_unused]] const Block& block, [[maybe_unused]] Index bytes) {
  ASAN_POISON_MEMORY_REGION(block.start, block.capacity);
  ASAN_UNPOISON_MEMORY_REGION(block.start, bytes);
}

[[gnu::noinline]] Block acquire_unkept(Index bytes) {
  if (bytes > Index{1} << largest_exponent) throw std::bad_alloc();
  const SizeClass size(bytes);
  ThreadBlocks& own = thread_blocks;
  const Block block = take_unkept(size.capacity);
  if (own.shelves != nullptr || open_thread_blocks())
    own.shelves[size.index].lent += own.workspaces > 0;
  mark_in_use(block, bytes);
  return block;
}

void keep(ThreadBlocks& own, const Block& block) {
  Shelf& shelf = own.shelves[SizeClass(block.capacity).index];
  shelf.lent -= shelf.lent > 0;
  mark_in_use(block, sizeof(KeptBlock));
  shelf.first = new (block.start) KeptBlock{block, shelf.first};
  own.kept_bytes += block.capacity;
}

[[gnu::noinline]] void release_without_room(const Block& block) noexcept {
  ThreadBlocks& own = thread_blocks;
  if (own.shelves == nullptr && !open_thread_blocks()) return block_cache::give_back(block);
  if (own.shelves[SizeClass(block.capacity).index].lent == 0 &&
      own.kept_bytes + block.capacity > most_kept_bytes) {
    if (block.capacity > most_kept_bytes / 2 || own.workspaces > 0)
      return block_cache::give_back(block);
    own.give_all_back();  // or sizes that are no longer wanted would take up the room for ever
  }
  keep(own, block);
}

}  // namespace

Block acquire_block(Index bytes) {
  ThreadBlocks& own = thread_blocks;
  if (bytes > Index{1} << largest_exponent || own.shelves == nullptr) return acquire_unkept(bytes);
  Shelf& shelf = own.shelves[SizeClass(bytes).index];
  if (shelf.first == nullptr) return acquire_unkept(bytes);
  const Block block = own.take_from(shelf);
  shelf.lent += own.workspaces > 0;
  mark_in_use(block, bytes);
  return block;
}

void release_block(const Block& block) noexcept {
  ThreadBlocks& own = thread_blocks;
  if (own.shelves == nullptr || own.kept_bytes + block.capacity > most_kept_bytes)
    return release_without_room(block);
  keep(own, block);
}

void empty_cache() {
  thread_blocks.give_all_back();
  block_cache::clear();
}

Workspace::Workspace() { ++thread_blocks.workspaces; }

Workspace::~Workspace() {
  if (--thread_blocks.workspaces == 0) thread_blocks.give_all_back();
}

}  // namespace ndx
