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

/// Sorts distinct columns. `bits` has a 0 for every column, before and after.
void sort_columns(std::span<Index> columns, std::vector<std::uint64_t>& bits) {
  // A comparison sort spends as long on each column as it takes to scan some tens of words.
  if (columns.size() < 16 || bits.size() > 32 * columns.size()) {
    return std::sort(columns.begin(), columns.end());
  }
  for (const Index column : columns) bits[column >> 6] |= std::uint64_t{1} << (column & 63);
  std::uint64_t* word = bits.data();
  for (Index& column : columns) {
    while (*word == 0) ++word;
    column = (word - bits.data()) * 64 + std::countr_zero(*word);
    *word &= *word - 1;
  }
}

Index longest_row(const Csr& matrix) {
  const Index* pointers = elements(matrix.pointers());
  Index longest = 0;
  for (Index row = 0, rows = matrix.shape()[0]; row < rows; ++row)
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

/// Gustavson's product: first the length of each row, and then its entries.
Csr sparse_product(const Csr& a, const Csr& b, DType computed) {
  const Index* a_pointers = elements(a.pointers());
  const Index* a_columns = elements(a.columns());
  const Index* b_pointers = elements(b.pointers());
  const Index* b_columns = elements(b.columns());
  const auto for_terms = [&](Index row, auto visit) {
    for (Index i = a_pointers[row]; i < a_pointers[row + 1]; ++i) {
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
      std::vector<std::uint64_t> bits(b.shape()[1] / 64 + 1);
      for (Index row = first; row < last; ++row) {
        Index* next = elements(columns) + starts[row];
        for_terms(row, [&](Index i, Index j, Index column) {
          if (std::exchange(last_row[column], row) != row) *next++ = column;
          sums[column] += product_of(elements<T>(a_values)[i], elements<T>(b_values)[j]);
        });
        sort_columns({elements(columns) + starts[row], next}, bits);
        for (Index at = starts[row]; at < starts[row + 1]; ++at) {
          elements<T>(values)[at] = std::exchange(sums[elements(columns)[at]], T{});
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
