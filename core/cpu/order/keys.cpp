#include "cpu/order/keys.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

#include "base/shapes.hpp"

namespace ndx::cpu {
namespace {

constexpr Index block_elements = 4096;
/// What one thread takes of a slab.
constexpr Index slab_elements = 32768;
/// A shorter row is not worth sharing among threads.
constexpr Index shortest_shared = 32768;

template <class Key>
void sort_shared(std::span<Key> keys, int threads) {
  const kernels::SortLoops<Key>& loops = kernels::sort_loops<Key>();
  std::vector<std::span<Key>> parts{keys};
  while (std::ssize(parts) < 8 * threads) {
    std::vector<std::span<Key>> halves(2 * parts.size());
    parallel_for(std::ssize(parts), threads, [&](Index first, Index end) {
      for (Index i = first; i < end; ++i) {
        const kernels::Split middle = std::ssize(parts[i]) > kernels::shortest_split
                                          ? loops.split(parts[i].data(), std::ssize(parts[i]))
                                          : kernels::Split{0, 0};
        halves[2 * i] = parts[i].first(middle.begin);
        halves[2 * i + 1] = parts[i].subspan(middle.end);
      }
    });
    parts = std::move(halves);
  }
  std::atomic<std::size_t> next{0};
  parallel_for(threads, threads, [&](Index, Index) {
    for (std::size_t i = next++; i < parts.size(); i = next++) {
      loops.sort_rows(parts[i].data(), 1, std::ssize(parts[i]));
    }
  });
}

template <class Key>
void select_between(Key* keys, Index begin, Index end, std::span<const Index> ranks, int depth) {
  const auto first = std::lower_bound(ranks.begin(), ranks.end(), begin);
  if (first == ranks.end() || *first >= end) return;
  const kernels::SortLoops<Key>& loops = kernels::sort_loops<Key>();
  if (end - begin <= kernels::shortest_split || depth == 64) {
    return loops.sort_rows(keys + begin, 1, end - begin);
  }
  const kernels::Split middle = loops.split(keys + begin, end - begin);
  select_between(keys, begin, begin + middle.begin, ranks, depth + 1);
  select_between(keys, begin + middle.end, end, ranks, depth + 1);
}

}  // namespace

void for_row_blocks(Index rows, Index length, FunctionRef<void(Index, Index)> body) {
  if (length == 0) return;
  const Index block = std::max<Index>(block_elements / length, 1);
  parallel_for(divide_up(rows, block), threads_for(rows * length * 32),
               [&](Index first, Index end) {
                 for (Index i = first; i < end; ++i)
                   body(i * block, std::min(block, rows - i * block));
               });
}

void for_row_slabs(Slab arrays, int outer, FunctionRef<void(Slab)> body) {
  const NDArray& rows = arrays[0];
  if (rows.size() <= slab_elements || !repeats_elements(rows)) return body(arrays);
  const Index length = element_count(sub_shape(rows.shape(), outer, rows.rank()));
  const Index most = std::clamp(length, slab_elements, Index{1} << 40) * available_threads();
  for_slabs(arrays, first_axes(outer), most, body);
}

template <class Key>
void sort_keys(Key* keys, Index rows, Index length) {
  const int threads = rows == 1 && length >= shortest_shared ? threads_for(length * 16) : 1;
  if (threads > 1) return sort_shared(std::span(keys, length), threads);
  kernels::sort_loops<Key>().sort_rows(keys, rows, length);
}

template <class Key>
void select_keys(Key* keys, Index length, std::span<const Index> ranks) {
  select_between(keys, 0, length, ranks, 0);
}

template void sort_keys(std::int32_t*, Index, Index);
template void sort_keys(std::int64_t*, Index, Index);
template void select_keys(std::int32_t*, Index, std::span<const Index>);
template void select_keys(std::int64_t*, Index, std::span<const Index>);

}  // namespace ndx::cpu
