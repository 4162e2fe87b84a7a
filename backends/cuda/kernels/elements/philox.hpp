// The random bytes of one chunk, as abi/primitives/generation.hpp lays them out.
#pragma once

#include "kernels/elements/types.hpp"

namespace ndx::cuda::kernels {

inline constexpr int random_chunk = 1024;
/// The blocks of 16 bytes in half a group.
inline constexpr int half_group = 8;

struct RandomKey {
  /// Block `number` of a chunk, by Philox4x32-10.
  template <class Bits>
  Several<Bits, 16 / sizeof(Bits)> block(Word chunk, Word number) const {
    chunk += number >> 32;
    uint32 x0 = static_cast<uint32>(number), x1 = static_cast<uint32>(chunk);
    uint32 x2 = static_cast<uint32>(chunk >> 32), x3 = static_cast<uint32>(words[2]);
    NDX_UNROLLED
    for (uint32 round = 0; round < 10; ++round) {
      const Word first = Word{x0} * 0xD2511F53, second = Word{x2} * 0xCD9E8D57;
      x0 = static_cast<uint32>(second >> 32) ^ x1 ^
           (static_cast<uint32>(words[0]) + round * 0x9E3779B9);
      x2 = static_cast<uint32>(first >> 32) ^ x3 ^
           (static_cast<uint32>(words[1]) + round * 0xBB67AE85);
      x1 = static_cast<uint32>(second);
      x3 = static_cast<uint32>(first);
    }
    return std::bit_cast<Several<Bits, 16 / sizeof(Bits)>>(Several<uint32, 4>{x0, x1, x2, x3});
  }

  /// Word `number` of a chunk's 64-bit words.
  NDX_OUTLINED Word word(Word chunk, Word number) const {
    const auto pair = block<Word>(chunk, number / 2);
    return number % 2 == 0 ? pair.at[0] : pair.at[1];
  }

  Word words[3];
};

/// The 64-bit words of a chunk, one after another.
struct RandomWords {
  Word next() { return key.word(chunk, used++); }

  /// Evenly from 0 up to but without `bound`, by Lemire's method.
  Word below(Word bound) {
    Word word = next();
    if (word * bound < bound) {
      const Word surplus = (0 - bound) % bound;
      while (word * bound < surplus) word = next();
    }
    return high_product(word, bound);
  }

  RandomKey key;
  Word chunk;
  Word used = 0;
};

}  // namespace ndx::cuda::kernels
