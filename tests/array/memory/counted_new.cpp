#include "array/memory/counted_new.hpp"

#include <atomic>
#include <cstdlib>
#include <limits>
#include <new>

namespace {

constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();
std::atomic<std::int64_t> made{0};
thread_local std::int64_t made_here = 0;
std::atomic<std::int64_t> live{0};
std::atomic<std::int64_t> first_failing{never};

}  // namespace

void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  void* memory = made++ < first_failing ? std::malloc(bytes > 0 ? bytes : 1) : nullptr;
  ++made_here;
  live += memory != nullptr;
  return memory;
}

void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}

void operator delete(void* memory) noexcept {
  live -= memory != nullptr;
  std::free(memory);
}

void* operator new[](std::size_t bytes) { return operator new(bytes); }
void* operator new[](std::size_t bytes, const std::nothrow_t&) noexcept {
  return operator new(bytes, std::nothrow);
}
void operator delete(void* memory, std::size_t) noexcept { operator delete(memory); }
void operator delete[](void* memory) noexcept { operator delete(memory); }
void operator delete[](void* memory, std::size_t) noexcept { operator delete(memory); }

namespace ndx::test {

std::int64_t allocations() { return made_here; }
std::int64_t live_allocations() { return live; }
void fail_from(std::int64_t n) { first_failing = made + n; }
void stop_failing() { first_failing = never; }

}  // namespace ndx::test
