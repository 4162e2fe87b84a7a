#include "array/mappings.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>

namespace ndx {
namespace {

constinit std::mutex mappings_mutex;
/// Read without the lock, so that a program with no two mappings never takes it.
constinit std::atomic<std::size_t> mapping_count = 0;

[[maybe_unused]] const int mapping_fork_handlers =
    pthread_atfork([] { mappings_mutex.lock(); }, [] { mappings_mutex.unlock(); },
                   [] { mappings_mutex.unlock(); });

Index address_of(const void* pointer) { return reinterpret_cast<std::intptr_t>(pointer); }

/// By the address of their last byte. It is never destroyed, as a static array may outlive it.
std::map<Index, Mapping>& live_mappings() {
  static auto* const mappings = new std::map<Index, Mapping>;
  return *mappings;
}

const Mapping* mapping_at(const std::byte* byte) {
  const auto found = live_mappings().lower_bound(address_of(byte));
  const bool holds =
      found != live_mappings().end() && address_of(found->second.start) <= address_of(byte);
  return holds ? &found->second : nullptr;
}

}  // namespace

std::shared_ptr<void> map_descriptor(int descriptor, Index size, bool writable, bool shared) {
  struct stat file {};
  if (fstat(descriptor, &file) != 0) return nullptr;
  void* start = mmap(nullptr, size, PROT_READ | (writable ? PROT_WRITE : 0),
                     shared ? MAP_SHARED : MAP_PRIVATE | MAP_NORESERVE, descriptor, 0);
  if (start == MAP_FAILED) return nullptr;
  const Index last = address_of(start) + size - 1;
  std::shared_ptr<void> owner(start, [size, last](void* mapped) {
    if (const std::scoped_lock lock(mappings_mutex); mapping_count > 0) {
      mapping_count -= live_mappings().erase(last);
    }
    munmap(mapped, size);
  });
  const std::scoped_lock lock(mappings_mutex);
  live_mappings()[last] = {
      static_cast<std::byte*>(start), size, writable, shared, file.st_dev, file.st_ino};
  ++mapping_count;
  return owner;
}

std::vector<Mapping> mappings_of(const struct stat& file) {
  std::vector<Mapping> found;
  if (mapping_count == 0) return found;
  const std::scoped_lock lock(mappings_mutex);
  for (const auto& [last, mapping] : live_mappings()) {
    if (mapping.device == file.st_dev && mapping.inode == file.st_ino) found.push_back(mapping);
  }
  return found;
}

std::optional<Index> alias_distance(const std::byte* a, const std::byte* b) {
  if (mapping_count < 2) return std::nullopt;
  const std::scoped_lock lock(mappings_mutex);
  const Mapping* first = mapping_at(a);
  const Mapping* second = mapping_at(b);
  if (first == nullptr || second == nullptr || first->device != second->device ||
      first->inode != second->inode) {
    return std::nullopt;
  }
  // A private mapping shows the writes to its file, in the pages that it has not changed itself.
  if (!(first->is_shared && second->is_shared) && !first->writes_file() && !second->writes_file()) {
    return std::nullopt;
  }
  return address_of(first->start) - address_of(second->start);
}

}  // namespace ndx
