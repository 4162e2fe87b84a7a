#include "memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <sstream>

#include "ndx/sdk/task.hpp"

namespace ndx::test_device {
namespace {

constexpr std::size_t alignment = 64;
/// Smaller spans share a mapping of this size.
constexpr std::size_t least_mapping = std::size_t{1} << 20;

/// The addresses that a block takes, with dead ones after its end.
std::size_t span_of(abi::Int size) {
  const std::size_t padded = static_cast<std::size_t>(size) + alignment;
  return padded > least_mapping ? padded : std::bit_ceil(padded);
}

/// Every byte is written at once, so the system's readiness to overcommit is no guide.
abi::Int capacity() {
  static const abi::Int bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2;
  return bytes;
}

[[noreturn]] void refuse_range(const void* address, abi::Int first, abi::Int end,
                               const char* fault) {
  std::ostringstream message;
  message << "bytes " << first << " to " << end << " from " << address << " are not " << fault;
  throw std::out_of_range(message.str());
}

}  // namespace

std::byte* Memory::take_addresses(std::size_t span) {
  const auto map = [](std::size_t size) {
    void* start =
        mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    return static_cast<std::byte*>(start);
  };
  if (span > least_mapping) return map(span);
  std::deque<std::byte*>& spare = spare_addresses_[span];
  if (spare.empty()) {
    std::byte* start = map(least_mapping);
    for (std::size_t at = 0; at < least_mapping; at += span) spare.push_back(start + at);
  }
  std::byte* address = spare.front();
  spare.pop_front();
  return address;
}

void* Memory::allocate(abi::Int size) {
  if (size <= 0) throw std::invalid_argument("it was asked for " + std::to_string(size) + " bytes");
  std::unique_lock lock(mutex_);
  if (size > capacity() - used_) throw std::bad_alloc();
  Block block{take_addresses(span_of(size)), nullptr, size};
  used_ += size;
  lock.unlock();
  block.bytes =
      static_cast<std::byte*>(::operator new (size, std::align_val_t{alignment}, std::nothrow));
  if (block.bytes == nullptr) {
    recycle(block);
    throw std::bad_alloc();
  }
  std::memset(block.bytes, 0xff, size);
  lock.lock();
  live_[reinterpret_cast<std::uintptr_t>(block.address)] = block;
  return block.address;
}

Block Memory::retire(void* address, abi::Int size) {
  const std::scoped_lock lock(mutex_);
  const auto found = live_.find(reinterpret_cast<std::uintptr_t>(address));
  if (found == live_.end() || found->second.size != size)
    refuse_range(address, 0, size, "a live block, and so cannot be released");
  return live_.extract(found).mapped();
}

void Memory::recycle(const Block& block) {
  ::operator delete (block.bytes, std::align_val_t{alignment});
  const std::size_t span = span_of(block.size);
  const std::scoped_lock lock(mutex_);
  used_ -= block.size;
  if (span > least_mapping) {
    munmap(block.address, span);
  } else {
    spare_addresses_[span].push_back(block.address);
  }
}

std::byte* Memory::translate(const void* address, abi::Int first, abi::Int end) {
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  const std::scoped_lock lock(mutex_);
  if (auto found = live_.upper_bound(number); found != live_.begin()) {
    const auto& [start, block] = *--found;
    const auto offset = static_cast<abi::Int>(number - start);
    if (first < end && offset + first >= 0 && end <= block.size - offset)
      return block.bytes + offset;
  }
  refuse_range(address, first, end, "within a live block of this device");
}

std::byte* Memory::translate(const void* address, abi::Int size) {
  return translate(address, 0, size);
}

void* Memory::translate(const abi::Array& array) {
  if (sdk::size_of(array) == 0) return nullptr;
  abi::Int first = 0;
  abi::Int last = 0;
  for (int axis = 0; axis < array.rank; ++axis)
    (array.strides[axis] < 0 ? first : last) += (array.shape[axis] - 1) * array.strides[axis];
  return translate(array.data, first * itemsize(array.dtype), (last + 1) * itemsize(array.dtype));
}

}  // namespace ndx::test_device
