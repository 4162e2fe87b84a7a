// Large blocks of address space, whose pages cost nothing until they are touched.
#pragma once

#include <atomic>
#include <cstddef>

namespace ndx::fortran {

/// A block between two pages that cannot be touched. If the system refuses it even after ndx has
/// released what it keeps, null.
void* map_block(std::size_t bytes);
void unmap_block(void* block, std::size_t bytes);

/// Whether a limit such as `ulimit -v` applies.
bool is_address_space_capped();
/// Whether such a block could be had just now.
bool has_room(std::size_t bytes);

/// Blocks of one size that threads borrow. It takes no lock, and keeps them for ever.
class BlockShelf {
public:
  explicit constexpr BlockShelf(std::size_t bytes) : bytes_(bytes) {}

  /// Mostly the one that this thread had last. Throws std::bad_alloc.
  void* take();
  void put_back(void* block);

private:
  struct alignas(64) Place {
    std::atomic<void*> block = nullptr;
  };
  static constexpr unsigned place_count = 256;

  std::size_t bytes_;
  Place places_[place_count];
};

}  // namespace ndx::fortran
