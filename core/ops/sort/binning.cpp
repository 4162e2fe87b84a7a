// digitize, histogram2d and lexsort, which are made of searches and sorts.
#include <cmath>

#include "array/residence.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/fuse.hpp"
#include "ndx/indexing.hpp"
#include "ndx/logic.hpp"
#include "ndx/scans.hpp"
#include "ndx/sorting.hpp"
#include "ndx/statistics.hpp"
#include "ndx/views.hpp"
#include "ops/operands.hpp"

namespace ndx {
namespace {

bool never_falls(const NDArray& x) {
  return all_of(x(range(1, none)) >= x(range(0, -1))).item<bool>();
}

/// From 1 on, with 0 and one beyond the last for the values outside.
NDArray bins_among(const NDArray& edges, const NDArray& values) {
  if (edges.rank() != 1 || edges.size() < 2 || !never_falls(edges)) {
    fail<ValueError>("histogram2d", "edges of shape ", edges.shape(),
                     " are not a vector that ascends; give at least two, in order and without NaN");
  }
  return searchsorted(edges, values, SearchSide::right) - (values == edges(-1));
}

NDArray equal_edges(const NDArray& values, Index bins,
                    std::optional<std::pair<double, double>> ends) {
  if (!ends)
    ends = values.size() > 0 ? std::pair(min(values).item<double>(), max(values).item<double>())
                             : std::pair(0.0, 1.0);
  const auto [low, high] = *ends;
  if (bins < 1 || !(low <= high) || std::isinf(high - low)) {
    fail<ValueError>("histogram2d", "cannot make ", bins, " bins from ", low, " to ", high,
                     "; give at least one, and a finite range that ascends");
  }
  const double margin = low == high ? 0.5 : 0;
  return linspace(low - margin, high + margin, checked_add("histogram2d", bins, 1));
}

}  // namespace

NDArray digitize(const NDArray& x, const NDArray& bins, DigitizeOptions options) {
  require_real("digitize", promote_types(x.dtype(), bins.dtype()));
  const SearchSide side = options.right ? SearchSide::left : SearchSide::right;
  if (bins.rank() == 1 && never_falls(bins)) return searchsorted(bins, x, side);
  if (bins.rank() == 1 && never_falls(flip(bins)))
    return bins.size() - searchsorted(flip(bins), x, side);
  fail<ValueError>("digitize", "bins of shape ", bins.shape(),
                   " are not a vector that only rises or only falls; sort them, and leave out NaN");
}

Histogram2d histogram2d(const NDArray& x, const NDArray& y, const NDArray& x_edges,
                        const NDArray& y_edges, const Histogram2dOptions& options) {
  require_real("histogram2d", promote_types(x.dtype(), y.dtype()));
  if (x.shape() != y.shape() || (options.weights && options.weights->shape() != x.shape())) {
    fail<ShapeError>("histogram2d", "x has shape ", x.shape(), " and y ", y.shape(),
                     "; give them and any weights the same");
  }
  const Index rows = x_edges.size() + 1, columns = y_edges.size() + 1;
  const NDArray cells =
      fuse([&] { return bins_among(x_edges, x) * columns + bins_among(y_edges, y); })();
  const BincountOptions tally{options.weights ? std::optional(options.weights->ravel()) : none,
                              checked_multiply("histogram2d", rows, columns)};
  NDArray counts =
      bincount(cells.ravel(), tally).reshape({rows, columns})(range(1, -1), range(1, -1)).copy();
  if (options.density)
    counts = counts / sum(counts) / diff(as_dtype(x_edges, DType::float64))(all, new_axis) /
             diff(as_dtype(y_edges, DType::float64));
  return {counts, x_edges.copy(), y_edges.copy()};
}

Histogram2d histogram2d(const NDArray& x, const NDArray& y, const Shape& bins,
                        const Histogram2dOptions& options) {
  if (bins.size() != 1 && bins.size() != 2)
    fail<ValueError>("histogram2d", "bins is ", bins,
                     "; give one number, or one for x and one for y");
  require_real("histogram2d", promote_types(x.dtype(), y.dtype()));
  const Beside beside(x);
  // The edges are rounded, so the points must be too, or the outermost could fall outside.
  return histogram2d(as_dtype(x, DType::float64), as_dtype(y, DType::float64),
                     equal_edges(x, bins[0], options.x_range),
                     equal_edges(y, bins[-1], options.y_range), options);
}

NDArray lexsort(const std::vector<NDArray>& keys, int axis) {
  if (keys.empty()) fail<ValueError>("lexsort", "there are no keys; give at least one");
  axis = resolve_axis("lexsort", axis, keys[0].rank());
  for (const NDArray& key : keys) {
    if (key.shape() != keys[0].shape())
      fail<ShapeError>("lexsort", "keys have the shapes ", keys[0].shape(), " and ", key.shape(),
                       "; give all the same");
  }
  NDArray order = argsort(keys[0], axis);
  for (auto key = keys.begin() + 1; key != keys.end(); ++key)
    order = take_along_axis(order, argsort(take_along_axis(*key, order, axis), axis), axis);
  return order;
}

}  // namespace ndx
