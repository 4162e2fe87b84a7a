// A vector quicksort. Highway's own would ignore NDX_SIMD, and offers no single split, which
// threads and selection need.
#include "cpu/kernels/sorting.hpp"

#include <algorithm>
#include <array>

#include "cpu/kernels/dispatch.hpp"
#include "cpu/kernels/tiles.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/sorting.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

template <class Key>
[[maybe_unused]] constexpr Key greatest = std::numeric_limits<Key>::max();

#if NDX_HAS_VECTORS
template <class Key>
constexpr int lanes = hn::MaxLanes(hn::ScalableTag<Key>());
template <class Key>
constexpr Index longest_network = 16 * lanes<Key>;

/// Orders every pair of keys whose numbers differ by the bits of `pattern`. Key number k is in lane
/// k / count of vector k % count, so that most steps of a network need no shuffle.
template <class Key, int count, int pattern>
HWY_INLINE void order_pairs(Vector<Key>* v) {
  const hn::ScalableTag<Key> tag;
  constexpr int across = pattern % count;
  constexpr unsigned within = pattern / count;
  const auto lane = hn::Iota(tag, 0);
  const auto partners = hn::IndicesFromVec(tag, hn::Xor(lane, hn::Set(tag, within)));
  const auto is_upper = hn::TestBit(lane, hn::Set(tag, std::bit_floor(within | 1)));
  HWY_UNROLL(16)
  for (int i = 0; i < count; ++i) {
    const int j = i ^ across;
    if (j < i) continue;
    const auto other = within == 0 ? v[j] : hn::TableLookupLanes(v[j], partners);
    const auto least = hn::Min(v[i], other);
    const auto most = hn::Max(v[i], other);
    v[j] =
        within == 0 ? most : hn::TableLookupLanes(hn::IfThenElse(is_upper, least, most), partners);
    v[i] = within == 0 ? least : hn::IfThenElse(is_upper, most, least);
  }
}

/// Batcher's bitonic network, from the merge of runs of `run` keys at step `distance` onwards.
template <class Key, int count, int run = 1, int distance = 1>
HWY_INLINE void bitonic_network(Vector<Key>* v) {
  order_pairs<Key, count, distance == run ? 2 * run - 1 : distance>(v);
  if constexpr (distance > 1) {
    bitonic_network<Key, count, run, distance / 2>(v);
  } else if constexpr (2 * run < count * lanes<Key>) {
    bitonic_network<Key, count, 2 * run, 2 * run>(v);
  }
}

/// Sorts from one vector of keys to `count` of them. No access reaches past the keys.
template <class Key, int count>
HWY_NOINLINE void sort_in_registers(Key* keys, Index size) {
  const hn::ScalableTag<Key> tag;
  constexpr Index width = lanes<Key>;
  Vector<Key> v[count];
  HWY_UNROLL(16)
  for (Index i = 0; i < count; ++i) {
    const Index start = std::min(i * width, size - width);
    const auto is_repeat =
        hn::Lt(hn::Iota(tag, 0), hn::Set(tag, static_cast<Key>(i * width - start)));
    v[i] = hn::IfThenElse(is_repeat, hn::Set(tag, greatest<Key>), hn::LoadU(tag, keys + start));
  }
  bitonic_network<Key, count>(v);
  // Each unzipping rotates the bits of a key's place by one, until the place is its number.
  HWY_UNROLL(4)
  for (Index done = 1; done < width; done *= 2) {
    Vector<Key> unzipped[count];
    HWY_UNROLL(8)
    for (Index i = 0; i < count / 2; ++i) {
      unzipped[i] = hn::ConcatEven(tag, v[2 * i + 1], v[2 * i]);
      unzipped[count / 2 + i] = hn::ConcatOdd(tag, v[2 * i + 1], v[2 * i]);
    }
    HWY_UNROLL(16)
    for (Index i = 0; i < count; ++i) v[i] = unzipped[i];
  }
  HWY_ALIGN Key sorted[count * width];
  HWY_UNROLL(16)
  for (Index i = 0; i < count; ++i) hn::Store(v[i], tag, sorted + i * width);
  HWY_UNROLL(16)
  for (Index i = 0; i < count; ++i) {
    const Index start = std::min(i * width, size - width);
    hn::StoreU(hn::LoadU(tag, sorted + start), tag, keys + start);
  }
}

