// The product of two sparse matrices. One thread computes each row, always in the same order.
#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "array/blocks.hpp"
#include "ndx/creation.hpp"
#include "sparse/entries.hpp"
#include "sparse/products.hpp"

namespace ndx::sparse {
namespace {

/// Sorts distinct columns by setting a bit for each. A second level of bits tells which words of
/// the first to look at.
class ColumnSorter {
public:
  explicit ColumnSorter(Index columns) : bits_(columns / 64 + 1), words_(columns / 4096 + 1) {}

  void sort(std::span<Index> columns) {
    // A comparison sort spends as long on each column as it takes to scan some tens of words.
    if (columns.size() <= 16 || words_.size() > 32 * columns.size())
      return std::sort(columns.begin(), columns.end());
    for (const Index column : columns) {
      bits_[column >> 6] |= std::uint64_t{1} << (column & 63);
      words_[column >> 12] |= std::uint64_t{1} << (column >> 6 & 63);
    }
    Index group = 0;
    std::uint64_t words = std::exchange(words_[0], 0);
    for (Index& column : columns) {
      while (words == 0) words = std::exchange(words_[++group], 0);
      const Index word = group * 64 + std::countr_zero(words);
      const std::uint64_t bits = bits_[word];
      column = word * 64 + std::countr_zero(bits);
      const std::uint64_t rest = bits_[word] = bits & (bits - 1);
      words &= words - (rest == 0 ? 1 : 0);
    }
  }

private:
  std::vector<std::uint64_t> bits_;  // all 0 between calls
  std::vector<std::uint64_t> words_;
};

/// The most entries that any row from `first` up to `last` has.
Index longest_step(const Index* pointers, Index first, Index last) {
  Index longest = 0;
  for (Index row = first; row < last; ++row)
    longest = std::max(longest, pointers[row + 1] - pointers[row]);
  return longest;
}

Index longest_row(const Csr& matrix) {
  return longest_step(elements(matrix.pointers()), 0, matrix.shape()[0]);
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

/// Gustavson's product: first the length of each row, and then its entries.
Csr sparse_product(const Csr& a, const Csr& b, DType computed) {
  const Index* a_pointers = elements(a.pointers());
  const Index* a_columns = elements(a.columns());
  const Index* b_pointers = elements(b.pointers());
  const Index* b_columns = elements(b.columns());
  const auto for_terms = [=](Index row, auto visit) {
    for (Index i = a_pointers[row], last = a_pointers[row + 1]; i < last; ++i) {
      const Index end = b_pointers[a_columns[i] + 1];
      for (Index j = b_pointers[a_columns[i]]; j < end; ++j) visit(i, j, b_columns[j]);
    }
  };
  const Index cost = 32 * (1 + b.nnz() / std::max<Index>(b.shape()[0], 1));

  require_least_room(a, b, computed);
  EntryCount entries(computed);
  const NDArray pointers = zeros({a.shape()[0] + 1}, DType::int64);
  Index* starts = elements(pointers);
  for_rows(a.pointers(), cost, [&](Index first, Index last) {
    std::vector<Index> last_row(b.shape()[1], -1);
    Index unreported = 0;
    for (Index row = first; row < last; ++row) {
      Index count = 0;
      for_terms(row, [&](Index, Index, Index column) {
        count += std::exchange(last_row[column], row) != row ? 1 : 0;
      });
      starts[row + 1] = count;
      unreported += count;
      if (unreported >= EntryCount::step) entries.add(std::exchange(unreported, 0));
    }
  });
  std::partial_sum(starts, starts + pointers.size(), starts);

  const NDArray columns = new_indices({starts[a.shape()[0]]});
  const NDArray values = allocate("matmul", columns.shape(), computed);
  const NDArray a_values = packed(a.values(), computed);
  const NDArray b_values = packed(b.values(), computed);
  visit_computing_dtype(computed, [&]<class T>(T) {
    for_rows(a.pointers(), cost, [&](Index first, Index last) {
      std::vector<Index> last_row(b.shape()[1], -1);
      std::vector<T> sums(b.shape()[1]);
      ColumnSorter sorter(b.shape()[1]);
      // Every term writes its column, which costs less than a branch, so there is one place more.
      std::vector<Index> found(longest_step(starts, first, last) + 1);
      const T* left = elements<T>(a_values);
      const T* right = elements<T>(b_values);
      Index* to_columns = elements(columns);
      T* to_values = elements<T>(values);
      for (Index row = first; row < last; ++row) {
        Index* next = found.data();
        for_terms(row, [&](Index i, Index j, Index column) {
          *next = column;
          next += std::exchange(last_row[column], row) != row ? 1 : 0;
          sums[column] += product_of(left[i], right[j]);
        });
        const std::span<Index> distinct(found.data(), next);
        sorter.sort(distinct);
        Index at = starts[row];
        for (const Index column : distinct) {
          to_columns[at] = column;
          to_values[at++] = std::exchange(sums[column], T{});
        }
      }
    });
  });
  return Assembler::csr({a.shape()[0], b.shape()[1]}, pointers, columns, values);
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
  const Csr product = multiply(a, b, computed);
  return (product.dtype() == dtype ? product : product.astype(dtype)).without_zeros();
}

}  // namespace ndx::sparse
