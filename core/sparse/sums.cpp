// Sums over axes. Floats are added in double precision, keeping what each addition rounds away.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <vector>

#include "base/shapes.hpp"
#include "cpu/iterate/range_watch.hpp"
#include "cpu/kernels/scaled_sum.hpp"
#include "ops/devices.hpp"
#include "ops/operands.hpp"
#include "ops/reduce/reduced_axes.hpp"
#include "sparse/parts.hpp"

namespace ndx::sparse {
namespace {

/// Every processor adds two at once: two terms, or the parts of a complex one.
using Pair [[gnu::vector_size(16)]] = double;

Pair pair_at(const double* values) {
  Pair pair;
  std::memcpy(&pair, values, sizeof pair);
  return pair;
}

template <class T>
struct Compensated {
  void add(T term) {
    const T after = sum + term;
    const T taken = after - sum;
    error += (sum - (after - taken)) + (term - taken);
    sum = after;
  }

  T sum{};
  T error{};
};

double corrected(double sum, double error) { return sum + (std::isfinite(error) ? error : 0); }

/// One sum for each run of terms, which have `parts` doubles each.
void add_runs(const Index* pointers, Index first, Index last, const double* terms, Index parts,
              double* sums) {
  for (Index run = first; run < last; ++run) {
    const Index end = pointers[run + 1] * parts;
    Index at = pointers[run] * parts;
    Compensated<Pair> both;
    for (; at + 2 <= end; at += 2) both.add(pair_at(terms + at));
    if (parts == 2) {
      for (int part = 0; part < 2; ++part)
        sums[2 * run + part] = corrected(both.sum[part], both.error[part]);
      continue;
    }
    Compensated<double> total{both.sum[0], both.error[0] + both.error[1]};
    total.add(both.sum[1]);
    if (at < end) total.add(terms[at]);
    sums[run] = corrected(total.sum, total.error);
  }
}

/// Adds to two different cells, each a sum and its error.
[[gnu::always_inline]] inline void add_to_cells(Pair& one, Pair& other, Pair terms) {
  Compensated<Pair> both{{one[0], other[0]}, {one[1], other[1]}};
  both.add(terms);
  one = Pair{both.sum[0], both.error[0]};
  other = Pair{both.sum[1], both.error[1]};
}

/// Adds some entries to a table that has `parts` cells for each of `size` places.
Reach add_to_table(Keys places, Index at, Index end, const double* terms, Index parts, Pair* table,
                   Index size) {
  Reach reach;
  const Index cells = size * parts;
  for (; parts == 2 && at < end; ++at) {
    const Index cell = 2 * places[at];
    reach.cover(cell, table, cells);
    reach.cover(cell + 1, table, cells);
    add_to_cells(table[cell], table[cell + 1], pair_at(terms + 2 * at));
  }
  for (; at < end; ++at) {
    constexpr Index distance = 32;
    for (; at + distance + 1 < places.count && at + 1 < end; at += 2) {
      const Index one = places[at];
      const Index other = places[at + 1];
      if (one == other || !reach.has(one) || !reach.has(other)) [[unlikely]]
        break;
      __builtin_prefetch(table + places[at + distance]);
      __builtin_prefetch(table + places[at + distance + 1]);
      add_to_cells(table[one], table[other], pair_at(terms + at));
    }
    if (at == end) break;
    reach.cover(places[at], table, cells);
    Pair unused{};
    add_to_cells(table[places[at]], unused, Pair{terms[at], 0});
  }
  return reach;
}

/// Adds up the tables of all parts, for the cells from `first` up to `last`.
void add_tables(const Pair* tables, Index cells, std::span<const Reach> reaches, Index first,
                Index last, double* out) {
  constexpr Index block = 256;
  for (; first < last; first += block) {
    const Index count = std::min(block, last - first);
    double sums[block];
    double errors[block];
    std::fill_n(sums, count, 0);
    std::fill_n(errors, count, 0);
    for (Index part = 0; part < std::ssize(reaches); ++part) {
      const auto* table = reinterpret_cast<const double*>(tables + part * cells + first);
      const Reach own = reaches[part].within(first, first + count);
#pragma omp simd
      for (Index i = own.low - first; i < own.high - first; ++i) {
        const double after = sums[i] + table[2 * i];
        errors[i] += table[2 * i + 1] + kernels::rounding_error(sums[i], table[2 * i], after);
        sums[i] = after;
      }
    }
#pragma omp simd
    for (Index i = 0; i < count; ++i) out[first + i] = corrected(sums[i], errors[i]);
  }
}

/// The sums of one array's entries, in int64, uint64, float64 or complex128.
class Sums {
public:
  Sums(const NDArray& values, const Shape& shape, DType wide)
      : terms_(packed(values, wide)),
        sums_(allocate("sum", shape, wide)),
        parts_(is_complex(wide) ? 2 : 1) {}

  /// Sum k is that of the entries from `pointers[k]` up to the next.
  void add_by_runs(const NDArray& pointers) {
    for_rows(pointers, 16, [&](Index first, Index last) {
      const Index* starts = elements(pointers);
      if (is_inexact(sums_.dtype())) {
        return watch_.run([&] {
          add_runs(starts, first, last, elements<double>(terms_), parts_, elements<double>(sums_));
        });
      }
      const auto* terms = elements<std::uint64_t>(terms_);
      auto* sums = elements<std::uint64_t>(sums_);
      for (Index run = first; run < last; ++run)
        sums[run] = std::accumulate(terms + starts[run], terms + starts[run + 1], std::uint64_t{0});
    });
  }

