// The product of two sparse matrices. One thread computes each row, always in the same order.
#include <algorithm>
#include <atomic>
#include <span>
#include <utility>
#include <vector>

#include "array/blocks.hpp"
#include "sparse/parts.hpp"
#include "sparse/products.hpp"

namespace ndx::sparse {
namespace {

/// The distinct columns of a row's terms, as a bit for each. A second level of bits tells which
/// words of the first to look at. Reading the columns clears them.
class ColumnSet {
public:
  static constexpr Index group_size = Index{64} * 64;

  explicit ColumnSet(Index columns)
      : room_(columns / 64 + columns / group_size + 2 + columns / 64 + 1 + batch),
        bits_(room_.data()),
        groups_(bits_ + columns / 64 + 1),
        words_(groups_ + columns / group_size + 1) {}

  void insert(Index column) const {
    bits_[column >> 6] |= std::uint64_t{1} << (column & 63);
    groups_[column >> 12] |= std::uint64_t{1} << (column >> 6 & 63);
  }

  /// Calls `visit(column)` in order, for columns that lie from `lowest` to `highest`.
  template <class Visit>
  void drain(Index lowest, Index highest, Visit visit) const {
    std::uint64_t* last = words_;
    for (Index group = lowest / group_size; group <= highest / group_size; ++group) {
      // A word that is not wanted is overwritten, which costs less than a branch for each.
      for (std::uint64_t rest = std::exchange(groups_[group], 0); rest != 0;) {
        for (int k = 0; k < batch; ++k, rest &= rest - 1) {
          *last = group * 64 + __builtin_ctzll(rest | std::uint64_t{1} << 63);
          last += rest != 0;
        }
      }
    }
    for (const std::uint64_t* word = words_; word != last; ++word) {
      const auto first = static_cast<Index>(*word * 64);
      std::uint64_t rest = std::exchange(bits_[*word], 0);
      do {
        visit(first + __builtin_ctzll(rest));
      } while ((rest &= rest - 1) != 0);
    }
  }

  /// The same for columns that are too far apart to be found by their bits, and so are listed,
  /// perhaps several times.
  template <class Visit>
  void drain(std::span<Index> listed, Visit visit) const {
    std::sort(listed.begin(), listed.end());
    Index before = -1;
    for (const Index column : listed) {
      bits_[column >> 6] = groups_[column >> 12] = 0;
      if (std::exchange(before, column) != column) visit(column);
    }
  }

private:
  static constexpr int batch = 4;

  PooledVector<std::uint64_t> room_;
  std::uint64_t* bits_;
  std::uint64_t* groups_;
  std::uint64_t* words_;  // the numbers of those that are not 0
};

Index longest_row(const Csr& matrix) {
  const Index* pointers = elements(matrix.pointers());
  Index longest = 0;
  for (Index row = 0; row < matrix.shape()[0]; ++row)
    longest = std::max(longest, pointers[row + 1] - pointers[row]);
  return longest;
}

/// Counting the entries of a product that no memory holds could take hours. So this asks for the
/// room, without touching it, as the count grows, and throws std::bad_alloc once it is refused.
class EntryCount {
public:
  /// How many entries are worth reporting.
  static constexpr Index step = Index{1} << 25;

  explicit EntryCount(DType values) : entry_bytes_(itemsize(values) + Index{sizeof(Index)}) {}
  void add(Index entries) { release_block(acquire_block((count_ += entries) * entry_bytes_)); }

private:
  Index entry_bytes_;
  std::atomic<Index> count_ = 0;
};

/// A row of the product is at least as long as each row of b that goes into it.
void require_least_room(const Csr& a, const Csr& b, DType computed) {
  const Index* a_pointers = elements(a.pointers());
  const Index* b_pointers = elements(b.pointers());
  const Index rows = std::max<Index>(a.shape()[0], 1);
  if (b.nnz() <= EntryCount::step / rows || longest_row(b) <= EntryCount::step / rows) return;
  Index least = 0;
  for (Index row = 0; row < a.shape()[0] && least < Index{1} << 56; ++row) {
    Index length = 0;
    for (Index at = a_pointers[row]; at < a_pointers[row + 1]; ++at) {
      const Index inner = elements(a.columns())[at];
      length = std::max(length, b_pointers[inner + 1] - b_pointers[inner]);
    }
    least += length;
  }
  if (least > EntryCount::step) EntryCount(computed).add(least);
}

/// The patterns of both factors, as plain pointers.
struct Factors {
  Factors(const Csr& a, const Csr& b)
      : a_pointers(elements(a.pointers())),
        a_columns(elements(a.columns())),
        b_pointers(elements(b.pointers())),
        b_columns(elements(b.columns())),
        width(b.shape()[1]) {}

  /// Calls `visit(i, begin, end)` for each entry of a row of a, with the row of b that it meets.
  template <class Visit>
  void for_rows_of_b(Index row, Visit visit) const {
    for (Index i = a_pointers[row], last = a_pointers[row + 1]; i < last; ++i)
      visit(i, b_pointers[a_columns[i]], b_pointers[a_columns[i] + 1]);
  }

