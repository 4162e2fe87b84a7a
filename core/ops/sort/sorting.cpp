#include "ndx/sorting.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "array/access.hpp"
#include "array/blocks.hpp"
#include "base/message.hpp"
#include "base/threads.hpp"
#include "cpu/iterate/map.hpp"
#include "cpu/kernels/kinds.hpp"
#include "ops/copying.hpp"
#include "ops/sort/ordering.hpp"

namespace ndx {
namespace {

using kernels::KeyOf;

/// Applies `convert` to `count` elements of one width, which may be in place.
template <class From, class Convert>
void recode(const void* source, void* target, Index count, Convert convert) {
  parallel_for(count, threads_for(count * 8), [=](Index first, Index end) {
    const Convert local = convert;
    const auto* from = static_cast<const std::byte*>(source);
    auto* to = static_cast<std::byte*>(target);
    for (Index i = first; i < end; ++i) {
      From value;
      std::memcpy(&value, from + i * sizeof value, sizeof value);
      const auto result = local(value);
      std::memcpy(to + i * sizeof result, &result, sizeof result);
    }
  });
}

template <class T>
void sort_real_rows(const T* from, T* to, Index rows, Index length, bool descending) {
  using Key = KeyOf<T>;
  const Key flip = descending ? -1 : 0;
  recode<T>(from, to, rows * length, [flip](T x) { return kernels::to_key(x) ^ flip; });
  sort_keys(reinterpret_cast<Key*>(to), rows, length);
  recode<Key>(to, to, rows * length, [flip](Key key) { return kernels::from_key<T>(key ^ flip); });
}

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

template <class T>
void order_real_rows(const T* values, Index* order, Index rows, Index length, Index k,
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

void order_complex_row(const std::complex<double>* values, Index* order, Index length, Index k,
                       bool descending) {
  std::vector<Index> indices(length);
  std::iota(indices.begin(), indices.end(), Index{0});
  std::stable_sort(indices.begin(), indices.end(), [&](Index a, Index b) {
    return sorts_before(values[descending ? b : a], values[descending ? a : b]);
  });
  std::copy_n(indices.begin(), k, order);
}

/// The first `k` indices of the stable order of each row of a contiguous matrix.
NDArray order_of(const NDArray& matrix, Index k, bool descending) {
  const Index length = matrix.shape()[1];
  const NDArray rows =
      matrix.dtype() == DType::complex64 ? matrix.astype(DType::complex128) : matrix;
  NDArray order = allocate("argsort", {rows.shape()[0], k}, DType::int64);
  if (k == 0) return order;
  for_row_blocks(rows.shape()[0], length, [&](Index first, Index count) {
    Index* to = order.data<Index>();
    visit_keyed(rows.dtype(), [&]<class T>(T) {
      order_real_rows(rows.data<const T>() + first * length, to + first * k, count, length, k,
                      descending);
    });
    for (Index row = first; is_complex(rows.dtype()) && row < first + count; ++row) {
      order_complex_row(rows.data<const std::complex<double>>() + row * length, to + row * k,
                        length, k, descending);
    }
  });
  return order;
}

NDArray picked(const NDArray& rows, const NDArray& order) {
  NDArray result = allocate("sort", order.shape(), rows.dtype());
  const Index k = order.shape()[1];
  const Index length = rows.shape()[1];
  for_row_blocks(order.shape()[0], k, [&](Index first, Index count) {
    const Index* index = order.data<Index>();
    kernels::visit_width(itemsize(rows.dtype()), [&]<class T>(T) {
      for (Index row = first; row < first + count; ++row) {
        for (Index i = row * k; i < (row + 1) * k; ++i) {
          std::memcpy(bytes_of(result) + i * sizeof(T),
                      bytes_of(rows) + (row * length + index[i]) * sizeof(T), sizeof(T));
        }
      }
    });
  });
  return result;
}

NDArray keyed_rows(const RowLayout& layout) {
  return layout.rows(keyed_dtype(layout.view().dtype()));
}

NDArray sorted_rows(const RowLayout& layout, bool descending) {
  const NDArray rows = keyed_rows(layout);
  const Index length = layout.length();
  if (is_complex(rows.dtype())) return picked(rows, order_of(rows, length, descending));
  NDArray result = allocate("sort", rows.shape(), rows.dtype());
  for_row_blocks(rows.shape()[0], length, [&](Index first, Index count) {
    visit_keyed(rows.dtype(), [&]<class T>(T) {
      sort_real_rows(rows.data<const T>() + first * length, result.data<T>() + first * length,
                     count, length, descending);
    });
  });
  return result;
}

}  // namespace

NDArray sort(const NDArray& array, int axis, SortOptions options) {
  const RowLayout layout("sort", array, axis);
  return layout.restore(sorted_rows(layout, options.descending), array.dtype());
}

NDArray argsort(const NDArray& array, int axis, SortOptions options) {
  const RowLayout layout("argsort", array, axis);
  return layout.restore(order_of(keyed_rows(layout), layout.length(), options.descending),
                        DType::int64);
}

void sort_in_place(Destination array, const Axes& kept, SortOptions options) {
  require_writable("sort_in_place", array);
  const RowLayout layout("sort_in_place", array, kept);
  copy_into(sorted_rows(layout, options.descending).reshape(layout.view().shape()), layout.view());
}

TopK top_k(const NDArray& array, Index k, int axis, TopKOptions options) {
  const RowLayout layout("top_k", array, axis);
  if (k < 0 || k > layout.length()) {
    fail<ValueError>("top_k", "k is ", k, " for axis ", axis, " of shape ", array.shape(),
                     "; it must be from 0 to ", layout.length());
  }
  const NDArray rows = keyed_rows(layout);
  const NDArray order = order_of(rows, k, options.largest);
  return {layout.restore(picked(rows, order), array.dtype()), layout.restore(order, DType::int64)};
}

}  // namespace ndx
