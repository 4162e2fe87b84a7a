// How sparse operations cut their work into parts for threads, and put the results together.
#pragma once

#include <algorithm>
#include <span>

#include "array/pooled_vector.hpp"
#include "base/threads.hpp"
#include "sparse/entries.hpp"

namespace ndx::sparse {

/// Calls `body(part)` for each of the parts.
template <class Body>
void for_parts(Index parts, int threads, const Body& body) {
  parallel_for(parts, threads, [&](Index part, Index end) {
    for (; part < end; ++part) body(part);
  });
}

/// Where a part starts, if `count` things are cut evenly.
constexpr Index start_of_part(Index count, Index part, Index parts) {
  return count / parts * part + std::min(part, count % parts);
}

/// The first row of part `part`, if rows are cut into `parts` about equal in rows plus entries.
Index first_row_of_part(const NDArray& pointers, Index part, Index parts);
/// Calls `body(first, last)` on such parts, one for each thread that the work repays.
void for_rows(const NDArray& pointers, Index bytes_per_entry, FunctionRef<void(Index, Index)> body);

/// One index of each entry, such as its first coordinate.
struct Keys {
  Index operator[](Index entry) const { return first[entry * step]; }
  /// Of ascending keys, the first entry whose key is not below this one.
  Index lower_bound(Index key) const;

  const Index* first;
  Index step;
  Index count;
};

/// The coordinates along an axis.
inline Keys keys_of(const Coo& array, int axis) {
  return {elements(array.indices()) + (array.nnz() > 0 ? axis : 0), array.rank(), array.nnz()};
}

/// Writes where the run of each of `size` keys starts, and then the count of entries. The keys
/// ascend. On the way it calls `visit(entry)` for each, from any thread.
template <class Visit>
void find_pointers(Keys keys, Index size, Index* pointers, Visit visit) {
  const int parts = keys.count == 0 ? 1 : threads_for(keys.count * 24);
  const auto first_key = [&](Index part) {
    return part == 0 ? 0 : part == parts ? size : keys[start_of_part(keys.count, part, parts)];
  };
  pointers[0] = 0;
  for_parts(parts, parts, [&](Index part) {
    const Keys own = keys;
    const Visit on_entry = visit;
    Index* const ends = pointers + 1;
    const Index last = first_key(part + 1);
    const Index end = own.lower_bound(last);
    Index unwritten = first_key(part);
    // Each entry says that its run ends with it, which costs less than a branch where one does.
    for (Index entry = own.lower_bound(unwritten); entry < end; ++entry) {
      const Index key = own[entry];
      for (; unwritten < key; ++unwritten) ends[unwritten] = entry;
      ends[key] = entry + 1;
      unwritten = key + 1;
      on_entry(entry);
    }
    std::fill(ends + unwritten, ends + last, end);
  });
}

/// The columns that some entries reach. A part that has a table with a cell for each column clears
/// only those, which for a banded matrix are few.
struct Reach {
  bool has(Index column) const { return column >= low && column < high; }
  Reach within(Index first, Index last) const {
    return {std::clamp(low, first, last), std::clamp(high, first, last)};
  }
  /// Takes in a column, and clears the cells that are new.
  template <class Cell>
  [[gnu::always_inline]] void cover(Index column, Cell* table, Index width) {
    if (!has(column)) [[unlikely]]
      *this = extended(*this, column, table, sizeof(Cell), width);
  }

  Index low = 0;
  Index high = 0;

private:
  static Reach extended(Reach, Index column, void* table, Index cell_bytes, Index width);
};

/// Into how many parts to cut entries that are summed by column. The threads have no say, so that
/// they do not change the order of sums.
constexpr Index summing_parts(Index entries, Index columns) {
  const bool is_one = entries < std::max<Index>(columns, 1 << 14);
  return is_one ? 1 : std::clamp<Index>(entries / columns / 16 * 2, 2, 16);
}

/// Entries in runs, each sorted by its keys: the rows of a Csr, or stretches of a Coo.
struct Runs {
  NDArray pointers;
  NDArray keys;  // of shape (entries, indices in a key)
  NDArray values;
};

inline Coo coo_of(const Shape& shape, const Runs& runs) {
  return Assembler::coo(shape, runs.keys, runs.values);
}
inline Csr csr_of(const Shape& shape, const Runs& rows) {
  return Assembler::csr(shape, rows.pointers, make_view(rows.keys, {rows.values.size()}, {1}),
                        rows.values);
}

/// The runs that one thread makes.
struct Part {
  Index first;
  Index last;
  Index room = 0;  // for no fewer entries than they will have
};

/// The parts of for_rows.
PooledVector<Part> row_parts(const NDArray& pointers, Index bytes_per_entry);

/// Where a part writes. It sets `ends[run]` to the number of entries that it has written so far.
struct PartOutput {
  Index* ends;
  Index* keys;
  void* values;
};

/// Makes runs whose lengths are not known beforehand, without a pass to count them. The parts
/// follow each other from run 0. Room that is not written to costs no memory, and is given back
/// if it is much.
Runs write_runs(std::span<const Part>, Index key_width, DType,
                FunctionRef<void(const Part&, PartOutput)> write);

}  // namespace ndx::sparse
