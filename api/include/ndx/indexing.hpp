/// \file
/// Picking elements by arrays of indices, in which negative ones count from the end. The results
/// are copies, returned const so that assigning to one does not compile.
#pragma once

#include <vector>

#include "ndx/array_list.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

/// The slices at `indices` along an axis, which the axes of `indices` replace.
NDX_API const NDArray take(const NDArray&, const NDArray& indices, int axis);
/// The elements at `indices`, counted in C order.
NDX_API const NDArray take(const NDArray&, const NDArray& indices);
/// Writes `values`, which broadcast to `indices`, to those elements of `target`. Of repeated
/// indices the last wins.
NDX_API void put(Destination target, const NDArray& indices, const Operand& values);

/// From each line along an axis, the elements that the same line of `indices` names, as argsort
/// gives them. The two arrays have one rank, and their other axes broadcast.
NDX_API const NDArray take_along_axis(const NDArray&, const NDArray& indices, int axis = -1);
/// Writes `values` to those elements of `target`, as assign() does. Of repeated indices the last
/// wins.
NDX_API void put_along_axis(Destination target, const NDArray& indices, const Operand& values,
                            int axis);

/// The int64 indices of the non-zero elements in C order, as one vector for each axis. Rank 0 is
/// a ShapeError.
NDX_API ArrayList nonzero(const NDArray&);
/// The same indices, as one row for each element.
NDX_API NDArray argwhere(const NDArray&);
/// The positions of the non-zero elements, counted in C order.
NDX_API NDArray flatnonzero(const NDArray&);

/// The int64 indices of positions that are counted in C order, as argmax gives them: for each axis
/// of `shape`, one array of the shape of `positions`.
NDX_API ArrayList unravel_index(const NDArray& positions, const Shape& shape);

}  // namespace ndx
