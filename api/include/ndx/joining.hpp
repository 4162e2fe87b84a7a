/// \file
/// Joining arrays into a new one, which has their promoted dtype, and splitting one into views.
#pragma once

#include <initializer_list>
#include <vector>

#include "ndx/array_list.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

/// Joins one or more arrays along an axis. Their other sizes must agree.
NDX_API NDArray concat(const std::vector<NDArray>&, int axis = 0);
/// Joins arrays of one shape along a new axis.
NDX_API NDArray stack(const std::vector<NDArray>&, int axis = 0);
/// Joins along axis 1, or end to end if the arrays are vectors or of rank 0.
NDX_API NDArray hstack(const std::vector<NDArray>&);
/// Joins along axis 0; a vector counts as one row.
NDX_API NDArray vstack(const std::vector<NDArray>&);
/// Joins along axis 1; a vector counts as one column.
NDX_API NDArray column_stack(const std::vector<NDArray>&);

/// One vector of the elements of all the arrays, each read in `order` whatever its storage.
NDX_API NDArray to_flattened(const std::vector<NDArray>&, Order order = Order::c);
/// The vectors end to end, and then a single 1. They must all be of rank 1, all columns or all
/// rows, and the result is the same; 1 x 1 matrices alone give a column.
NDX_API NDArray append_bias(const std::vector<NDArray>&);

/// The views at each index of an axis, without that axis.
NDX_API ArrayList unstack(Viewed, int axis = 0);
/// `count` equal views along an axis, whose size must be a multiple of `count`.
NDX_API ArrayList split(Viewed, Index count, int axis = 0);
/// `count` views along an axis, of which the first ones may be longer by one.
NDX_API ArrayList array_split(Viewed, Index count, int axis = 0);
/// The views before, between and after the positions, which are clipped as the ends of a range are.
NDX_API ArrayList split(Viewed, const std::vector<Index>& positions, int axis = 0);
/// The same, so that `{3}` is a position and not a count.
inline ArrayList split(Viewed array, std::initializer_list<Index> positions, int axis = 0) {
  return split(array, std::vector<Index>(positions), axis);
}

}  // namespace ndx
