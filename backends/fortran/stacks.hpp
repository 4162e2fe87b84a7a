// Stacks for a vendor's code, some of whose functions want hundreds of KiB.
#pragma once

#include <boost/context/fiber.hpp>
#include <cstddef>

namespace ndx::fortran {

inline constexpr std::size_t stack_bytes = 4 << 20;

/// Lets a fiber run on a block of stack_bytes that stays its lender's.
struct LentStack {
  boost::context::stack_context allocate() const {
    boost::context::stack_context stack;
    stack.size = stack_bytes;
    stack.sp = static_cast<std::byte*>(block) + stack_bytes;
    return stack;
  }
  void deallocate(boost::context::stack_context&) const noexcept {}

  void* block;
};

}  // namespace ndx::fortran
