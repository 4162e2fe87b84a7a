// The kernels for sorting, which is done on unsigned keys. The arrays are contiguous lines.
#pragma once

#include "kernels/elements/order.hpp"
#include "kernels/walk.hpp"

namespace ndx::cuda::kernels {

/// Makes the keys of elements. A complex one sorts by three in turn, the least significant first.
/// For that first, `order` is started unless it is null; the others go through the lines in it.
template <class In, class Key>
struct MakeKeys {
  Key key_of(In value) const {
    if constexpr (ComplexElement<In>) {
      return turn == 2 ? nan_class(value) : sort_key(turn == 0 ? value.imag : value.real, true);
    } else {
      return sort_key(value, order != nullptr);
    }
  }

  void run() const {
    const Int i = thread_number();
    if (i >= size) return;
    const Int start = length.quotient(i) * length.size;
    if (turn == 0 && order != nullptr) order[i] = i - start;
    keys[i] = key_of(convert<In>(in[turn == 0 ? i : start + order[i]])) ^ static_cast<Key>(flips);
  }

  const Stored<In>* in;
  Key* keys;
  Int* order;
  Int size;
  Divisor length;
  Int turn;
  Word flips;  // all the bits of a key, for a descending order
};

template <class Out, class Key>
struct ReadKeys {
  void run() const {
    const Int i = thread_number();
    if (i < size) out[i] = from_sort_key<Out>(static_cast<Unsigned<sizeof(Out)>>(keys[i] ^ flips));
  }

  const Key* keys;
  Stored<Out>* out;
  Int size;
  Word flips;
};

/// The longest line that one block sorts.
inline constexpr int sort_tile = 2048;

/// Batcher's bitonic network, made stable by the keys' places. A block takes as many lines as fill
/// its tile once each is padded to 2^`length_bits`. The values may be null.
template <class Key>
struct SortTiles {
  void run() const {
    NDX_SHARED Key tile[sort_tile];
    NDX_SHARED uint16 places[sort_tile];
    const int bits = static_cast<int>(length_bits), padded = 1 << bits;
    const Int first_line = block_number() * (sort_tile >> bits);
    const Int left = (lines - first_line) << bits;
    const int slots = left < sort_tile ? static_cast<int>(left) : sort_tile;
    const auto start_of = [&](int slot) { return (first_line + (slot >> bits)) * length; };
    for (int slot = thread_in_block(); slot < slots; slot += block_size) {
      const int place = slot & (padded - 1);
      tile[slot] = place < length ? keys[start_of(slot) + place] : highest<Key>();
      places[slot] = static_cast<uint16>(place);
    }
    meet_block();
    for (int run = 2; run <= padded; run *= 2) {
      for (int gap = run / 2; gap > 0; gap /= 2) {
        for (int pair = thread_in_block(); pair < slots / 2; pair += block_size) {
          const int i = 2 * pair - (pair & (gap - 1));
          const int j = gap == run / 2 ? i ^ (run - 1) : i + gap;
          const Key a = tile[i], b = tile[j];
          const uint16 of_a = places[i], of_b = places[j];
          if (a < b || (a == b && of_a < of_b)) continue;
          tile[i] = b;
          tile[j] = a;
          places[i] = of_b;
          places[j] = of_a;
        }
        meet_block();
      }
    }
    for (int slot = thread_in_block(); slot < slots; slot += block_size) {
      const Int start = start_of(slot), place = slot & (padded - 1);
      if (place >= length) continue;
      sorted_keys[start + place] = tile[slot];
      if (values != nullptr) sorted_values[start + place] = values[start + places[slot]];
    }
  }

  const Key* keys;
  Key* sorted_keys;
  const Int* values;
  Int* sorted_values;
  Int lines;
  Int length;
  Int length_bits;
};

}  // namespace ndx::cuda::kernels
