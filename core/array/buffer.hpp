// The memory behind arrays. A buffer remembers who releases it, so arrays outlive a change of
// backend.
#pragma once

#include <atomic>
#include <memory>

#include "array/blocks.hpp"
#include "ndx/abi/factory.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

/// It stands at the start of a block, followed by the elements if they are the core's.
struct detail::Buffer {
  std::atomic<Index> references{1};
  Block block;
  const abi::Factory* factory = nullptr;  // if the elements are a backend's
  std::shared_ptr<const void> owner;      // whatever keeps other elements alive
  bool is_foreign = false;
  bool holds_new_values = false;  // see with_new_values

  void retain() { references.fetch_add(1, std::memory_order_relaxed); }
  void release() noexcept;
};

static_assert(sizeof(detail::Buffer) <= cache_line);

/// A buffer for memory that ndx did not allocate.
detail::Buffer* foreign_buffer(std::shared_ptr<const void> owner);

/// A stand_in whose values are not just its source's, as from astype or tril. No TypedView of it
/// can pass for a view of the source, so one may keep it and write to it.
NDArray with_new_values(NDArray copy);
/// Whether the array lies in such a copy.
bool has_new_values(const NDArray&);

/// The backend role that allocated the array's memory, or null.
inline const abi::Factory* factory_of(const detail::Buffer* buffer) {
  return buffer != nullptr ? buffer->factory : nullptr;
}

}  // namespace ndx
