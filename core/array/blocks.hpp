// The core's own allocator. Fresh memory costs a page fault for each page first touched, which for
// a large result is more than the arithmetic, so large blocks use huge pages and are kept when
// freed.
#pragma once

#include <cstddef>
#include <span>

#include "ndx/shape.hpp"

namespace ndx {

inline constexpr Index cache_line = 64;

struct Block {
  std::byte* start = nullptr;  // aligned to a cache line
  void* allocation = nullptr;
  Index capacity = 0;
};

/// At least `bytes` bytes, or std::bad_alloc.
Block acquire_block(Index bytes);
void release_block(const Block&) noexcept;

/// Working memory for one scope, aligned to a cache line: on the stack if it is small.
class Scratch {
public:
  explicit Scratch(Index bytes) : Scratch(bytes, local_) {}
  /// With more of the stack, for a caller whose frame never lies under many others.
  Scratch(Index bytes, std::span<std::byte> room) {
    if (bytes > std::ssize(room)) block_ = acquire_block(bytes);
    next_ = block_.start != nullptr ? block_.start : room.data();
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    if (block_.start != nullptr) release_block(block_);
  }

  /// The room that a part of this size takes up.
  static constexpr Index room_for(Index bytes) { return (bytes + cache_line - 1) & -cache_line; }

  /// Hands out the next part.
  std::byte* take(Index bytes) {
    std::byte* part = next_;
    next_ += room_for(bytes);
    return part;
  }

private:
  alignas(cache_line) std::byte local_[4096];
  Block block_;
  std::byte* next_;
};

}  // namespace ndx