template <class Key>
void sort_short(Key* keys, Index size) {
  constexpr Index width = lanes<Key>;
  if (size > 8 * width) return sort_in_registers<Key, 16>(keys, size);
  if (size > 4 * width) return sort_in_registers<Key, 8>(keys, size);
  if (size >= width) return sort_in_registers<Key, 4>(keys, size);
  Key padded[width];
  std::fill(std::copy_n(keys, size, padded), padded + width, greatest<Key>);
  sort_in_registers<Key, 4>(padded, width);
  std::copy_n(padded, size, keys);
}

/// For each mask of up to 8 lanes, the order of 32-bit words that puts the chosen lanes first.
template <int width, int words>
alignas(32) constexpr auto chosen_first = [] {
  std::array<std::array<std::int32_t, words>, 1 << width> orders{};
  for (int mask = 0; mask < 1 << width; ++mask) {
    int place = 0;
    for (const int wanted : {1, 0}) {
      for (int word = 0; word < words; ++word) {
        if ((mask >> (word * width / words) & 1) == wanted) orders[mask][place++] = word;
      }
    }
  }
  return orders;
}();

/// Moves the keys below the pivot to the front, and counts them. Keys set aside from both ends
/// leave room for whole vectors to be stored on either side.
template <class Key>
Index partition(Key* keys, Index size, Key pivot) {
  const hn::ScalableTag<Key> tag;
  constexpr Index width = lanes<Key>;
  constexpr Index batch = 4 * width;
  const auto pivots = hn::Set(tag, pivot);
  Key* low = keys;
  Key* high = keys + size;
  const auto place = [&](Vector<Key> v) HWY_ATTR {
    const auto is_below = hn::Lt(v, pivots);
    const auto below = static_cast<Index>(hn::CountTrue(tag, is_below));
    if constexpr (width > 8) {
      hn::StoreU(hn::Compress(v, is_below), tag, low);
      hn::StoreU(hn::Reverse(tag, hn::Compress(v, hn::Not(is_below))), tag, high - width);
    } else {
      // Under g++, Highway 1.0's Compress copies its table to the stack at every call.
      const hn::Repartition<std::int32_t, decltype(tag)> words;
      std::uint8_t mask[8];
      hn::StoreMaskBits(tag, is_below, mask);
      const auto order =
          hn::SetTableIndices(words, chosen_first<width, lanes<std::int32_t>>[mask[0]].data());
      const auto packed = hn::BitCast(tag, hn::TableLookupLanes(hn::BitCast(words, v), order));
      hn::StoreU(packed, tag, low);
      hn::StoreU(packed, tag, high - width);
    }
    low += below;
    high -= width - below;
  };

  Key aside[3 * batch];
  const Index front = batch + size % batch;
  std::memcpy(aside, keys + size - batch, batch * sizeof(Key));
  std::memcpy(aside + batch, keys, 2 * batch * sizeof(Key));
  const Key* unread = keys + front;
  const Key* unread_end = keys + size - batch;
  while (unread != unread_end) {
    const bool from_front = unread - low < high - unread_end;
    const Key* source = from_front ? unread : unread_end - batch;
    unread += from_front ? batch : 0;
    unread_end -= from_front ? 0 : batch;
    Vector<Key> v[4];
    HWY_UNROLL(4)
    for (Index i = 0; i < 4; ++i) v[i] = hn::LoadU(tag, source + i * width);
    HWY_UNROLL(4)
    for (Index i = 0; i < 4; ++i) place(v[i]);
  }
  Index left = batch + front;
  while (left % width != 0) {
    const Key key = aside[--left];
    *low = high[-1] = key;
    low += key < pivot;
    high -= key >= pivot;
  }
  for (Index i = width; i < left; i += width) place(hn::LoadU(tag, aside + i));
  // Both stores of the last vector would hit the same keys, so it goes through a buffer.
  Key* const gap = low;
  low = aside + width;
  high = low + 2 * width;
  place(hn::LoadU(tag, aside));
  const Index below = low - (aside + width);
  const auto lower = hn::LoadU(tag, aside + width);
  const auto upper = hn::LoadU(tag, aside + 2 * width);
  hn::StoreU(hn::IfThenElse(hn::FirstN(tag, below), lower, upper), tag, gap);
  return gap + below - keys;
}

