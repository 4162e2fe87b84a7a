// The sort and argsort primitives.
#include <algorithm>
#include <numeric>
#include <vector>

#include "array/axes_last.hpp"
#include "array/blocks.hpp"
#include "cpu/iterate/contiguous.hpp"
#include "cpu/order/keys.hpp"
#include "cpu/run.hpp"
#include "ndx/abi/primitives/order.hpp"

namespace ndx::cpu {
namespace {

using Complex = std::complex<double>;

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

void sort_complex_row(const Complex* from, Complex* to, Index length, bool descending) {
  std::stable_sort(to, std::copy_n(from, length, to), [descending](Complex a, Complex b) {
    return descending ? sorts_before(b, a) : sorts_before(a, b);
  });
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

/// The dtype in which rows are sorted.
DType row_dtype(DType dtype) { return is_complex(dtype) ? DType::complex128 : keyed_dtype(dtype); }

/// Calls `body(from, to, rows)` over threads, on blocks of the lines along an axis. They are
/// contiguous rows: the input's in row_dtype, and the output's in `written`.
void for_line_blocks(const Task& task, int axis, DType written,
                     FunctionRef<void(const void*, void*, Index)> body) {
  const NDArray& input = task.input();
  const NDArray& output = task.output();
  if (output.size() == 0) return;
  const AxisSet along(std::uint64_t{1} << axis);
  const Index length = input.shape()[axis];
  const NDArray lines[] = {with_axes_last(input, along), with_axes_last(output, along)};
  for_row_slabs(lines, input.rank() - 1, [&](Slab slab) {
    const NDArray rows = contiguous_as(task.operation, slab[0], row_dtype(input.dtype()));
    write_contiguously(task.operation, slab[1], written, [&](const NDArray& out) {
      const std::byte* from = bytes_of(rows);
      std::byte* to = bytes_of(out);
      for_row_blocks(quotient(rows.size(), length), length, [&](Index first, Index count) {
        body(from + first * length * itemsize(rows.dtype()),
             to + first * output.shape()[axis] * itemsize(written), count);
      });
    });
  });
}

}  // namespace

void run(const abi::Sort& sort, const Task& task) {
  const DType dtype = row_dtype(task.input().dtype());
  const Index length = task.input().shape()[sort.axis];
  for_line_blocks(task, sort.axis, dtype, [&](const void* from, void* to, Index rows) {
    visit_keyed(dtype, [&]<class T>(T) {
      sort_real_rows(static_cast<const T*>(from), static_cast<T*>(to), rows, length,
                     sort.descending);
    });
    for (Index row = 0; is_complex(dtype) && row < rows; ++row) {
      sort_complex_row(static_cast<const Complex*>(from) + row * length,
                       static_cast<Complex*>(to) + row * length, length, sort.descending);
    }
  });
}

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
