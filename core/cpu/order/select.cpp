// The select primitive.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "array/axes_last.hpp"
#include "array/blocks.hpp"
#include "array/pooled_vector.hpp"
#include "cpu/iterate/contiguous.hpp"
#include "cpu/order/keys.hpp"
#include "cpu/run.hpp"
#include "ndx/abi/primitives/order.hpp"

namespace ndx::cpu {
namespace {

using abi::Interpolation;

/// Where a quantile lies among sorted values.
struct Position {
  Position(double q, Index count, Interpolation method) {
    const double exact = q * static_cast<double>(count - 1);
    const double below = method == Interpolation::higher    ? std::ceil(exact)
                         : method == Interpolation::nearest ? std::rint(exact)
                                                            : std::floor(exact);
    rank = static_cast<Index>(below);
    if (method == Interpolation::linear) weight = exact - below;
    if (method == Interpolation::midpoint && exact > below) weight = 0.5;
  }

  Index rank;
  double weight = 0;  // of the next value
};

double interpolated(double a, double b, double weight) {
  const double gap = b - a;
  if (weight == 0.5) return std::midpoint(a, b);
  if (!std::isfinite(gap)) return a * (1 - weight) + b * weight;
  return weight < 0.5 ? a + gap * weight : b - gap * (1 - weight);
}

/// The positions of the quantiles among some number of values, and the ranks that they need.
struct Positions {
  void prepare(const abi::Select& select, Index values) {
    if (std::exchange(count, values) == values) return;
    list.clear();
    ranks.clear();
    for (const double q : std::span(select.fractions, select.fraction_count)) {
      const Position& position = list.emplace_back(q, count, select.interpolation);
      ranks.push_back(position.rank);
      if (position.weight > 0) ranks.push_back(position.rank + 1);
    }
    std::sort(ranks.begin(), ranks.end());
  }

  Index count = 0;
  PooledVector<Position> list;
  PooledVector<Index> ranks;
};

/// The quantiles of `count` rows. Those of one fraction lie `spacing` before those of the next.
template <class T, class Result>
void select_from_rows(const abi::Select& select, const T* values, Index count, Index length,
                      Result* results, Index spacing) {
  using Key = KeyOf<T>;
  Scratch scratch(count * length * Index{sizeof(Key)});
  auto* block = reinterpret_cast<Key*>(scratch.take(0));
  std::transform(values, values + count * length, block, [](T x) { return kernels::to_key(x); });
  const bool is_sorted = length <= kernels::shortest_split;
  if (is_sorted) sort_keys(block, count, length);

  Positions positions;
  for (Index row = 0; row < count; ++row) {
    Key* keys = block + row * length;
    const Index numbers = std::count_if(values + row * length, values + (row + 1) * length,
                                        [](T x) { return x == x; });
    const bool is_nan = numbers == 0 || (numbers < length && !select.skips_nan);
    if (!is_nan) positions.prepare(select, numbers);
    if (!is_nan && !is_sorted) select_keys<Key>(keys, length, positions.ranks);
    const auto at = [keys](Index rank) { return kernels::from_key<T>(keys[rank]); };
    for (Index k = 0; k < select.fraction_count; ++k) {
      Result& result = results[k * spacing + row];
      if (is_nan) {
        result = std::numeric_limits<Result>::quiet_NaN();
      } else if (const auto [rank, weight] = positions.list[k]; weight > 0) {
        result = static_cast<Result>(
            interpolated(static_cast<double>(at(rank)), static_cast<double>(at(rank + 1)), weight));
      } else {
        result = static_cast<Result>(at(rank));
      }
    }
  }
}

template <class T, class Result>
void select_from_all(const abi::Select& select, const NDArray& rows, Index length, Result* results,
                     Index spacing) {
  const T* values = elements_of<T>(rows);
  const Index row_count = quotient(rows.size(), length);
  for_row_blocks(row_count, length, [&](Index first, Index count) {
    select_from_rows(select, values + first * length, count, length, results + first, spacing);
  });
}

}  // namespace

void run(const abi::Select& select, const Task& task) {
  const NDArray& x = task.input();
  if (task.output().size() == 0) return;
  const AxisSet axes(select.axes);
  const Index length = slice_length(x.shape(), axes);
  const NDArray slices = with_axes_last(x, axes);
  const Index spacing = quotient(x.size(), length);
  const DType written = keyed_dtype(task.output().dtype());
  write_contiguously(task.operation, task.output(), written, [&](const NDArray& out) {
    Index done = 0;
    for_row_slabs({&slices, 1}, x.rank() - std::popcount(select.axes), [&](Slab slab) {
      const NDArray rows = contiguous_as(task.operation, slab[0], keyed_dtype(x.dtype()));
      visit_keyed(rows.dtype(), [&]<class T>(T) {
        if (written == dtype_of<T>)
          return select_from_all<T>(select, rows, length, elements_of<T>(out) + done, spacing);
        if constexpr (IntegerElement<T>)
          select_from_all<T>(select, rows, length, elements_of<double>(out) + done, spacing);
      });
      done += quotient(rows.size(), length);
    });
  });
}

}  // namespace ndx::cpu
