/// \file
/// The factory role: a backend's own memory for arrays. Without it, the core's allocator serves.
#pragma once

#include <cstdint>

namespace ndx::abi {

/// The name and version by which Backend::find_interface is asked for a Factory.
/// \{
inline constexpr char factory_interface[] = "ndx.factory";
inline constexpr std::uint32_t factory_version = 1;
/// \}

/// It lives for ever, and is called from many threads at once. The memory is the host's: the core
/// reads and writes it directly.
struct Factory {
  std::uint64_t size;  ///< of this struct, in bytes
  void* context;       ///< the first argument of each function
  /// At least `bytes` bytes, aligned to 64, or null if there are none to be had. `bytes` is above
  /// 0.
  void* (*allocate)(void* context, std::int64_t bytes);
  /// Takes back what allocate gave for the same `bytes`, perhaps on another thread.
  void (*release)(void* context, void* memory, std::int64_t bytes);
  /// Writes `count` copies of an element of 1, 2, 4, 8 or 16 bytes. May be null.
  void (*fill)(void* context, void* memory, std::int64_t count, const void* element,
               std::int64_t element_bytes);
  /// Copies between ranges that do not overlap. May be null.
  void (*copy)(void* context, void* to, const void* from, std::int64_t bytes);
};

}  // namespace ndx::abi
