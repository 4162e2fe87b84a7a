// Blocks from the system, and the bounded cache of large freed ones that all threads share.
#pragma once

#include "array/blocks.hpp"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

namespace ndx::block_cache {

/// malloc reuses smaller blocks well enough by itself.
inline constexpr Index smallest = Index{64} << 10;

/// A block of just this capacity, or std::bad_alloc.
Block take(Index capacity);
void give_back(const Block&) noexcept;
void clear() noexcept;

}  // namespace ndx::block_cache
