// What all indexing by arrays comes down to: arrays of indices for some axes of a source, which are
// the arguments of the gather and scatter primitives. Those check the indices.
#pragma once

#include <string_view>

#include "array/pooled_vector.hpp"
#include "ndx/abi/primitives/indexing.hpp"
#include "ndx/selection.hpp"

namespace ndx {

struct detail::Picks {
  /// One pick, of the whole array.
  Picks(std::string_view name, NDArray array) : operation(name), source(std::move(array)) {}

  /// Index axes that come after those indexed so far. The indices broadcast with those given
  /// before. Errors speak of `reported_axis`.
  /// \{
  void index_axes(const NDArray& list, const abi::IndexedAxes&);
  void index_axis(const NDArray& list, int axis, int reported_axis);
  void mask_axes(const NDArray& mask, int first, int reported_axis);
  /// \}
  /// Indexes the first `count` axes by positions counted in C order.
  void index_positions(const NDArray& positions, int count);

  /// It refers to this.
  abi::Indexing indexing() const;
  /// The shape of all the slices together.
  Shape shape() const;

  std::string_view operation;
  NDArray source;
  PooledVector<NDArray> indices;
  PooledVector<abi::IndexedAxes> axes;  // one for each array of indices
  Shape common_shape;                   // of the indices
  int place = 0;                        // as in abi::Indexing
  bool are_distinct = false;            // true only if no slice is picked twice
};

using detail::Picks;

/// The picks of take().
Picks picks_along(std::string_view operation, const NDArray&, const NDArray& indices, int axis);

/// The picked slices, as a new array that refuses writes while it has no name.
NDArray gather(const Picks&, Order = Order::c);
/// The same into `out`, which is checked as any output is.
void gather(const Picks&, Destination& out);

/// Writes `values` to the slices that were picked from `target`, as NDArray::assign does; the last
/// write to a slice wins.
void scatter(Destination& target, const Picks&, const Operand& values);
/// The primitive alone, for values that meet its contract.
void combine(const Picks&, abi::Combiner, const NDArray& values);

}  // namespace ndx
