// The blocks that each thread keeps for itself: a few small ones, and in a Workspace all of its
// own.
#include "array/blocks.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <new>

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

/// It has no destructor, so it is still there for arrays that die after the thread's Closer.
struct ThreadBlocks {
  struct Shelf {
    KeptBlock* first;
    /// Blocks that a Workspace has handed out. It keeps no more than that, or a thread that frees
    /// the arrays of others would hoard them.
    Index lent;
  };

  void give_all_back() {
    for (Shelf& shelf : shelves) {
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

  enum class State { unopened, open, closed } state;
  int workspaces;
  Index kept_bytes;
  Shelf shelves[8 * largest_exponent];
};

constinit thread_local ThreadBlocks thread_blocks{};

[[gnu::noinline]] void open_thread_blocks() {
  struct Closer {
    ~Closer() {
      thread_blocks.give_all_back();
      thread_blocks.state = ThreadBlocks::State::closed;
    }
  };
  thread_local const Closer closer;
  thread_blocks.state = ThreadBlocks::State::open;
}

[[gnu::noinline]] Block take_unkept(Index capacity) {
  try {
    return block_cache::take(capacity);
  } catch (const std::bad_alloc&) {
    empty_cache();
    return block_cache::take(capacity);
  }
}

}  // namespace

Block acquire_block(Index bytes) {
  if (bytes > Index{1} << largest_exponent) throw std::bad_alloc();
  const SizeClass size(bytes);
  ThreadBlocks& own = thread_blocks;
  ThreadBlocks::Shelf& shelf = own.shelves[size.index];
  const Block block = shelf.first != nullptr ? own.take_from(shelf) : take_unkept(size.capacity);
  shelf.lent += own.workspaces > 0;
  ASAN_POISON_MEMORY_REGION(block.start, block.capacity);
  ASAN_UNPOISON_MEMORY_REGION(block.start, bytes);
  return block;
}

void release_block(const Block& block) noexcept {
  ThreadBlocks& own = thread_blocks;
  ThreadBlocks::Shelf& shelf = own.shelves[SizeClass(block.capacity).index];
  if (own.state == ThreadBlocks::State::unopened) open_thread_blocks();
  if (shelf.lent == 0 && own.kept_bytes + block.capacity > most_kept_bytes) {
    if (block.capacity > most_kept_bytes / 2 || own.workspaces > 0)
      return block_cache::give_back(block);
    own.give_all_back();  // or sizes that are no longer wanted would take up the room for ever
  }
  if (own.state == ThreadBlocks::State::closed) return block_cache::give_back(block);
  shelf.lent -= shelf.lent > 0;
  ASAN_POISON_MEMORY_REGION(block.start, block.capacity);
  ASAN_UNPOISON_MEMORY_REGION(block.start, sizeof(KeptBlock));
  shelf.first = new (block.start) KeptBlock{block, shelf.first};
  own.kept_bytes += block.capacity;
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
