// The argsort primitive.
#include <algorithm>
#include <numeric>
#include <vector>

#include "array/blocks.hpp"
#include "array/pooled_vector.hpp"
#include "cpu/kernels/kinds.hpp"
#include "cpu/order/keys.hpp"
#include "cpu/order/lines.hpp"
#include "cpu/run.hpp"
#include "ndx/abi/primitives/order.hpp"

namespace ndx::cpu {
namespace {

using Complex = std::complex<double>;

/// Sorts the indices in each row of `order`, which start ascending, by their keys in that row of
/// `keys`. Each index is packed under as many top bits of its key as fit, so that sorting integers
/// is stable. If bits were cut, the runs that tie go round again with their narrower range.
template <class Key>
void order_by_keys(const Key* keys, Index length, Index* order, Index rows, Index count) {
  Key least = std::numeric_limits<Key>::max();
  Key most = std::numeric_limits<Key>::min();
  const auto visit = [&](auto action) {
    for (Index row = 0; row < rows; ++row) {
      for (Index& index : std::span(order + row * count, count)) {
        action(index, keys[row * length + index]);
      }
    }
  };
  if constexpr (sizeof(Key) == 4) std::swap(least, most);
  if (sizeof(Key) == 8 || length > Index{1} << 31) {
    least = most = keys[order[0]];
    visit([&](Index&, Key key) {
      least = std::min(least, key);
      most = std::max(most, key);
    });
    if (least == most) return;
  }
  const auto base = static_cast<std::uint64_t>(Index{least});
  const auto index_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(length - 1)));
  const int cut =
      std::max(static_cast<int>(std::bit_width(Index{most} - base)) + index_bits - 63, 0);
  visit([=](Index& index, Key key) {
    index |= static_cast<Index>((Index{key} - base) >> cut << index_bits);
  });
  sort_keys(order, rows, count);

  const Index mask = (Index{1} << index_bits) - 1;
  if (cut == 0) {
    for (Index& index : std::span(order, rows * count)) index &= mask;
    return;
  }
  for (Index row = 0; row < rows; ++row) {
    Index* const row_end = order + (row + 1) * count;
    for (Index *run = row_end - count, *end = run; run != row_end; run = end) {
      for (const Index top = *run & ~mask; end != row_end && (*end & ~mask) == top; ++end) {
        *end &= mask;
      }
      if (end - run > 1) order_by_keys(keys + row * length, length, run, 1, end - run);
    }
  }
}

/// The ascending indices of the `k` least keys, the earliest among equals.
template <class Key>
void find_least(const Key* keys, Key* copy, Index length, Index* found, Index k) {
  std::copy_n(keys, length, copy);
  const Index last = k - 1;
  select_keys(copy, length, {&last, 1});
  const Key bound = copy[last];
  Index ties = std::count(copy, copy + k, bound);
  for (Index i = 0; i < length; ++i) {
    if (keys[i] <= bound && (keys[i] < bound || ties-- > 0)) *found++ = i;
  }
}

/// The first `k` indices of a row's order, by one pass that keeps the best so far in a heap. It
/// gives up on a row that keeps bringing better values, as a sorted one does.
template <bool descending, class T>
bool order_by_heap(const T* values, Index length, Index* order, Index k) {
  const auto precedes = [values](Index a, Index b) {
    const auto first = kernels::to_tying_key(values[descending ? b : a]);
    const auto second = kernels::to_tying_key(values[descending ? a : b]);
    return first != second ? first < second : a < b;
  };
  std::iota(order, order + k, Index{0});
  std::make_heap(order, order + k, precedes);
  const T* next = values + k;
  for (Index patience = length / 8; patience > 0; --patience) {
    next = std::find_if_not(next, values + length, [worst = values[order[0]]](T x) {
      return descending ? x <= worst : x >= worst;
    });
    const Index found = next++ - values;
    if (found == length) {
      std::sort_heap(order, order + k, precedes);
      return true;
    }
    if (!precedes(found, order[0])) continue;
    std::pop_heap(order, order + k, precedes);
    order[k - 1] = found;
    std::push_heap(order, order + k, precedes);
  }
  return false;
}