template <class Key>
Split split(Key* keys, Index size);

template <class Key>
void quicksort(Key* keys, Index size, int depth_left) {
  while (size > longest_network<Key>) {
    if (--depth_left < 0) return std::sort(keys, keys + size);
    const Split middle = split(keys, size);
    quicksort(keys, middle.begin, depth_left);
    keys += middle.end;
    size -= middle.end;
  }
  if (size > 1) sort_short(keys, size);
}

template <class Key>
void sort_row(Key* keys, Index size) {
  quicksort(keys, size, 2 * static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size))));
}

template <class Key>
Key choose_pivot(const Key* keys, Index size) {
  const auto median_of_three = [](const Key* first, Index step) {
    return std::clamp(first[0], std::min(first[step], first[2 * step]),
                      std::max(first[step], first[2 * step]));
  };
  if (size < 4096) {
    const Index step = size / 9;
    const Key medians[] = {median_of_three(keys, step), median_of_three(keys + 3 * step, step),
                           median_of_three(keys + 6 * step, step)};
    return median_of_three(medians, 1);
  }
  Key samples[255];
  const Index count = size < 65536 ? 31 : 255;
  const Index step = (size / count - 1) | 1;
  for (Index i = 0; i < count; ++i) samples[i] = keys[i * step];
  sort_row(samples, count);
  return samples[count / 2];
}

template <class Key>
Split split(Key* keys, Index size) {
  const Key pivot = choose_pivot(keys, size);
  const Index below = partition(keys, size, pivot);
  if (below > 0) return {below, below};
  return {0, pivot == greatest<Key> ? size : partition<Key>(keys, size, pivot + 1)};
}
#else
template <class Key>
void sort_row(Key* keys, Index size) {
  std::sort(keys, keys + size);
}

template <class Key>
Split split(Key* keys, Index size) {
  std::nth_element(keys, keys + size / 2, keys + size);
  return {size / 2, size / 2 + 1};
}
#endif

constexpr Index longest_across = 24;
constexpr Index rows_across = 128;

/// Sorts the columns of a tile by Batcher's merge exchange, a whole row of the tile at a time.
template <class Key>
void sort_across(Key* tile, Index length) {
  const auto top = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(length - 1)));
  for (Index bit = top; bit > 0; bit /= 2) {
    for (Index q = top, wanted = 0, distance = bit; q >= bit; distance = q - bit, q /= 2) {
      for (Index i = 0; i + distance < length; ++i) {
        if ((i & bit) != wanted) continue;
        Key* lower = tile + i * rows_across;
        Key* upper = lower + distance * rows_across;
        NDX_KEEP_AS_LOOP
        for (Index k = 0; k < rows_across; ++k) {
          const Key a = lower[k];
          const Key b = upper[k];
          lower[k] = a < b ? a : b;
          upper[k] = a < b ? b : a;
        }
      }
      wanted = bit;
    }
  }
}

template <class Key>
void sort_rows(Key* keys, Index rows, Index length) {
  if (length < 2) return;
  if (length > longest_across || rows < 16) {
    for (Index row = 0; row < rows; ++row) sort_row(keys + row * length, length);
    return;
  }
  const TileCopy copy = tile_copy(sizeof(Key));
  alignas(64) Key tile[longest_across * rows_across];
  std::fill_n(tile, length * rows_across, 0);
  for (Index row = 0; row < rows; row += rows_across) {
    const Index count = std::min(rows_across, rows - row);
    copy(tile, {rows_across, 1}, keys + row * length, {1, length}, length, count);
    sort_across(tile, length);
    copy(keys + row * length, {length, 1}, tile, {1, rows_across}, count, length);
  }
}

template <class Key>
void list_loops(SortLoops<Key>& loops) {
  loops = {sort_rows<Key>, split<Key>};
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

template <class Key>
const SortLoops<Key>& sort_loops() {
  static const SortLoops<Key> best = [] {
    SortLoops<Key> loops;
    NDX_BEST_COPY(list_loops<Key>)(loops);
    return loops;
  }();
  return best;
}

template const SortLoops<std::int32_t>& sort_loops();
template const SortLoops<std::int64_t>& sort_loops();

}  // namespace ndx::kernels
#endif
