/// \file
/// The element-wise mean and sum of any number of arrays of one shape, each of which is read once.
#pragma once

#include <vector>

#include "ndx/ndarray.hpp"

namespace ndx {

/// The element-wise mean, in the promoted dtype, or float64 for integers. This is ND4J's average;
/// NumPy's is mean().
NDX_API NDArray average(const std::vector<NDArray>&);
/// The same into `out`, which may be one of the arrays.
NDX_API void average(const std::vector<NDArray>&, Destination out);

/// As average(), and then every array becomes the mean as well.
/// \{
NDX_API NDArray average_and_propagate(Destinations);
NDX_API void average_and_propagate(Destinations, Destination out);
/// \}

/// Adds all the arrays onto what `target` holds.
NDX_API void accumulate(Destination target, const std::vector<NDArray>&);

}  // namespace ndx
