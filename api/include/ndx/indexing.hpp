/// \file
/// Picking elements by arrays of indices. The results are copies, returned const so that assigning
/// to one does not compile.
#pragma once

#include "ndx/ndarray.hpp"

namespace ndx {

/// The slices at `indices` along an axis, which the axes of `indices` replace. Negative indices
/// count from the end.
NDX_API const NDArray take(const NDArray&, const NDArray& indices, int axis);
/// The elements at `indices`, counted in C order.
NDX_API const NDArray take(const NDArray&, const NDArray& indices);

}  // namespace ndx
