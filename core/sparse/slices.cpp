// The parts of sparse arrays that subscripts select.
#include <algorithm>
#include <cstring>
#include <utility>

#include "array/subscripts.hpp"
#include "base/shapes.hpp"
#include "cpu/kernels/kinds.hpp"
#include "sparse/parts.hpp"

namespace ndx::sparse {
namespace {

/// The positions that subscripts take from one axis, and the axis of the result that they become.
struct Cut {
  Index start;
  Index count;
  Index step;
  int destination;  // -1 for an integer

  /// Where an index lands, if is_kept says so of the answer.
  Index position(Index index) const {
    const Index distance = index - start;
    return step == 1 ? distance : distance % step == 0 ? distance / step : -1;
  }
  bool is_kept(Index position) const {
    return static_cast<std::uint64_t>(position) < static_cast<std::uint64_t>(count);
  }
  /// The indices that it takes lie from low() up to high().
  Index low() const { return count == 0 ? 0 : std::min(start, start + (count - 1) * step); }
  Index high() const { return count == 0 ? 0 : std::max(start, start + (count - 1) * step) + 1; }
};

/// One cut for each axis of `from`; `result` receives the shape that they leave.
PooledVector<Cut> cuts_of(std::span<const Subscript> subscripts, const Shape& from, Shape& result) {
  const int left_over = axes_left_over(subscripts, from);
  PooledVector<Cut> cuts;
  cuts.reserve(from.size());
  const auto axis = [&] { return static_cast<int>(cuts.size()); };
  const auto keep = [&](const Range& range) {
    const ResolvedRange kept = resolve_range(range, axis(), from[axis()]);
    cuts.push_back({kept.start, kept.count, kept.count > 1 ? range.step : 1, rank_of(result)});
    result.push_back(kept.count);
  };
  for (const Subscript& subscript : subscripts) {
    switch (subscript.kind) {
      case Subscript::Kind::index:
        cuts.push_back({resolve_index("index", subscript.index, axis(), from[axis()]), 1, 1, -1});
        break;
      case Subscript::Kind::range: keep(subscript.range); break;
      case Subscript::Kind::new_axis: result.push_back(1); break;
      case Subscript::Kind::ellipsis:
        for (int i = 0; i < left_over; ++i) keep({});
    }
  }
  while (axis() < rank_of(from)) keep({});
  return cuts;
}

/// `count` things in one part for each thread that `cost` repays.
PooledVector<Part> even_parts(Index count, Index cost) {
  PooledVector<Part> parts(threads_for(cost));
  for (Index k = 0, size = std::ssize(parts); k < size; ++k)
    parts[k] = {start_of_part(count, k, size), start_of_part(count, k + 1, size)};
  return parts;
}

/// Below this many entries, a row is sooner read than searched.
constexpr Index searched_row = 32;

/// Every entry is written, and one that is not kept is overwritten, which costs less than a branch.
template <class T>
void write_cut_rows(const Csr& matrix, Cut down, Cut across, Part part, PartOutput out) {
  const Index* pointers = elements(matrix.pointers());
  const Index* columns = elements(matrix.columns());
  const T* values = elements<T>(matrix.values());
  T* const to = static_cast<T*>(out.values);
  Index count = 0;
  const auto write = [&](Index at, Index position) {
    out.keys[count] = position;
    std::memcpy(to + count, values + at, sizeof(T));
    count += Index{across.is_kept(position)};
  };
  for (Index row = part.first; row < part.last; ++row) {
    Index at = pointers[down.start + row * down.step];
    Index end = pointers[down.start + row * down.step + 1];
    if (end - at >= searched_row && across.count < matrix.shape()[1]) {
      at = std::lower_bound(columns + at, columns + end, across.low()) - columns;
      end = std::lower_bound(columns + at, columns + end, across.high()) - columns;
    }
    if (across.step == 1) {
      for (; at < end; ++at) write(at, columns[at] - across.start);
    } else if (across.step > 0) {
      for (; at < end; ++at) write(at, across.position(columns[at]));
    } else {
      while (end-- > at) write(end, across.position(columns[end]));
    }
    out.ends[row] = count;
  }
}

Csr cut_matrix(const Csr& matrix, Cut down, Cut across) {
  const Index* pointers = elements(matrix.pointers());
  const Index entries = (pointers[down.high()] - pointers[down.low()]) / std::abs(down.step);
  PooledVector<Part> parts = even_parts(down.count, (down.count + entries) * 32);
  for (Part& part : parts) {
    for (Index k = part.first, room = 0; k < part.last; part.room = room, ++k)
      room += pointers[down.start + k * down.step + 1] - pointers[down.start + k * down.step];
  }
  const auto write = [&](const Part& part, PartOutput out) {
    kernels::visit_width(itemsize(matrix.dtype()),
                         [&]<class T>(T) { write_cut_rows<T>(matrix, down, across, part, out); });
  };
  return csr_of({down.count, across.count}, write_runs(parts, 1, matrix.dtype(), write));
}

/// As write_cut_rows, for the entries from `first` up to `last`. Returns how many it keeps.
template <class T>
Index write_cut_entries(const Coo& array, std::span<const Cut> cuts, int width, Index first,
                        Index last, PartOutput out) {
  const Index* index = elements(array.indices()) + first * array.rank();
  const T* values = elements<T>(array.values());
  Index count = 0;
  // A new axis has no cut to write its zeros.
  const bool has_new_axis =
      std::ranges::count_if(cuts, [](Cut cut) { return cut.destination >= 0; }) < width;
  for (Index entry = first; entry < last; ++entry) {
    Index* const key = out.keys + count * width;
    if (has_new_axis) std::fill_n(key, width, 0);
    bool is_kept = true;
    for (const Cut cut : cuts) {
      const Index position = cut.position(*index++);
      is_kept &= cut.is_kept(position);
      if (cut.destination >= 0) key[cut.destination] = position;
    }
    std::memcpy(static_cast<T*>(out.values) + count, values + entry, sizeof(T));
    count += Index{is_kept};
  }
  return count;
}

Coo cut_entries(const Coo& array, std::span<const Cut> cuts, const Shape& shape) {
  const Index begin = cuts.empty() ? 0 : keys_of(array, 0).lower_bound(cuts[0].low());
  const Index end = cuts.empty() ? array.nnz() : keys_of(array, 0).lower_bound(cuts[0].high());
  // Each part is one run.
  const PooledVector<Part> stretches = even_parts(end - begin, (end - begin) * 64);
  PooledVector<Part> parts(stretches.size());
  for (Index k = 0; k < std::ssize(parts); ++k)
    parts[k] = {k, k + 1, stretches[k].last - stretches[k].first};
  const auto write = [&](const Part& part, PartOutput out) {
    const Part stretch = stretches[part.first];
    out.ends[part.first] = kernels::visit_width(itemsize(array.dtype()), [&]<class T>(T) {
      return write_cut_entries<T>(array, cuts, rank_of(shape), begin + stretch.first,
                                  begin + stretch.last, out);
    });
  };
  const Runs kept = write_runs(parts, rank_of(shape), array.dtype(), write);
  const bool is_sorted = std::ranges::all_of(cuts, [](Cut cut) { return cut.step > 0; });
  return is_sorted ? coo_of(shape, kept) : sorted_coo(shape, kept.keys, kept.values);
}

}  // namespace

Coo Coo::operator()(std::span<const Subscript> subscripts) const {
  Shape shape;
  const PooledVector<Cut> cuts = cuts_of(subscripts, shape_, shape);
  return cut_entries(*this, cuts, shape);
}

Csr Csr::submatrix(std::span<const Subscript> ranges) const {
  Shape shape;
  const PooledVector<Cut> cuts = cuts_of(ranges, shape_, shape);
  return cut_matrix(*this, cuts[0], cuts[1]);
}

Coo Csr::operator()(std::span<const Subscript> subscripts) const {
  Shape shape;
  PooledVector<Cut> cuts = cuts_of(subscripts, shape_, shape);
  const Coo entries = cut_matrix(*this, cuts[0], cuts[1]).to_coo();
  if (cuts[0].destination == 0 && cuts[1].destination == 1 && shape.size() == 2) return entries;
  for (Cut& cut : cuts) cut = {0, cut.count, 1, cut.destination};
  return cut_entries(entries, cuts, shape);
}

}  // namespace ndx::sparse
