// The transpose of a Csr, by a counting sort. Each band of rows has a table, first of its entries
// in each column, and then of where they go.
#include <cstring>
#include <numeric>
#include <utility>

#include "base/shapes.hpp"
#include "cpu/kernels/kinds.hpp"
#include "sparse/parts.hpp"

namespace ndx::sparse {
namespace {

struct Band {
  Index first;
  Index last;
  Index* table;
  Reach reach;
};

Reach count_columns(const Csr& matrix, Band band) {
  const Index* pointers = elements(matrix.pointers());
  const Index* columns = elements(matrix.columns());
  const Index width = matrix.shape()[1];
  Reach reach;
  for (Index at = pointers[band.first], end = pointers[band.last]; at < end; ++at) {
    const Index column = columns[at];
    reach.cover(column, band.table, width);
    ++band.table[column];
  }
  return reach;
}

/// Turns the counts into places, and writes where each column starts.
void place_columns(std::span<const Band> bands, Index width, Index* starts) {
  const auto parts = static_cast<int>(bands.size());
  PooledVector<Index> totals(parts);
  for_parts(parts - 1, parts, [&](Index part) {
    for (const Band& band : bands) {
      const Reach own = band.reach.within(start_of_part(width, part, parts),
                                          start_of_part(width, part + 1, parts));
      totals[part + 1] += std::accumulate(band.table + own.low, band.table + own.high, Index{0});
    }
  });
  std::partial_sum(totals.begin(), totals.end(), totals.begin());
  for_parts(parts, parts, [&](Index part) {
    const std::span<const Band> own = bands;
    Index total = totals[part];
    const Index end = start_of_part(width, part + 1, parts);
    for (Index column = start_of_part(width, part, parts); column < end; ++column) {
      starts[column] = total;
      for (const Band& band : own) {
        if (band.reach.has(column)) total += std::exchange(band.table[column], total);
      }
    }
  });
}

/// Whether the entries jump between more columns than the cache holds lines for. It looks at a few
/// pairs of neighbouring rows, which in a banded matrix start side by side.
bool jumps_about(const Csr& matrix, Band band) {
  constexpr Index cached_columns = 256;
  constexpr Index samples = 16;
  if (band.reach.high - band.reach.low <= cached_columns) return false;
  const Index* pointers = elements(matrix.pointers());
  const Index* columns = elements(matrix.columns());
  Index jumps = 0;
  for (Index k = 0; k < samples && band.last - band.first > 1; ++k) {
    const Index* row = pointers + band.first + (band.last - band.first - 1) * k / samples;
    jumps += Index{row[1] == row[2] || std::abs(columns[row[1]] - columns[row[0]]) > 8};
  }
  return jumps >= samples / 2;
}

template <bool fetches_ahead, class T>
void move_band(const Csr& matrix, Band band, Index* to_rows, T* to) {
  constexpr Index distance = 16;
  const Index* pointers = elements(matrix.pointers());
  const Index* columns = elements(matrix.columns());
  const T* values = elements<T>(matrix.values());
  const Index last_entry = pointers[band.last] - 1;
  for (Index row = band.first, at = pointers[row]; row < band.last; ++row) {
    for (const Index end = pointers[row + 1]; at < end; ++at) {
      if constexpr (fetches_ahead) {
        __builtin_prefetch(band.table + columns[std::min(at + 2 * distance, last_entry)]);
        const Index later = band.table[columns[std::min(at + distance, last_entry)]];
        __builtin_prefetch(to_rows + later, 1);
        __builtin_prefetch(to + later, 1);
      }
      const Index place = band.table[columns[at]]++;
      to_rows[place] = row;
      std::memcpy(to + place, values + at, sizeof(T));
    }
  }
}

}  // namespace

Csr Csr::transpose() const {
  const Index width = shape_[1];
  const NDArray pointers = new_indices({checked_add("transpose", width, 1)});
  const auto count =
      static_cast<int>(std::clamp<Index>(nnz() / (width + 1), 1, threads_for(nnz() * 32)));
  const NDArray tables = new_indices({count, width});
  PooledVector<Band> bands(count);
  for_parts(count, count, [&](Index k) {
    bands[k] = {first_row_of_part(pointers_, k, count), first_row_of_part(pointers_, k + 1, count),
                elements(tables) + k * width, Reach{}};
    bands[k].reach = count_columns(*this, bands[k]);
  });
  place_columns(bands, width, elements(pointers));
  elements(pointers)[width] = nnz();

  const NDArray rows = new_indices({nnz()});
  const NDArray values = allocate("transpose", {nnz()}, dtype());
  for_parts(count, count, [&](Index k) {
    kernels::visit_width(itemsize(dtype()), [&]<class T>(T) {
      const auto move = jumps_about(*this, bands[k]) ? move_band<true, T> : move_band<false, T>;
      move(*this, bands[k], elements(rows), elements<T>(values));
    });
  });
  return Assembler::csr({width, shape_[0]}, pointers, rows, values);
}

}  // namespace ndx::sparse
