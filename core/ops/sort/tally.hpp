// The order of a view that repeats its elements, found without expanding it.
#pragma once

#include <string_view>

#include "ndx/ndarray.hpp"

namespace ndx {

/// Vectors: `repeat(values, counts)` is the sorted view.
struct Tally {
  Tally(std::string_view operation, const NDArray& view);

  NDArray values;  ///< those in the view's memory, among which some may be equal
  NDArray counts;  ///< at least 1
};

}  // namespace ndx
