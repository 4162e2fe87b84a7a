// The simulated GPU's memory. Its addresses are of a kind that the processor refuses, so a stray
// access by the host crashes.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ndx::simulator {

using Word = std::uint64_t;

inline constexpr Word device_bit = Word{1} << 62;

/// Full of rubbish. Returns 0 if the card has no room.
Word allocate(Word bytes);
void release(Word address);
Word total_bytes();
Word used_bytes();

/// Throws unless the bytes lie within one allocation.
std::byte* on_host(Word address, Word bytes);

int setting(const char* variable, int otherwise);

}  // namespace ndx::simulator