/// Orders a row by counting, if its integers span far fewer values than it has elements.
template <IntegerElement T>
bool order_by_counting(const T* values, Index length, Index* order, bool descending) {
  const auto widest = static_cast<std::uint64_t>(std::min<Index>(length / 4, 4096));
  const auto distance = [](T from, T to) -> std::uint64_t {
    return kernels::wrapping(to) - kernels::wrapping(from);
  };
  T least = values[0];
  T most = least;
  for (Index first = 0; first < length; first += 256) {
    for (const T x : std::span(values + first, std::min<Index>(256, length - first))) {
      least = std::min(least, x);
      most = std::max(most, x);
    }
    if (distance(least, most) >= widest) return false;
  }
  const auto bin = [=](T x) { return descending ? distance(x, most) : distance(least, x); };
  PooledVector<Index> next(distance(least, most) + 1);
  for (const T x : std::span(values, length)) ++next[bin(x)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), Index{0});
  for (Index i = 0; i < length; ++i) order[next[bin(values[i])]++] = i;
  return true;
}

template <class T>
void order_by_sorting(const T* values, Index* order, Index rows, Index length, Index k,
                      bool descending) {
  using Key = KeyOf<T>;
  const Index bytes = rows * length * Index{sizeof(Key)};
  Scratch scratch(Scratch::room_for(bytes) * (k < length ? 2 : 1));
  auto* keys = reinterpret_cast<Key*>(scratch.take(bytes));
  const Key flip = descending ? -1 : 0;
  recode<T>(values, keys, rows * length, [flip](T x) { return kernels::to_tying_key(x) ^ flip; });
  auto* copy = reinterpret_cast<Key*>(scratch.take(0));
  for (Index row = 0; row < rows; ++row) {
    if (k < length) {
      find_least(keys + row * length, copy, length, order + row * k, k);
    } else {
      std::iota(order + row * k, order + (row + 1) * k, Index{0});
    }
  }
  order_by_keys(keys, length, order, rows, k);
}

template <class T>
void order_real_rows(const T* values, Index* order, Index rows, Index length, Index k,
                     bool descending) {
  const bool wants_few = k <= length / std::max<Index>(k, 32);
  const bool may_count = IntegerElement<T> && k == length && length >= 1024;
  if (!wants_few && !may_count) return order_by_sorting(values, order, rows, length, k, descending);
  for (Index row = 0; row < rows; ++row, values += length, order += k) {
    if (wants_few &&
        (descending ? order_by_heap<true, T> : order_by_heap<false, T>)(values, length, order, k))
      continue;
    if constexpr (IntegerElement<T>) {
      if (may_count && order_by_counting(values, length, order, descending)) continue;
    }
    order_by_sorting(values, order, 1, length, k, descending);
  }
}

void order_complex_row(const Complex* values, Index* order, Index length, Index k,
                       bool descending) {
  std::vector<Index> indices(length);
  std::iota(indices.begin(), indices.end(), Index{0});
  std::stable_sort(indices.begin(), indices.end(), [&](Index a, Index b) {
    return sorts_before(values[descending ? b : a], values[descending ? a : b]);
  });
  std::copy_n(indices.begin(), k, order);
}

}  // namespace

void run(const abi::Argsort& argsort, const Task& task) {
  const DType dtype = row_dtype(task.input().dtype());
  const Index length = task.input().shape()[argsort.axis];
  const Index k = task.output().shape()[argsort.axis];
  for_line_blocks(task, argsort.axis, DType::int64, [&](const void* from, void* to, Index rows) {
    auto* order = static_cast<Index*>(to);
    visit_keyed(dtype, [&]<class T>(T) {
      order_real_rows(static_cast<const T*>(from), order, rows, length, k, argsort.descending);
    });
    for (Index row = 0; is_complex(dtype) && row < rows; ++row) {
      order_complex_row(static_cast<const Complex*>(from) + row * length, order + row * k, length,
                        k, argsort.descending);
    }
  });
}

}  // namespace ndx::cpu
