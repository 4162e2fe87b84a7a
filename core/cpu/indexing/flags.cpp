#include "cpu/indexing/flags.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>
#include <numeric>

#include "array/access.hpp"
#include "array/blocks.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"

namespace ndx::cpu {
namespace {

constexpr Index flag_lanes = 32;
/// In a block of this many flags, no lane counts past a byte.
constexpr Index flag_block = 128 * flag_lanes;

Index count_in_block(const NDArray& mask, Index block) {
  const std::uint8_t* flags = elements_of<std::uint8_t>(mask) + block * flag_block;
  const Index size = std::min(flag_block, mask.size() - block * flag_block);
  std::uint8_t lanes[flag_lanes] = {};
  Index i = 0;
  for (; i + flag_lanes <= size; i += flag_lanes) {
#pragma omp simd
    for (Index lane = 0; lane < flag_lanes; ++lane)
      lanes[lane] = static_cast<std::uint8_t>(lanes[lane] + (flags[i + lane] != 0));
  }
  int count = std::accumulate(lanes, lanes + flag_lanes, 0);
  for (; i < size; ++i) count += flags[i] != 0;
  return count;
}

/// 64 flags, as one bit each.
std::uint64_t flag_bits(const std::uint8_t* flags) {
  constexpr std::uint64_t low_bits = 0x7F7F7F7F7F7F7F7F;
  std::uint64_t bits = 0;
#pragma GCC unroll 8
  for (int i = 0; i < 64; i += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, flags + i, sizeof eight);
    if constexpr (std::endian::native == std::endian::big) eight = __builtin_bswap64(eight);
    // The top bit of each byte says whether that is not 0, and the product collects those bits.
    const std::uint64_t tops = (((eight & low_bits) + low_bits) | eight) & ~low_bits;
    bits |= (tops * 0x0002040810204081 >> 56) << i;
  }
  return bits;
}

/// Lists the true flags from `i` up to `end`, as far as there is room before `stop`.
void list_in_block(const std::uint8_t* flags, Index i, Index end, Index* next, const Index* stop) {
  for (; i + 64 <= end && next != stop; i += 64) {
    std::uint64_t bits = flag_bits(flags + i);
    if (~bits == 0 && stop - next >= 64) {
      std::iota(next, next + 64, i);
      next += 64;
      continue;
    }
    for (; bits != 0 && next != stop; bits &= bits - 1) *next++ = i + std::countr_zero(bits);
  }
  // A position that is not wanted is overwritten, which costs less than a branch.
  for (; i < end && next != stop; ++i) {
    *next = i;
    next += flags[i] != 0;
  }
}

}  // namespace

Index count_true(const NDArray& mask) {
  std::atomic<Index> total = 0;
  parallel_for(divide_up(mask.size(), flag_block), threads_for(mask.size()),
               [&](Index first, Index end) {
                 Index count = 0;
                 for (Index block = first; block < end; ++block)
                   count += count_in_block(mask, block);
                 total += count;
               });
  return total;
}

void list_true(std::string_view operation, const NDArray& mask, const NDArray& out) {
  // Each block is counted first, so that threads know where its positions go.
  const Index blocks = divide_up(mask.size(), flag_block);
  const Index table_bytes = (blocks + 1) * Index{sizeof(Index)};
  Scratch scratch(table_bytes);
  auto* starts = reinterpret_cast<Index*>(scratch.take(table_bytes));
  starts[0] = 0;
  parallel_for(blocks, threads_for(mask.size()), [&](Index first, Index end) {
    for (Index block = first; block < end; ++block) starts[block + 1] = count_in_block(mask, block);
  });
  std::partial_sum(starts, starts + blocks + 1, starts);
  if (starts[blocks] != out.size()) {
    fail<ValueError>(operation, starts[blocks], " elements are not zero, but ", out.size(),
                     " were counted; do not write to the array meanwhile");
  }
  auto* positions = elements_of<Index>(out);
  const int threads = threads_for(mask.size() + out.size() * Index{sizeof(Index)});
  parallel_for(blocks, threads, [&](Index first, Index end) {
    for (Index block = first; block < end; ++block) {
      list_in_block(elements_of<std::uint8_t>(mask), block * flag_block,
                    std::min(mask.size(), (block + 1) * flag_block), positions + starts[block],
                    positions + starts[block + 1]);
    }
  });
}

}  // namespace ndx::cpu
