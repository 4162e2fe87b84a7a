#include "fortran/mappings.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <new>

#include "fortran/vendor.hpp"

namespace ndx::fortran {
namespace {

/// A multiple of every page size.
constexpr std::size_t guard_bytes = 64 << 10;

void* try_to_map(std::size_t bytes) {
  void* whole = mmap(nullptr, bytes + 2 * guard_bytes, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (whole == MAP_FAILED) return nullptr;
  void* block = static_cast<std::byte*>(whole) + guard_bytes;
  if (mprotect(block, bytes, PROT_READ | PROT_WRITE) == 0) return block;
  unmap_block(block, bytes);
  return nullptr;
}

unsigned number_of_thread() {
  static constinit std::atomic<unsigned> threads = 0;
  constinit thread_local unsigned number = 0;
  return number != 0 ? number : number = ++threads;
}

}  // namespace

void* map_block(std::size_t bytes) {
  if (void* block = try_to_map(bytes)) return block;
  host().release_memory();
  return try_to_map(bytes);
}

void unmap_block(void* block, std::size_t bytes) {
  munmap(static_cast<std::byte*>(block) - guard_bytes, bytes + 2 * guard_bytes);
}

bool is_address_space_capped() {
  rlimit whole{}, data{};
  return (getrlimit(RLIMIT_AS, &whole) == 0 && whole.rlim_cur != RLIM_INFINITY) ||
         (getrlimit(RLIMIT_DATA, &data) == 0 && data.rlim_cur != RLIM_INFINITY);
}

bool has_room(std::size_t bytes) {
  void* block = map_block(bytes);
  if (block != nullptr) unmap_block(block, bytes);
  return block != nullptr;
}

void* BlockShelf::take() {
  for (unsigned first = number_of_thread(), k = 0; k < place_count; ++k) {
    std::atomic<void*>& place = places_[(first + k) % place_count].block;
    if (place.load(std::memory_order_relaxed) == nullptr) continue;
    if (void* block = place.exchange(nullptr)) return block;
  }
  if (void* block = map_block(bytes_)) return block;
  throw std::bad_alloc();
}

void BlockShelf::put_back(void* block) {
  for (unsigned first = number_of_thread(), k = 0; k < place_count; ++k) {
    void* none = nullptr;
    if (places_[(first + k) % place_count].block.compare_exchange_strong(none, block)) return;
  }
  unmap_block(block, bytes_);
}

}  // namespace ndx::fortran
