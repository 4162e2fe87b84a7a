#include "fortran/deep_stack.hpp"

#include <pthread.h>

#include <cstdint>
#include <exception>

#include "fortran/mappings.hpp"
#include "fortran/stacks.hpp"

namespace ndx::fortran {
namespace {

constexpr std::uintptr_t least_room = 512 << 10;

/// Where on its own stack a thread has room enough. A coroutine's stack lies outside.
struct RoomyPart {
  std::uintptr_t low = 0, high = 0;
};

RoomyPart find_roomy_part() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {1, 1};
  void* start = nullptr;
  std::size_t bytes = 0;
  pthread_attr_getstack(&attributes, &start, &bytes);
  pthread_attr_destroy(&attributes);
  const auto low = reinterpret_cast<std::uintptr_t>(start);
  return {low + least_room, low + bytes};
}

constinit BlockShelf deep_stacks(stack_bytes);

[[gnu::noinline]] void on_borrowed_stack(Body body) {
  namespace context = boost::context;
  void* block = deep_stacks.take();
  std::exception_ptr failure;
  context::fiber(std::allocator_arg, LentStack{block}, [&](context::fiber&& caller) {
    try {
      body();
    } catch (...) {
      failure = std::current_exception();
    }
    return std::move(caller);
  }).resume();
  deep_stacks.put_back(block);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

void on_deep_stack(Body body) {
  constinit thread_local RoomyPart roomy;
  if (roomy.high == 0) roomy = find_roomy_part();
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  here >= roomy.low&& here < roomy.high ? body() : on_borrowed_stack(body);
}

}  // namespace ndx::fortran
