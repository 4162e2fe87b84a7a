/// \file
/// Sorting and searching. NaN counts as the greatest value, and complex numbers order by real and
/// then imaginary part. Indices are int64.
#pragma once

#include "ndx/ndarray.hpp"

namespace ndx {

/// Options of the sorts.
struct SortOptions {
  bool descending = false;  ///< Whether the greatest, and so NaN, comes first.
};

/// A copy, sorted along an axis. -0.0 counts as less than 0.0.
NDX_API NDArray sort(const NDArray&, int axis = -1, SortOptions = {});
/// The indices that sort along an axis. Equal values keep their order, in either direction.
NDX_API NDArray argsort(const NDArray&, int axis = -1, SortOptions = {});
/// Sorts each tensor along the `kept` axes in place, into the C order of its indices; by default,
/// the whole array. One axis gives NumPy's `a.sort(axis)`.
NDX_API void sort_in_place(Destination, const Axes& kept = all, SortOptions = {});

/// The indices that sort by the last key, and among equals by those before it. The keys have one
/// shape.
NDX_API NDArray lexsort(const std::vector<NDArray>& keys, int axis = -1);

/// Options of top_k.
struct TopKOptions {
  bool largest = true;  ///< False for the least values.
};
/// What top_k returns.
struct TopK {
  NDArray values;   ///< The best first.
  NDArray indices;  ///< Where they are; among equals, the earliest.
};
/// The `k` greatest values along an axis.
NDX_API TopK top_k(const NDArray&, Index k, int axis = -1, TopKOptions = {});

/// Which end of a run of equal values searchsorted finds.
enum class SearchSide { left, right };
/// Where each of `values` would go in an ascending vector.
NDX_API NDArray searchsorted(const NDArray& sorted, const Operand& values,
                             SearchSide = SearchSide::left);
/// The same for a vector that the indices in `sorter`, as from argsort, put in ascending order.
NDX_API NDArray searchsorted(const NDArray& unsorted, const Operand& values, SearchSide,
                             const NDArray& sorter);

/// Whether each element equals one of `candidates`.
NDX_API NDArray isin(const NDArray& elements, const NDArray& candidates);

/// The distinct values as an ascending vector, with at most one NaN.
NDX_API NDArray unique(const NDArray&);

/// What unique_counts returns.
struct UniqueCounts {
  NDArray values;  ///< The distinct values, ascending.
  NDArray counts;  ///< How often each occurs.
};
/// The distinct values and their counts. As in NumPy, each NaN is distinct here and below.
NDX_API UniqueCounts unique_counts(const NDArray&);

/// What unique_all returns.
struct UniqueAll {
  NDArray values;           ///< The distinct values, ascending.
  NDArray indices;          ///< Where each first occurs, counted in C order.
  NDArray inverse_indices;  ///< For each element, the index of its value.
  NDArray counts;           ///< How often each occurs.
};
/// The distinct values and everything about them.
NDX_API UniqueAll unique_all(const NDArray&);

}  // namespace ndx
