// The memory behind arrays. A buffer remembers who releases it, so arrays outlive a change of
// backend.
#pragma once

#include <atomic>
#include <memory>

#include "array/blocks.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

struct Backing;

/// It stands at the start of a block, followed by the elements unless they have a Backing or are
/// foreign.
struct detail::Buffer {
  std::atomic<Index> references{1};
  /// Where the host finds the elements. Once it is set it never changes.
  std::atomic<std::byte*> start{nullptr};
  Block block;
  Backing* backing = nullptr;  // owned
  bool is_foreign = false;
  bool holds_new_values = false;  // see with_new_values

  void retain() { references.fetch_add(1, std::memory_order_relaxed); }
  void release() noexcept;
  /// Sets `start`, moving the elements to the host for good if need be, and returns it.
  NDX_API std::byte* bring_to_host();
};

static_assert(sizeof(detail::Buffer) <= cache_line);

/// A buffer for memory that ndx did not allocate.
detail::Buffer* foreign_buffer(std::byte* start, std::shared_ptr<const void> owner);

/// A stand_in whose values are not just its source's, as from astype or tril. No TypedView of it
/// can pass for a view of the source, so one may keep it and write to it.
NDArray with_new_values(NDArray copy);
/// Whether the array lies in such a copy.
bool has_new_values(const NDArray&);

}  // namespace ndx
