// What all indexing by arrays comes down to: a list of checked offsets into a source, at each of
// which starts a slice over the axes that were not indexed.
#pragma once

#include <cstdint>
#include <string_view>

#include "ndx/selection.hpp"

namespace ndx {

struct detail::Picks {
  /// One pick, of the whole array.
  Picks(std::string_view name, NDArray array);

  /// Index one axis, or several from `first` on. The indices broadcast with those given before.
  /// Errors speak of `reported_axis`.
  /// \{
  void index_axis(const NDArray& indices, int axis, int reported_axis);
  void mask_axes(const NDArray& mask, int first, int reported_axis);
  /// \}
  /// Indexes the first `count` axes by positions counted in C order. No other index may go with it.
  void index_positions(const NDArray& positions, int count);

  bool is_indexed(int axis) const { return ((indexed_axes >> axis) & 1U) != 0; }
  /// The shape of all the slices together.
  Shape shape() const;

  std::string_view operation;
  NDArray source;
  NDArray offsets;  // int64 in C order, counting bytes
  std::uint64_t indexed_axes = 0;
  int place = 0;              // how many of the slices' axes come before the axes of the offsets
  bool are_distinct = false;  // true only if no offset repeats
};

using detail::Picks;

/// The picks of take().
Picks picks_along(std::string_view operation, const NDArray&, const NDArray& indices, int axis);

/// The positions of the non-zero elements in C order, each times `scale`.
NDArray nonzero_positions(std::string_view operation, const NDArray&, Index scale = 1);

/// Writes to a vector where each of the C-order `positions` of a shape lies under some strides.
/// `out` may be `positions` itself.
void locate_positions(const NDArray& positions, const Shape&, const Shape& strides,
                      const NDArray& out);

/// The picked slices, as a new array that refuses writes while it has no name.
NDArray gather(const Picks&, Order = Order::c);
/// The same into `out`, which is checked as any output is.
void gather(const Picks&, Destination& out);

/// Writes `values` to the slices that were picked from `target`, as NDArray::assign does; the last
/// write to a slice wins.
void scatter(Destination& target, const Picks&, const Operand& values);

}  // namespace ndx
