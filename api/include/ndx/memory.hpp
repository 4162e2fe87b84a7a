/// \file
/// The reuse of array memory. docs/reference/performance.md explains it.
#pragma once

#include <cstdint>

#include "ndx/export.hpp"

namespace ndx {

/// What ndx's allocator has taken from the system, in the whole process.
struct MemoryStats {
  std::int64_t held_bytes;          ///< In arrays, working memory and every cache.
  std::int64_t peak_held_bytes;     ///< The most that held_bytes has been.
  std::int64_t cached_bytes;        ///< Freed blocks in the cache that all threads share.
  std::int64_t cache_limit;         ///< The most that cached_bytes may be.
  std::int64_t system_allocations;  ///< How often no cached block would do.
};

/// The figures at this moment.
NDX_API MemoryStats memory_stats();

/// Bounds the shared cache of freed blocks, at 512 MiB to begin with; 0 switches it off. Besides
/// that, each thread keeps up to 2 MiB of small blocks.
NDX_API void set_cache_limit(std::int64_t bytes);

/// Returns the shared cache, and the blocks that this thread keeps, to the system.
NDX_API void empty_cache();

/// While one exists, this thread keeps the memory of every array that it makes and frees, whatever
/// the cache limit, so that a repeated step allocates only on its first pass, or on two if it
/// replaces an earlier result. What is kept grows with the number of different sizes. Scopes nest,
/// and arrays that outlive them stay valid. It must end on the thread on which it began.
class NDX_API Workspace {
public:
  /// Begins a scope on this thread.
  [[nodiscard]] Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  /// The end of the outermost scope lets go of the blocks that this thread kept.
  ~Workspace();
};

}  // namespace ndx
