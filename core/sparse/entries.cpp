#include "sparse/entries.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "array/residence.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "ndx/creation.hpp"
#include "ndx/indexing.hpp"
#include "ndx/sorting.hpp"
#include "ops/operands.hpp"

namespace ndx::sparse {
namespace {

/// Compares entries by their coordinates.
struct Coordinates {
  const Index* indices;
  Index rank;

  int compare(Index a, Index b) const {
    for (Index axis = 0; axis < rank; ++axis) {
      const Index difference = indices[a * rank + axis] - indices[b * rank + axis];
      if (difference != 0) return difference < 0 ? -1 : 1;
    }
    return 0;
  }
};

/// The stable order of the entries. As many axes as fit make one key, the last axes first.
NDArray sorting_order(const Shape& shape, Coordinates coordinates, Index count) {
  std::optional<NDArray> order;
  Index end = coordinates.rank;
  do {
    Index first = end;
    for (Index span = 1; first > 0 && !__builtin_mul_overflow(span, shape[first - 1], &span);)
      --first;
    const NDArray keys = new_indices({count});
    Index* const key = elements(keys);
    const Index* const entries = order ? elements(*order) : nullptr;
    parallel_for(count, threads_for(count * 32), [&](Index begin, Index stop) {
      for (Index i = begin; i < stop; ++i) {
        const Index* index = coordinates.indices + (order ? entries[i] : i) * coordinates.rank;
        Index position = 0;
        for (Index axis = first; axis < end; ++axis)
          position = position * shape[axis] + index[axis];
        key[i] = position;
      }
    });
    order = packed(order ? take(*order, argsort(keys), 0) : argsort(keys), DType::int64);
    end = first;
  } while (end > 0);
  return *order;
}

/// By halves, so that the error grows with the logarithm of the count, which is at least 1.
template <class T>
T pairwise_sum(const T* values, Index count) {
  if (count <= 8) return std::accumulate(values + 1, values + count, values[0]);
  return pairwise_sum(values, count / 2) + pairwise_sum(values + count / 2, count - count / 2);
}

/// The sum from each of `starts` up to the next.
NDArray sum_runs(const NDArray& values, const std::vector<Index>& starts) {
  const NDArray terms = packed(values, computing_dtype(values.dtype()));
  const NDArray sums = allocate("sparse", {std::ssize(starts) - 1}, terms.dtype());
  visit_computing_dtype(terms.dtype(), [&]<class T>(T) {
    for (Index run = 0; run < sums.size(); ++run) {
      elements<T>(sums)[run] =
          pairwise_sum(elements<T>(terms) + starts[run], starts[run + 1] - starts[run]);
    }
  });
  return as_dtype(sums, values.dtype());
}

}  // namespace

Coo sorted_coo(const Shape& shape, const NDArray& indices, const NDArray& values) {
  const Coordinates coordinates{elements(indices), rank_of(shape)};
  const Index count = values.size();
  Index ascending = 1;
  while (ascending < count && coordinates.compare(ascending - 1, ascending) < 0) ++ascending;
  if (ascending >= count) return Assembler::coo(shape, indices, values);

  const NDArray order = sorting_order(shape, coordinates, count);
  const NDArray places = packed(take(indices, order, 0), DType::int64);
  const Coordinates sorted{elements(places), coordinates.rank};
  ascending = 1;
  while (ascending < count && sorted.compare(ascending - 1, ascending) != 0) ++ascending;
  if (ascending == count) return Assembler::coo(shape, places, take(values, order, 0));

  std::vector<Index> starts{0};
  starts.reserve(count);
  for (Index i = 1; i < count; ++i) {
    if (sorted.compare(i - 1, i) != 0) starts.push_back(i);
  }
  const NDArray distinct = take(places, array(starts), 0);
  starts.push_back(count);
  return Assembler::coo(shape, distinct, sum_runs(take(values, order, 0), starts));
}

NDArray packed(const NDArray& array, DType dtype) {
  if (array.dtype() == dtype && array.is_contiguous()) return array.to_host();
  NDArray copy = allocate("sparse", array.shape(), dtype);
  place(copy, nullptr);
  copy.assign(array);
  return copy;
}

NDArray copy_indices(std::string_view operation, std::string_view name, const NDArray& array) {
  if (!is_integer(array.dtype()) && array.size() > 0) {
    fail<DTypeError>(operation, name, " are ", array.dtype(), "; give integers");
  }
  return packed(array.dtype() == DType::int64 ? array.copy() : array, DType::int64);
}

void require_shape(std::string_view operation, std::string_view name, const NDArray& array,
                   const Shape& shape) {
  if (array.shape() != shape) {
    fail<ShapeError>(operation, name, " have shape ", array.shape(), "; give shape ", shape);
  }
}

void require_sizes(std::string_view operation, const Shape& shape) {
  if (std::any_of(shape.begin(), shape.end(), [](Index size) { return size < 0; })) {
    fail<ShapeError>(operation, "shape ", shape, " has a negative size; give sizes from 0");
  }
}

void require_matrix(std::string_view operation, const Shape& shape) {
  if (shape.size() != 2) {
    fail<ShapeError>(operation, "shape ", shape, " is not that of a matrix; give two axes");
  }
}

}  // namespace ndx::sparse
