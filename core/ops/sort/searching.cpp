// What follows from sorted values: searches, membership and distinct values.
#include <algorithm>

#include "array/residence.hpp"
#include "array/slabs.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "base/scalar.hpp"
#include "base/shapes.hpp"
#include "dispatch/run.hpp"
#include "ndx/abi/primitives/order.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/arranging.hpp"
#include "ndx/backend.hpp"
#include "ndx/creation.hpp"
#include "ndx/indexing.hpp"
#include "ndx/logic.hpp"
#include "ndx/reductions.hpp"
#include "ndx/scans.hpp"
#include "ndx/sorting.hpp"
#include "ops/elementwise/formula.hpp"
#include "ops/index/picks.hpp"
#include "ops/operands.hpp"
#include "ops/repeats.hpp"
#include "ops/sort/tally.hpp"

namespace ndx {
namespace {

/// The runs of equal values in a sorted vector.
class EqualRuns {
public:
  explicit EqualRuns(const NDArray& sorted)
      : is_bound_(mark_bounds(sorted)), bounds_(flatnonzero(is_bound_)) {}

  NDArray starts() const { return narrow(bounds_, 0, 0, bounds_.size() - 1); }
  NDArray lengths() const { return narrow(bounds_, 0, 1, bounds_.size() - 1) - starts(); }
  /// For each element, the number of its run: how many start up to it, besides the first.
  NDArray numbers() {
    fill_with(false, narrow(is_bound_, 0, 0, 1));
    return cumsum(narrow(is_bound_, 0, 0, is_bound_.size() - 1), 0);
  }

private:
  static NDArray mark_bounds(const NDArray& sorted) {
    const Beside beside(sorted);
    const Index size = sorted.size();
    NDArray is_bound = ones({size + 1}, DType::boolean);
    if (size > 1) {
      not_equal(narrow(sorted, 0, 1, size - 1), narrow(sorted, 0, 0, size - 1),
                narrow(is_bound, 0, 1, size - 1));
    }
    return is_bound;
  }

  NDArray is_bound_;  // whether a run starts at each element, and then true for the end
  NDArray bounds_;
};

/// How far each integer lies above `least`, or `limit` if it lies below that or further above.
NDArray distances_above(const NDArray& x, WideInteger least, Index limit) {
  Formula formula("isin");
  const Formula::Term wrapped =
      formula.apply(Operation::subtract,
                    {x.dtype() == DType::uint64 ? formula.read(x)
                                                : formula.convert(formula.read(x), DType::uint64),
                     Scalar(static_cast<std::uint64_t>(least))});
  formula.apply(Operation::minimum, {wrapped, Scalar(limit)});
  NDArray distances = allocate("isin", x.shape(), DType::int64);
  formula.map_into(distances);
  return distances;
}

/// isin by a table with a flag for each integer in the candidates' range, if that repays making.
std::optional<NDArray> look_up_integers(const NDArray& elements, const NDArray& candidates) {
  if (elements.size() < 512 || !is_integer(candidates.dtype()) ||
      !is_integer(promote_types(elements.dtype(), candidates.dtype()))) {
    return std::nullopt;
  }
  const WideInteger least = whole_value(number_in(min(candidates)));
  const WideInteger span = whole_value(number_in(max(candidates))) - least + 1;
  if (span > 8 * (WideInteger{elements.size()} + candidates.size())) return std::nullopt;
  const auto count = static_cast<Index>(span);
  const Beside beside(elements);
  const NDArray flags = zeros({count + 1}, DType::boolean);
  put(flags, distances_above(candidates, least, count), true);
  // By slabs, the indices stay in the cache.
  const NDArray arrays[] = {elements, allocate("isin", elements.shape(), DType::boolean)};
  const Index most = is_on_host(elements) ? Index{32768} * num_threads() : elements.size();
  for_slabs(arrays, first_axes(elements.rank()), most, [&](Slab slab) {
    Picks picks("isin", flags);
    picks.index_axes(distances_above(slab[0], least, count), {0, 1, 0, true});
    Destination found = slab[1];
    gather(picks, found);
  });
  return arrays[1];
}

UniqueCounts unique_counts_of(Tally tally) {
  // Each NaN is a value of its own.
  if (is_inexact(tally.values.dtype())) {
    const NDArray times = where(isnan(tally.values), tally.counts, 1);
    tally.values = repeat(tally.values, times);
    tally.counts = repeat(floor_divide(tally.counts, times), times);
  }
  const EqualRuns runs(tally.values);
  const NDArray ends = cumsum(tally.counts);
  return {take(tally.values, runs.starts(), 0), take(ends, runs.starts() + runs.lengths() - 1, 0) -
                                                    take(ends - tally.counts, runs.starts(), 0)};
}

}  // namespace

NDArray searchsorted(const NDArray& sorted, const Operand& values, SearchSide side) {
  if (sorted.rank() != 1) {
    fail<ShapeError>("searchsorted", "the sorted array has shape ", sorted.shape(),
                     "; give a vector");
  }
  const NDArray wanted = as_array(values, values.number().dtype());
  NDArray places = allocate("searchsorted", wanted.shape(), DType::int64);
  run({"searchsorted",
       abi::Searchsorted{side == SearchSide::right},
       {&sorted, &wanted},
       {&places}});
  return places;
}

NDArray searchsorted(const NDArray& unsorted, const Operand& values, SearchSide side,
                     const NDArray& sorter) {
  if (sorter.shape() != unsorted.shape()) {
    fail<ShapeError>("searchsorted", "the sorter has shape ", sorter.shape(), " and the array ",
                     unsorted.shape(), "; give one index for each element");
  }
  return searchsorted(take(unsorted, sorter), values, side);
}

NDArray isin(const NDArray& elements, const NDArray& candidates) {
  if (candidates.size() == 0) {
    const Beside beside(elements);
    return zeros(elements.shape(), DType::boolean);
  }
  if (would_expand(candidates)) return isin(elements, Tally("isin", candidates).values);
  if (would_expand(elements)) {
    return map_distinct(elements, [&](const NDArray& part) { return isin(part, candidates); })
        .copy();
  }
  if (std::optional<NDArray> found = look_up_integers(elements, candidates)) return *found;
  const NDArray sorted = sort(candidates.ravel());
  const NDArray places = searchsorted(sorted, elements);
  return equal(take(sorted, minimum(places, sorted.size() - 1), 0), elements);
}

NDArray unique(const NDArray& array) {
  NDArray sorted = would_expand(array) ? Tally("unique", array).values : sort(array.ravel());
  if (is_inexact(sorted.dtype())) {
    const auto repeats = std::max<Index>(count_nonzero(isnan(sorted)).item<Index>() - 1, 0);
    sorted = narrow(sorted, 0, 0, sorted.size() - repeats);
  }
  return take(sorted, EqualRuns(sorted).starts(), 0);
}

UniqueCounts unique_counts(const NDArray& array) {
  if (would_expand(array)) return unique_counts_of({"unique_counts", array});
  const NDArray sorted = sort(array.ravel());
  const EqualRuns runs(sorted);
  return {take(sorted, runs.starts(), 0), runs.lengths()};
}

UniqueAll unique_all(const NDArray& array) {
  const Beside beside(array);
  const NDArray flat = array.ravel();
  const NDArray order = argsort(flat);
  EqualRuns runs(take(flat, order, 0));
  const NDArray inverse = empty(array.shape(), DType::int64);
  const NDArray indices = take(order, runs.starts(), 0);
  put(inverse.ravel(), order, runs.numbers());
  return {take(flat, indices, 0), indices, inverse, runs.lengths()};
}

}  // namespace ndx
