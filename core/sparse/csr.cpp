// Csr: construction and conversion.
#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "base/message.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/kernels/kinds.hpp"
#include "ndx/creation.hpp"
#include "ndx/indexing.hpp"
#include "ops/devices.hpp"
#include "sparse/parts.hpp"

namespace ndx::sparse {
namespace {

Csr checked_csr(const NDArray& values, const NDArray& given_columns, const NDArray& given_begins,
                const NDArray& given_ends, const Shape& shape) {
  require_matrix("Csr", shape);
  require_sizes("Csr", shape);
  require_shape("Csr", "the values", values, {values.size()});
  require_shape("Csr", "the columns", given_columns, {values.size()});
  require_shape("Csr", "the begins", given_begins, {shape[0]});
  require_shape("Csr", "the ends", given_ends, {shape[0]});
  const NDArray columns = copy_indices("Csr", "the columns", given_columns);
  const NDArray begins = copy_indices("Csr", "the pointers", given_begins);
  const NDArray ends = copy_indices("Csr", "the pointers", given_ends);

  const NDArray pointers = zeros({shape[0] + 1}, DType::int64);
  bool has_gaps = false;
  bool is_sorted = true;
  for (Index row = 0; row < shape[0]; ++row) {
    const Index begin = elements(begins)[row];
    const Index end = elements(ends)[row];
    if (begin < 0 || end < begin || end > values.size()) {
      fail<IndexError>("Csr", "row ", row, " runs from position ", begin, " to ", end, " of ",
                       values.size(), " values; pointers count from 0 and do not go backwards");
    }
    for (Index at = begin, before = -1; at < end; ++at) {
      const Index column = elements(columns)[at];
      if (column < 0 || column >= shape[1]) {
        fail<IndexError>("Csr", "row ", row, " has column ", column, " in shape ", shape,
                         "; columns count from 0 and stay below the size");
      }
      is_sorted &= std::exchange(before, column) < column;
    }
    has_gaps |= begin != elements(pointers)[row];
    elements(pointers)[row + 1] = checked_add("Csr", elements(pointers)[row], end - begin);
  }

  const Index count = elements(pointers)[shape[0]];
  const NDArray positions = new_indices({has_gaps ? count : 0});
  for (Index row = 0; has_gaps && row < shape[0]; ++row) {
    std::iota(elements(positions) + elements(pointers)[row],
              elements(positions) + elements(pointers)[row + 1], elements(begins)[row]);
  }
  const auto owned = [&](const NDArray& all_given) -> NDArray {
    return has_gaps ? take(all_given, positions, 0) : narrow(all_given, 0, 0, count);
  };
  Csr as_given = Assembler::csr(shape, pointers, owned(columns), owned(values.copy()));
  if (is_sorted) return as_given;
  const Coo entries = as_given.to_coo();
  return sorted_coo(shape, entries.indices(), entries.values()).to_csr();
}

Csr checked_csr(const NDArray& values, const NDArray& columns, const NDArray& pointers,
                const Shape& shape) {
  require_matrix("Csr", shape);
  require_sizes("Csr", shape);
  require_shape("Csr", "the pointers", pointers, {checked_add("Csr", shape[0], 1)});
  // Pointers that count from 1, as Fortran's do, are caught here.
  if (const auto first = pointers(0).item<Index>(); first != 0) {
    fail<IndexError>("Csr", "the first pointer is ", first,
                     "; count from 0, or give begins and ends to leave a gap");
  }
  const Csr matrix =
      checked_csr(values, columns, pointers(range(0, -1)), pointers(range(1, none)), shape);
  if (const auto last = pointers(-1).item<Index>(); last != values.size()) {
    fail<IndexError>("Csr", "the last pointer is ", last, " but there are ", values.size(),
                     " values; end with their count, or give begins and ends to leave a gap");
  }
  return matrix;
}

}  // namespace

Csr::Csr() : Csr(Coo().to_csr()) {}

Csr::Csr(const NDArray& values, const NDArray& columns, const NDArray& pointers, const Shape& shape)
    : Csr(checked_csr(values, columns, pointers, shape)) {}

Csr::Csr(const NDArray& values, const NDArray& columns, const NDArray& begins, const NDArray& ends,
         const Shape& shape)
    : Csr(checked_csr(values, columns, begins, ends, shape)) {}

Csr::Csr(const NDArray& dense) : Csr(Coo(dense).to_csr()) {}

Csr::Csr(const Shape& shape, const NDArray& pointers, const NDArray& columns, const NDArray& values,
         const Assembler&)
    : shape_(shape),
      pointers_(pointers.to_host().read_only()),
      columns_(columns.to_host().read_only()),
      values_(values.to_host().read_only()) {}

NDArray Csr::element(Index row, Index column) const {
  const Index* pointer = elements(pointers_) + resolve_index("at", row, 0, shape_[0]);
  column = resolve_index("at", column, 1, shape_[1]);
  const Index* columns = elements(columns_);
  const Index at = std::lower_bound(columns + pointer[0], columns + pointer[1], column) - columns;
  return at < pointer[1] && columns[at] == column ? values_(at) : zeros({}, dtype());
}

Csr Csr::with_values(const NDArray& values) const {
  require_shape("with_values", "the values", values, {nnz()});
  return Assembler::csr(shape_, pointers_, columns_, values.copy());
}

Csr Csr::astype(DType dtype) const {
  return Assembler::csr(shape_, pointers_, columns_, values_.astype(dtype));
}

Csr Csr::without_zeros() const {
  return all_of(values_) ? *this : to_coo().without_zeros().to_csr();
}

NDArray Csr::to_dense() const {
  NDArray dense = allocate("to_dense", shape_, dtype());
  // Each row is cleared just before its entries come, while it is in the cache.
  parallel_for(shape_[0], threads_for(dense.size() * itemsize(dtype())),
               [&](Index first, Index last) {
                 kernels::visit_width(itemsize(dtype()), [&]<class T>(T) {
                   const Index* pointers = elements(pointers_);
                   const Index* columns = elements(columns_);
                   const T* values = elements<T>(values_);
                   const Index width = shape_[1];
                   for (Index row = first; row < last; ++row) {
                     T* const to = elements<T>(dense) + row * width;
                     std::fill_n(to, width, T{});
                     for (Index at = pointers[row], end = pointers[row + 1]; at < end; ++at)
                       std::memcpy(to + columns[at], values + at, sizeof(T));
                   }
                 });
               });
  return sent_home(std::move(dense));
}

Coo Csr::to_coo() const {
  const NDArray indices = new_indices({nnz(), 2});
  for_rows(pointers_, 24, [&](Index first, Index last) {
    const Index* pointers = elements(pointers_);
    const Index* columns = elements(columns_);
    Index* const to = elements(indices);
    for (Index row = first, at = pointers[first]; row < last; ++row) {
      // A short row is quicker one entry at a time, each in one store.
      for (const Index end = pointers[row + 1]; at < end; ++at) {
        using Entry [[gnu::vector_size(16)]] = Index;
        const Entry entry{row, columns[at]};
        std::memcpy(to + 2 * at, &entry, sizeof entry);
      }
    }
  });
  return Assembler::coo(shape_, indices, values_);
}

}  // namespace ndx::sparse
