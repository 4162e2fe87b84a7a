// The memory behind arrays. A buffer remembers who releases it, so arrays outlive a change of
// backend.
#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>

#include "array/blocks.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

struct Backing;

/// Who keeps a buffer alive, as the unit in which it counts them.
enum class Holder : std::uint64_t {
  handle = 1,
  deferral = std::uint64_t{1} << 32,  ///< a thread's pending work, which reads or writes it
  tape = std::uint64_t{1} << 48,      ///< one that has saved its values for a gradient
};

/// The ways, as bits, in which a program may reach the elements unseen. None ever ends.
enum Exposure : std::uint8_t {
  to_reads = 1,
  to_writes = 2,
};

/// It stands at the start of a block, followed by the elements unless they have a Backing or are
/// foreign.
struct detail::Buffer {
  std::atomic<std::uint64_t> holders{1};
  /// Where the host finds the elements. Once it is set it never changes.
  std::atomic<std::byte*> start{nullptr};
  /// Not 0 once a gradient has followed the elements; see dispatch/recorder.hpp.
  std::atomic<std::uint64_t> tag{0};
  Backing* backing = nullptr;  // owned
  void* allocation;            // of the block
  Index capacity;              // likewise
  Index bytes = 0;             // of the elements, unless they are foreign
  std::uint8_t dtype = 0;      // in which they were allocated
  bool is_foreign = false;
  bool holds_new_values = false;  // see with_new_values
  std::atomic<std::uint8_t> exposure{0};
  /// How many deferrals are yet to write it.
  std::atomic<std::uint16_t> pending_writers{0};
  /// Counts the writes while a tape holds it.
  std::atomic<std::uint16_t> writes{0};

  void retain(Holder by = Holder::handle) {
    holders.fetch_add(static_cast<std::uint64_t>(by), std::memory_order_relaxed);
  }
  void release(Holder = Holder::handle) noexcept;
  std::uint32_t count(Holder by) const {
    const std::uint64_t units =
        holders.load(std::memory_order_acquire) / static_cast<std::uint64_t>(by);
    return by == Holder::handle ? static_cast<std::uint32_t>(units)
                                : static_cast<std::uint16_t>(units);
  }
  /// False only if fuse and gradients need know of nothing that is done to it.
  bool is_watched() const {
    return (holders.load(std::memory_order_acquire) >> 32 | tag.load(std::memory_order_relaxed)) !=
           0;
  }
  /// Sets `start`, moving the elements to the host for good if need be, and returns it.
  NDX_API std::byte* bring_to_host();
};

static_assert(sizeof(detail::Buffer) <= cache_line);
static_assert(offsetof(detail::Buffer, start) == 8 &&
                  offsetof(detail::Buffer, pending_writers) == 60,
              "api/gdb/printers.py reads them there");

/// Inside fuse, work on this many elements is deferred, and a new array of as many has no memory
/// until it is placed. Elsewhere no array is so large.
inline constinit thread_local Index least_deferred = std::numeric_limits<Index>::max();

/// A buffer for memory that ndx did not allocate.
detail::Buffer* foreign_buffer(std::byte* start, std::shared_ptr<const void> owner);

/// A stand_in whose values are not just its source's, as from astype or tril. No TypedView of it
/// can pass for a view of the source, so one may keep it and write to it.
NDArray with_new_values(NDArray copy);
/// Whether the array lies in such a copy.
bool has_new_values(const NDArray&);

}  // namespace ndx
