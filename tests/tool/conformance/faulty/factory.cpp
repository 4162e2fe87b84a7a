#include <cstdlib>
#include <cstring>

#include "tool/conformance/faulty/faults.hpp"

namespace ndx::test {
namespace {

using Count = std::int64_t;

template <Count Offset>
void* allocate(void*, Count bytes) {
  auto* memory = static_cast<char*>(std::aligned_alloc(64, (bytes + Offset + 63) / 64 * 64));
  return memory != nullptr ? memory + Offset : nullptr;
}

template <Count Offset>
void release(void*, void* memory, Count) {
  std::free(static_cast<char*>(memory) - Offset);
}

template <Count Extra>
void fill(void*, void* memory, Count count, const void* element, Count element_bytes) {
  for (Count i = 0; i < count + Extra; ++i) {
    std::memcpy(static_cast<char*>(memory) + i * element_bytes, element, element_bytes);
  }
}

template <Count Unit>
void copy(void*, void* to, const void* from, Count bytes) {
  std::memcpy(to, from, bytes / Unit * Unit);
}

}  // namespace

abi::Factory make_factory(std::string_view fault) {
  const bool misaligned = fault == "misaligned_memory";
  return {sizeof(abi::Factory),
          nullptr,
          misaligned ? allocate<16> : allocate<0>,
          misaligned ? release<16> : release<0>,
          fault == "fill_overrun" ? fill<1> : fill<0>,
          fault == "copy_drops_tail" ? copy<8> : copy<1>};
}

}  // namespace ndx::test
