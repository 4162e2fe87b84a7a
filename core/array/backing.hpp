// Elements that do not follow their buffer's header: foreign ones that have an owner, a backend's,
// those of deferred work, and every array's once a device is loaded.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "array/pooled_vector.hpp"
#include "runtime/driver.hpp"
#include "runtime/fork_gate.hpp"

namespace ndx {

struct Backing {
  Backing() = default;
  Backing(const Backing&) = delete;
  Backing& operator=(const Backing&) = delete;
  ~Backing();

  /// From the cache of blocks, since fuse makes one for every large value.
  /// \{
  static void* operator new(std::size_t) { return PoolAllocator<Backing>().allocate(1); }
  static void operator delete(void* memory) {
    PoolAllocator<Backing>().deallocate(static_cast<Backing*>(memory), 1);
  }
  /// \}

  /// Takes memory on the host, from the factory if there is one.
  std::byte* allocate_on_host();

  /// Guards the members from `device` on, and the setting of the buffer's `start`. In a forked
  /// child it is a BackendError for what is on a device, as its holder may be gone.
  std::unique_lock<std::mutex> lock();

  std::shared_ptr<const void> owner;
  Index bytes = 0;
  const abi::Factory* factory = nullptr;
  std::byte* from_factory = nullptr;
  Block block;

  std::mutex mutex;
  int generation = runtime::fork_generation();
  /// Where the elements are, or where they will go if nothing else decides. Null for the host.
  const runtime::Driver* device = nullptr;
  bool is_placed = false;
  bool is_bound = false;  // see bind()
  void* on_device = nullptr;
  /// The other libraries that use the memory on the device, which meanwhile cannot move.
  std::atomic<int> sharers = 0;
  /// `on_device`, once it has been shared. Only then can another buffer alias it.
  std::atomic<std::byte*> shared_start = nullptr;
};

}  // namespace ndx
