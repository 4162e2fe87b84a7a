// The device's memory. Its addresses fault when they are touched; the bytes are elsewhere.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <mutex>

#include "ndx/abi/primitives.hpp"

namespace ndx::test_device {

struct Block {
  std::byte* address;
  std::byte* bytes;
  abi::Int size;
};

/// Any thread may use it. A range that is not all in one live block is a std::out_of_range.
class Memory {
public:
  /// Its bytes are all ones, which is NaN in every float dtype.
  void* allocate(abi::Int size);
  /// Ends the life of a block, whose bytes last until `recycle`.
  Block retire(void* address, abi::Int size);
  void recycle(const Block& block);

  /// Where the bytes really are.
  /// \{
  std::byte* translate(const void* address, abi::Int size);
  void* translate(const abi::Array& array);
  /// \}

private:
  std::byte* take_addresses(std::size_t span);
  std::byte* translate(const void* address, abi::Int first, abi::Int end);

  std::mutex mutex_;
  std::map<std::uintptr_t, Block> live_;
  /// By span. The oldest is used first, so that a stale address stays dead for long.
  std::map<std::size_t, std::deque<std::byte*>> spare_addresses_;
  abi::Int used_ = 0;
};

}  // namespace ndx::test_device
