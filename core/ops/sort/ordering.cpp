#include "ops/sort/ordering.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

#include "array/access.hpp"
#include "base/threads.hpp"
#include "cpu/iterate/map.hpp"
#include "ops/copying.hpp"

namespace ndx {
namespace {

constexpr Index block_elements = 4096;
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

RowLayout::RowLayout(std::string_view operation, const NDArray& array, const Axes& chosen)
    : operation_(operation) {
  const AxisSet set(operation, chosen, array.rank());
  Shape strides;
  Shape inner;
  Shape inner_strides;
  for (int axis = 0; axis < array.rank(); ++axis) {
    const bool is_chosen = set.contains(axis);
    (is_chosen ? inner : outer_).push_back(array.shape()[axis]);
    (is_chosen ? inner_strides : strides).push_back(array.strides()[axis]);
    if (is_chosen) axis_ = axis;
  }
  length_ = element_count(inner);
  view_ = make_view(array, joined(outer_, inner), joined(strides, inner_strides));
}

NDArray RowLayout::rows(DType dtype) const {
  NDArray dense = view_;
  if (!view_.is_contiguous() || view_.dtype() != dtype) {
    dense = allocate(operation_, view_.shape(), dtype);
    copy_into(view_, dense);
  }
  return make_view(dense, {element_count(outer_), length_}, {length_, 1});
}

NDArray RowLayout::restore(const NDArray& rows, DType dtype) const {
  const Index length = rows.shape()[1];
  const Shape steps = dense_strides(joined(outer_, {length}), Order::c);
  NDArray placed = with_layout(rows, with_inserted(outer_, axis_, length),
                               with_inserted(without_axis(steps, rank_of(outer_)), axis_, 1));
  if (placed.is_contiguous() && placed.dtype() == dtype) return placed;
  NDArray result = allocate(operation_, placed.shape(), dtype);
  copy_into(placed, result);
  return result;
}

void for_row_blocks(Index rows, Index length, FunctionRef<void(Index, Index)> body) {
  if (length == 0) return;
  const Index block = std::max<Index>(block_elements / length, 1);
  parallel_for(divide_up(rows, block), threads_for(rows * length * 32),
               [&](Index first, Index end) {
                 for (Index i = first; i < end; ++i)
                   body(i * block, std::min(block, rows - i * block));
               });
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

}  // namespace ndx
