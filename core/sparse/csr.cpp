// Csr: construction, conversion, and the operations that move entries.
#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "array/subscripts.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/kernels/kinds.hpp"
#include "ndx/creation.hpp"
#include "ndx/indexing.hpp"
#include "sparse/entries.hpp"

namespace ndx::sparse {
namespace {

/// The matrix with only the entries of the rows from `first` up to `last`.
Coo rows_as_coo(const Csr& matrix, Index first, Index last) {
  const Index* pointers = elements(matrix.pointers());
  const Index count = pointers[last] - pointers[first];
  const NDArray indices = new_indices({count, 2});
  const auto fill = [&](Index begin, Index end) {
    const Index* columns = elements(matrix.columns());
    Index* index = elements(indices) + 2 * (pointers[begin] - pointers[first]);
    for (Index row = begin; row < end; ++row) {
      for (Index at = pointers[row], stop = pointers[row + 1]; at < stop; ++at) {
        *index++ = row;
        *index++ = columns[at];
      }
    }
  };
  if (last - first == matrix.shape()[0]) {
    for_rows(matrix.pointers(), 24, fill);
  } else {
    fill(first, last);
  }
  return Assembler::coo(matrix.shape(), indices,
                        narrow(matrix.values(), 0, pointers[first], count));
}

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

Coo Csr::operator()(std::span<const Subscript> subscripts) const {
  Index first = 0;
  Index last = shape_[0];
  if (!subscripts.empty() && subscripts[0].kind == Subscript::Kind::index) {
    first = resolve_index("index", subscripts[0].index, 0, shape_[0]);
    last = first + 1;
  } else if (!subscripts.empty() && subscripts[0].kind == Subscript::Kind::range) {
    const ResolvedRange rows = resolve_range(subscripts[0].range, 0, shape_[0]);
    const Index extent = std::max<Index>(rows.count - 1, 0) * subscripts[0].range.step;
    first = rows.start + std::min<Index>(extent, 0);
    last = rows.count == 0 ? first : first + std::abs(extent) + 1;
  }
  return rows_as_coo(*this, first, last)(subscripts);
}

Csr Csr::transpose() const {
  // Each band of rows has a table, first of its entries in each column, then of where they go.
  const Index width = shape_[1];
  const NDArray pointers = new_indices({checked_add("transpose", width, 1)});
  const int bands =
      static_cast<int>(std::clamp<Index>(nnz() / (width + 1) / 2, 1, threads_for(nnz() * 32)));
  const NDArray tables = new_indices({bands > 1 ? bands * width : 0});
  Index* const starts = elements(pointers);
  // A lone table ends up holding where each column ends, which is where the next one starts.
  Index* const first_table = bands > 1 ? elements(tables) : starts + 1;
  const Index* from = elements(pointers_);
  const Index* columns = elements(columns_);
  const auto for_bands = [&](auto body) {
    parallel_for(bands, bands, [&](Index band, Index end) {
      for (; band < end; ++band) {
        body(first_table + band * width, first_row_of_part(pointers_, band, bands),
             first_row_of_part(pointers_, band + 1, bands));
      }
    });
  };
  for_bands([=](Index* counts, Index first, Index last) {
    std::fill_n(counts, width, 0);
    for (Index at = from[first], end = from[last]; at < end; ++at) ++counts[columns[at]];
  });
  starts[0] = 0;
  for (Index column = 0, total = 0; column < width; ++column) {
    for (Index band = 0; band < bands; ++band)
      total += std::exchange(first_table[band * width + column], total);
    if (bands > 1) starts[column + 1] = total;
  }

  const NDArray rows = new_indices({nnz()});
  const NDArray values = allocate("transpose", {nnz()}, dtype());
  kernels::visit_width(itemsize(dtype()), [&]<class T>(T) {
    for_bands([=, to_rows = elements(rows), to = elements<T>(values), given = elements<T>(values_)](
                  Index* next, Index first, Index last) {
      for (Index row = first, at = from[first]; row < last; ++row) {
        for (const Index end = from[row + 1]; at < end; ++at) {
          const Index place = next[columns[at]]++;
          to_rows[place] = row;
          std::memcpy(to + place, given + at, sizeof(T));
        }
      }
    });
  });
  return Assembler::csr({width, shape_[0]}, pointers, rows, values);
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

NDArray Csr::to_dense() const { return to_coo().to_dense(); }

Coo Csr::to_coo() const { return rows_as_coo(*this, 0, shape_[0]); }

}  // namespace ndx::sparse
