/// \file
/// Other views of an array's elements. Nothing here copies.
#pragma once

#include <vector>

#include "ndx/array_list.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

/// The view without its axes of size 1.
NDX_API NDArray squeeze(Viewed);
/// The view without these axes, which must have size 1.
NDX_API NDArray squeeze(Viewed, const Axes&);
/// The view with new axes of size 1, at these places in the result.
NDX_API NDArray expand_dims(Viewed, const Axes&);

/// The view with two axes exchanged.
NDX_API NDArray swapaxes(Viewed, int axis1, int axis2);
/// The view with each `source` axis at its `destination`; the others keep their order.
NDX_API NDArray moveaxis(Viewed, const Axes& source, const Axes& destination);

/// The view that runs backwards along these axes.
NDX_API NDArray flip(Viewed, const Axes& = all);
/// The view after quarter turns from the first axis of `plane` towards the second, which is
/// anticlockwise for a matrix.
NDX_API NDArray rot90(Viewed, int turns = 1, const Axes& plane = {0, 1});

/// The view of the elements whose index on `axis2` is `offset` more than on `axis1`. The diagonal
/// becomes the last axis. Unlike NumPy's it can be written: `diagonal(a) += 1`.
NDX_API NDArray diagonal(Viewed, Index offset = 0, int axis1 = 0, int axis2 = 1);

/// The read-only view that repeats the array to fill a shape.
NDX_API const NDArray broadcast_to(const NDArray&, const Shape&);
/// Read-only views of the arrays, all of the shape to which they broadcast.
NDX_API ArrayList broadcast_arrays(const std::vector<NDArray>&);

/// The read-only view of every position of a window that has one size for each of `axes`. Those
/// axes come to count the positions, and the window's own axes follow at the end.
NDX_API const NDArray sliding_window_view(const NDArray&, const Shape& window,
                                          const Axes& axes = all);

/// The view of `y` that broadcasts against `x` with its axis k on axis `axes[k]` of `x`:
/// `x * align(y, x, {0, 2})` is NumPy's `x * y[:, None, :]`.
NDX_API NDArray align(Viewed y, const NDArray& x, const Axes& axes);

}  // namespace ndx
