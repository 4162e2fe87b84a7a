#include "memory.hpp"

#include <bit>
#include <cstdlib>
#include <cstring>
#include <map>
#include <sstream>
#include <stdexcept>

namespace ndx::simulator {
namespace {

/// By their ends.
auto& block_starts = *new std::map<Word, Word>;
Word used = 0, latest_start = 0, latest_end = 0;

auto block_around(Word address, Word bytes) {
  const auto block = block_starts.upper_bound(address);
  if (block == block_starts.end() || address < block->second || address + bytes > block->first) {
    std::ostringstream message;
    message << "an access of " << bytes << " bytes at 0x" << std::hex << address
            << " is outside every allocation";
    throw std::out_of_range(message.str());
  }
  return block;
}

}  // namespace

int setting(const char* variable, int otherwise) {
  const char* const text = std::getenv(variable);
  return text != nullptr ? std::atoi(text) : otherwise;
}

Word total_bytes() { return static_cast<Word>(setting("NDX_SIMULATED_MEBIBYTES", 8192)) << 20; }
Word used_bytes() { return used; }

Word allocate(Word bytes) {
  void* memory = nullptr;
  if (used + bytes > total_bytes() || posix_memalign(&memory, 256, bytes) != 0) return 0;
  std::memset(memory, 0xFD, std::min(bytes, Word{64} << 20));
  const Word start = std::bit_cast<Word>(memory) | device_bit;
  block_starts[start + bytes] = start;
  used += bytes;
  return start;
}

void release(Word address) {
  const auto block = block_around(address, 1);
  if (block->second != address) throw std::invalid_argument("that address was not allocated");
  used -= block->first - address;
  block_starts.erase(block);
  latest_start = latest_end = 0;
  std::free(std::bit_cast<void*>(address ^ device_bit));
}

std::byte* on_host(Word address, Word bytes) {
  if (address < latest_start || address + bytes > latest_end)
    std::tie(latest_end, latest_start) = *block_around(address, bytes);
  return std::bit_cast<std::byte*>(address ^ device_bit);
}

}  // namespace ndx::simulator
