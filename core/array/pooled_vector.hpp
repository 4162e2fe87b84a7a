// A list in ndx's cache of blocks, so that a repeated step in a Workspace need not allocate for it.
#pragma once

#include <new>
#include <vector>

#include "array/blocks.hpp"

namespace ndx {

/// The block's description stands before the elements.
template <class T>
struct PoolAllocator {
  using value_type = T;

  PoolAllocator() = default;
  template <class Other>
  PoolAllocator(const PoolAllocator<Other>&) {}

  T* allocate(std::size_t count) {
    const Block block = acquire_block(cache_line + static_cast<Index>(sizeof(T[1]) * count));
    new (block.start) Block(block);
    return reinterpret_cast<T*>(block.start + cache_line);
  }
  void deallocate(T* elements, std::size_t) noexcept {
    const Block block =
        *reinterpret_cast<Block*>(reinterpret_cast<std::byte*>(elements) - cache_line);
    release_block(block);
  }
  bool operator==(const PoolAllocator&) const = default;
};

template <class T>
using PooledVector = std::vector<T, PoolAllocator<T>>;

}  // namespace ndx