  /// Each entry goes to the sum at its place.
  void add_by_places(Keys places) {
    const Index size = sums_.size();
    if (!is_inexact(sums_.dtype())) {
      const auto* terms = elements<std::uint64_t>(terms_);
      auto* sums = elements<std::uint64_t>(sums_);
      std::fill_n(sums, size, 0);
      for (Index at = 0; at < places.count; ++at) sums[places[at]] += terms[at];
      return;
    }
    const Index count = summing_parts(places.count, size);
    const Index cells = size * parts_;
    const NDArray room = allocate("sum", {count, cells}, DType::complex128);
    Pair* const tables = elements<Pair>(room);
    const int threads = threads_for((places.count + size) * 24);
    PooledVector<Reach> reaches(count);
    for_parts(count, threads, [&](Index part) {
      watch_.run([&] {
        reaches[part] = add_to_table(places, start_of_part(places.count, part, count),
                                     start_of_part(places.count, part + 1, count),
                                     elements<double>(terms_), parts_, tables + part * cells, size);
      });
    });
    parallel_for(
        cells, std::min(threads, threads_for(cells * count * 32)), [&](Index first, Index last) {
          watch_.run(
              [&] { add_tables(tables, cells, reaches, first, last, elements<double>(sums_)); });
        });
  }

  bool has_overflowed() const { return watch_.has_left_range(); }

  /// Works out again the sums that are not finite.
  void add_scaled(Keys places) const {
    std::vector<kernels::ScaledSum> scaled(sums_.size() * parts_);
    for (Index at = 0; at < places.count; ++at) {
      for (Index part = 0; part < parts_; ++part)
        scaled[places[at] * parts_ + part].add(elements<double>(terms_)[at * parts_ + part]);
    }
    for (Index i = 0; i < std::ssize(scaled); ++i) {
      double& sum = elements<double>(sums_)[i];
      if (!std::isfinite(sum)) sum = scaled[i].value();
    }
  }

  const NDArray& result() const { return sums_; }

private:
  NDArray terms_;
  NDArray sums_;
  Index parts_;
  cpu::RangeWatch watch_{kernels::Hazard::overflow};
};

/// Each entry's place in the result, counted in C order.
NDArray places_of(const Coo& array, const AxisSet& summed) {
  const int rank = array.rank();
  const auto kept = ~summed.bits() & ((std::uint64_t{1} << rank) - 1);
  if (std::has_single_bit(kept)) return array.indices().slice(std::countr_zero(kept), 1);
  Shape strides = dense_strides(with_ones(array.shape(), summed), Order::c);
  for (int axis = 0; axis < rank; ++axis) strides[axis] *= summed.contains(axis) ? 0 : 1;
  NDArray places = new_indices({array.nnz()});
  parallel_for(array.nnz(), threads_for(array.nnz() * rank * 16), [&](Index at, Index end) {
    const Index* index = elements(array.indices()) + at * rank;
    for (Index* to = elements(places); at < end; ++at, index += rank)
      to[at] = std::inner_product(strides.begin(), strides.end(), index, Index{0});
  });
  return places;
}

Keys keys_in(const NDArray& vector) {
  return {elements(vector), vector.strides()[0], vector.size()};
}

void add_entries(const Coo& array, const AxisSet& summed, Sums& sums) {
  const NDArray places = places_of(array, summed);
  const Index size = sums.result().size();
  // The places ascend if only the last axes are summed.
  const int leading = std::min(std::countr_zero(summed.bits()), array.rank());
  if (std::popcount(summed.bits()) == array.rank() - leading) {
    const NDArray pointers = new_indices({size + 1});
    find_pointers(keys_in(places), size, elements(pointers), [](Index) {});
    sums.add_by_runs(pointers);
  } else {
    sums.add_by_places(keys_in(places));
  }
  if (sums.has_overflowed()) sums.add_scaled(keys_in(places));
}

void add_entries(const Csr& matrix, const AxisSet& summed, Sums& sums) {
  if (summed.bits() == 0) return add_entries(matrix.to_coo(), summed, sums);
  summed.contains(0) ? sums.add_by_places(keys_in(matrix.columns()))
                     : sums.add_by_runs(matrix.pointers());
  if (sums.has_overflowed()) sums.add_scaled(keys_in(places_of(matrix.to_coo(), summed)));
}

template <class Sparse>
NDArray sum_entries(const Sparse& array, const Axes& axes, ReduceOptions options) {
  const AxisSet summed("sum", axes, array.rank());
  const Shape shape =
      options.keepdims ? with_ones(array.shape(), summed) : without_axes(array.shape(), summed);
  const DType dtype = sum_dtype(array.dtype());
  const DType wide = is_inexact(dtype) ? promote_types(dtype, DType::float64) : dtype;
  if (checked_count("sum", shape, wide) == 1) {
    return with_layout(ndx::sum(array.values()), shape, shape);
  }
  if (array.nnz() == 0) return sent_home(zeros_on_host("sum", shape, dtype));
  Sums sums(array.values(), shape, wide);
  add_entries(array, summed, sums);
  return sent_home(as_dtype(sums.result(), dtype));
}

}  // namespace

NDArray sum(const Coo& array, const Axes& axes, ReduceOptions options) {
  return sum_entries(array, axes, options);
}

NDArray sum(const Csr& matrix, const Axes& axes, ReduceOptions options) {
  return sum_entries(matrix, axes, options);
}

}  // namespace ndx::sparse
