#include "sealed/headroom.hpp"

#include <atomic>
#include <mutex>
#include <new>

#include "fortran/mappings.hpp"
#include "fortran/vendor.hpp"
#include "sealed/team.hpp"

namespace ndx::fortran {
namespace {

constexpr std::size_t share_bytes = 24 << 20;

constinit std::mutex shares_mutex;
constinit void* last_share = nullptr;  // each starts with the address of the one before
constinit std::atomic<int> mapped_shares = 0;
constinit std::atomic<int> claimed_shares = 0;

// These two need the lock.

bool map_share() {
  void* share = map_block(share_bytes);
  if (share == nullptr) return false;
  *static_cast<void**>(share) = last_share;
  last_share = share;
  ++mapped_shares;
  return true;
}

bool unmap_share() {
  if (last_share == nullptr) return false;
  --mapped_shares;
  void* share = last_share;
  last_share = *static_cast<void**>(share);
  unmap_block(share, share_bytes);
  return true;
}

/// All of them, or no more than there were.
bool map_shares(int count) {
  const std::scoped_lock lock(shares_mutex);
  const int before = mapped_shares;
  while (mapped_shares < count && map_share()) continue;
  if (mapped_shares >= count) return true;
  while (mapped_shares > before) unmap_share();
  return false;
}

bool spend_share() {
  const std::scoped_lock lock(shares_mutex);
  return unmap_share();
}

}  // namespace

Headroom::Headroom(int shares) : shares_(shares) {
  const int claimed = claimed_shares += shares;
  is_held_ = claimed <= mapped_shares || map_shares(claimed);
}

Headroom::~Headroom() { claimed_shares -= shares_; }

extern "C" {

void* __real_malloc(std::size_t bytes);

void* __wrap_malloc(std::size_t bytes) {
  void* memory = __real_malloc(bytes);
  if (memory != nullptr || bytes == 0 || lent_host == nullptr) return memory;
  host().release_memory();
  do {
    memory = __real_malloc(bytes);
  } while (memory == nullptr && spend_share());
  if (memory == nullptr && team::member() < 0) throw std::bad_alloc();
  return memory;
}
}

}  // namespace ndx::fortran
