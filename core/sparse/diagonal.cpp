#include <algorithm>
#include <cstring>

#include "cpu/kernels/kinds.hpp"
#include "ops/devices.hpp"
#include "sparse/parts.hpp"

namespace ndx::sparse {
namespace {

/// Calls `fill(first, last, to, values)` on ranges of the rows that the diagonal crosses. `to` has
/// zeros for them, from the first.
template <class Sparse, class Fill>
NDArray read_diagonal(const Sparse& matrix, Index offset, Fill fill) {
  require_matrix("diagonal", matrix.shape());
  const Index rows = matrix.shape()[0];
  const Index columns = matrix.shape()[1];
  const Index length =
      offset < 0 ? std::min(rows + offset, columns) : std::min(rows, columns - offset);
  NDArray result = zeros_on_host("diagonal", {std::max<Index>(length, 0)}, matrix.dtype());
  parallel_for(length, threads_for(matrix.nnz() * 8), [&](Index first, Index last) {
    const Index top = offset < 0 ? -offset : 0;
    kernels::visit_width(itemsize(matrix.dtype()), [&]<class T>(T) {
      fill(top + first, top + last, elements<T>(result) + first, elements<T>(matrix.values()));
    });
  });
  return stand_in(sent_home(std::move(result)));
}

}  // namespace

NDArray diagonal(const Coo& matrix, Index offset) {
  return read_diagonal(
      matrix, offset, [&, offset](Index first, Index last, auto* to, auto* values) {
        const Keys rows = keys_of(matrix, 0);
        const Index* indices = rows.first;
        for (Index at = rows.lower_bound(first), end = rows.lower_bound(last); at < end; ++at) {
          if (indices[2 * at + 1] - indices[2 * at] == offset)
            std::memcpy(to + (indices[2 * at] - first), values + at, sizeof *to);
        }
      });
}

NDArray diagonal(const Csr& matrix, Index offset) {
  return read_diagonal(matrix, offset,
                       [&, offset](Index first, Index last, auto* to, auto* values) {
                         const Index* pointers = elements(matrix.pointers());
                         const Index* columns = elements(matrix.columns());
                         for (Index row = first; row < last; ++row) {
                           Index at = pointers[row];
                           Index count = pointers[row + 1] - at;
                           if (count == 0) continue;
                           // A binary search whose steps need no branch.
                           for (; count > 1; count -= count / 2)
                             at += columns[at + count / 2] <= row + offset ? count / 2 : 0;
                           if (columns[at] == row + offset)
                             std::memcpy(to + (row - first), values + at, sizeof *to);
                         }
                       });
}

}  // namespace ndx::sparse
