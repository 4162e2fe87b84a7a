#include "sparse/parts.hpp"

#include <cstring>
#include <numeric>

namespace ndx::sparse {

Index first_row_of_part(const NDArray& pointers, Index part, Index parts) {
  const Index rows = pointers.size() - 1;
  if (part == 0 || part == parts) return part == 0 ? 0 : rows;
  const Index* starts = elements(pointers);
  const Index work = (rows + starts[rows]) * part / parts;
  const auto is_before = [&](const Index& start) { return start + (&start - starts) < work; };
  return std::partition_point(starts, starts + rows, is_before) - starts;
}

PooledVector<Part> row_parts(const NDArray& pointers, Index bytes_per_entry) {
  const Index rows = pointers.size() - 1;
  PooledVector<Part> parts(threads_for((rows + elements(pointers)[rows]) * bytes_per_entry));
  for (Index k = 0, count = std::ssize(parts); k < count; ++k)
    parts[k] = {first_row_of_part(pointers, k, count), first_row_of_part(pointers, k + 1, count)};
  return parts;
}

void for_rows(const NDArray& pointers, Index bytes_per_entry,
              FunctionRef<void(Index, Index)> body) {
  const Index rows = pointers.size() - 1;
  const int threads = threads_for((rows + elements(pointers)[rows]) * bytes_per_entry);
  parallel_for(threads, threads, [&](Index begin, Index end) {
    body(first_row_of_part(pointers, begin, threads), first_row_of_part(pointers, end, threads));
  });
}

Index Keys::lower_bound(Index key) const {
  Index low = 0;
  for (Index high = count; low < high;) {
    const Index middle = std::midpoint(low, high);
    if ((*this)[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

Reach Reach::extended(Reach old, Index column, void* table, Index cell_bytes, Index width) {
  constexpr Index stretch = 512;
  const Index start = column / stretch * stretch;
  if (old.low == old.high) old = {start, start};
  const Reach reach{std::min(old.low, start), std::max(old.high, std::min(start + stretch, width))};
  auto* cells = static_cast<std::byte*>(table);
  std::memset(cells + reach.low * cell_bytes, 0, (old.low - reach.low) * cell_bytes);
  std::memset(cells + old.high * cell_bytes, 0, (reach.high - old.high) * cell_bytes);
  return reach;
}

Runs write_runs(std::span<const Part> parts, Index key_width, DType dtype,
                FunctionRef<void(const Part&, PartOutput)> write) {
  const auto threads = static_cast<int>(parts.size());
  // Where each part writes, and where its entries belong.
  PooledVector<Index> places(2 * (threads + 1));
  const std::span<Index> written(places.data(), threads + 1);
  const std::span<Index> starts(places.data() + threads + 1, threads + 1);
  for (int k = 0; k < threads; ++k) written[k + 1] = written[k] + parts[k].room;
  const auto new_runs = [&](const NDArray& pointers, Index count) {
    return Runs{pointers, new_indices({count, key_width}), allocate("sparse", {count}, dtype)};
  };
  const Runs roomy = new_runs(new_indices({parts.back().last + 1}), written.back());
  elements(roomy.pointers)[0] = 0;
  Index* const ends = elements(roomy.pointers) + 1;
  Index* const keys = elements(roomy.keys);
  std::byte* const values = elements<std::byte>(roomy.values);
  const Index bytes = itemsize(dtype);
  for_parts(threads, threads, [&](Index k) {
    write(parts[k], {ends, keys + written[k] * key_width, values + written[k] * bytes});
  });
  for (int k = 0; k < threads; ++k)
    starts[k + 1] = starts[k] + (parts[k].first < parts[k].last ? ends[parts[k].last - 1] : 0);

  const Index count = starts.back();
  const bool stays = written.back() - count <= std::max<Index>(count / 4, 16);
  Runs runs = stays ? Runs{roomy.pointers, narrow(roomy.keys, 0, 0, count),
                           narrow(roomy.values, 0, 0, count)}
                    : new_runs(roomy.pointers, count);
  const auto move = [&](Index k, bool of_keys) {
    const Index size = of_keys ? key_width * Index{sizeof(Index)} : bytes;
    if (stays && starts[k] == written[k]) return;
    std::memmove(elements<std::byte>(of_keys ? runs.keys : runs.values) + starts[k] * size,
                 elements<std::byte>(of_keys ? roomy.keys : roomy.values) + written[k] * size,
                 (starts[k + 1] - starts[k]) * size);
  };
  for_parts(threads, threads, [&](Index k) {
    const Index start = starts[k];
    for (Index run = parts[k].first, last = parts[k].last; start > 0 && run < last; ++run)
      ends[run] += start;
    if (!stays) {
      move(k, true);
      move(k, false);
    }
    // In place a part may land on the one before, so only keys and values move side by side.
    for (Index next = 1; stays && k < 2 && next < threads; ++next) move(next, k == 0);
  });
  return runs;
}

}  // namespace ndx::sparse