  const Index* a_pointers;
  const Index* a_columns;
  const Index* b_pointers;
  const Index* b_columns;
  Index width;
};

/// No fewer than the entries in some rows of the product. Where the terms are too many to make
/// room for, the entries are counted.
Index room_for_rows(Factors factors, Part part, Index most_terms, EntryCount& entries) {
  Index room = 0;
  for (Index row = part.first; row < part.last && room <= most_terms; ++row) {
    Index terms = 0;
    factors.for_rows_of_b(row, [&](Index, Index begin, Index end) { terms += end - begin; });
    room += std::min(terms, factors.width);
  }
  if (room <= most_terms) return room;

  PooledVector<Index> last_row(factors.width, -1);
  Index reported = room = 0;
  for (Index row = part.first; row < part.last; ++row) {
    factors.for_rows_of_b(row, [&](Index, Index j, Index end) {
      for (; j < end; ++j)
        room += std::exchange(last_row[factors.b_columns[j]], row) != row ? 1 : 0;
    });
    if (room - reported >= EntryCount::step) entries.add(room - std::exchange(reported, room));
  }
  return room;
}

template <class T>
void multiply_rows(Factors factors, const T* left, const T* right, Part part, PartOutput out) {
  PooledVector<T> table(factors.width);
  T* const sums = table.data();
  const ColumnSet columns(factors.width);
  PooledVector<Index> listed;
  const Index* const b_columns = factors.b_columns;
  const Index last_entry = factors.a_pointers[part.last] - 1;
  Index count = 0;
  const auto write = [&](Index column) {
    const T sum = std::exchange(sums[column], T{});
    out.keys[count] = column;
    static_cast<T*>(out.values)[count] = sum;
    count += Index{sum != T{}};
  };
  for (Index row = part.first; row < part.last; ++row) {
    Index lowest = factors.width;
    Index highest = -1;
    Index terms = 0;
    factors.for_rows_of_b(row, [&](Index i, Index j, Index end) {
      // The rows of b lie anywhere, so those of the entries to come are asked for.
      constexpr Index distance = 6;
      __builtin_prefetch(factors.b_pointers +
                         factors.a_columns[std::min(i + 2 * distance, last_entry)]);
      const Index* later =
          factors.b_pointers + factors.a_columns[std::min(i + distance, last_entry)];
      for (const Index at : {later[0], later[1]}) {
        __builtin_prefetch(b_columns + at);
        __builtin_prefetch(right + at);
      }
      if (j == end) return;
      lowest = std::min(lowest, b_columns[j]);
      highest = std::max(highest, b_columns[end - 1]);
      terms += end - j;
      for (const T factor = left[i]; j < end; ++j) {
        const Index column = b_columns[j];
        columns.insert(column);
        sums[column] += product_of(factor, right[j]);
      }
    });
    // A comparison sort spends as long on each column as it takes to scan some tens of words.
    if ((highest - lowest) / ColumnSet::group_size > 16 * terms) {
      listed.clear();
      factors.for_rows_of_b(row, [&](Index, Index begin, Index end) {
        listed.insert(listed.end(), b_columns + begin, b_columns + end);
      });
      columns.drain(listed, write);
    } else if (terms > 0) {
      columns.drain(lowest, highest, write);
    }
    out.ends[row] = count;
  }
}

/// Gustavson's product, which stores no zeros.
Csr sparse_product(const Csr& a, const Csr& b, DType computed) {
  const Factors factors(a, b);
  require_least_room(a, b, computed);
  EntryCount entries(computed);
  PooledVector<Part> parts =
      row_parts(a.pointers(), 32 * (1 + b.nnz() / std::max<Index>(b.shape()[0], 1)));
  const auto threads = static_cast<int>(parts.size());
  for_parts(threads, threads, [&](Index k) {
    parts[k].room = room_for_rows(factors, parts[k], EntryCount::step / 2 / threads, entries);
  });
  const NDArray left = packed(a.values(), computed);
  const NDArray right = packed(b.values(), computed);
  const auto write = [&](const Part& part, PartOutput out) {
    visit_computing_dtype(computed, [&]<class T>(T) {
      multiply_rows(factors, elements<T>(left), elements<T>(right), part, out);
    });
  };
  return csr_of({a.shape()[0], b.shape()[1]}, write_runs(parts, 1, computed, write));
}

/// The same with only the columns that b uses, since the product needs room for a whole row.
Csr product_of_used_columns(const Csr& a, const Csr& b, DType computed) {
  std::vector<Index> used = b.columns().to_vector<Index>();
  std::sort(used.data(), used.data() + used.size());
  used.erase(std::unique(used.begin(), used.end()), used.end());
  const NDArray renumbered = b.columns().copy();
  for (Index& column : std::span(elements(renumbered), b.nnz())) {
    column = std::lower_bound(used.begin(), used.end(), column) - used.begin();
  }
  const Csr product = sparse_product(
      a, Assembler::csr({b.shape()[0], std::ssize(used)}, b.pointers(), renumbered, b.values()),
      computed);
  for (Index& column : std::span(elements(product.columns()), product.nnz())) column = used[column];
  return Assembler::csr({a.shape()[0], b.shape()[1]}, product.pointers(), product.columns(),
                        product.values());
}

}  // namespace

Csr matmul(const Csr& a, const Csr& b) {
  if (a.shape()[1] != b.shape()[0]) fail_to_match(a.shape(), b.shape());
  const DType dtype = promote_types(a.dtype(), b.dtype());
  const auto multiply = b.shape()[1] / 4 > b.nnz() ? product_of_used_columns : sparse_product;
  DType computed = computing_dtype(dtype);
  if (needs_wide_sum(computed, longest_row(a))) computed = promote_types(computed, DType::float64);
  return rounded_to(multiply(a, b, computed), dtype);
}

}  // namespace ndx::sparse
