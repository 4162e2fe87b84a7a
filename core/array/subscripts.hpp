// What subscripts mean, for dense and sparse arrays alike.
#pragma once

#include <span>

#include "ndx/subscript.hpp"

namespace ndx {

struct ResolvedRange {
  Index start;
  Index count;
};

/// Python's rules for a slice of an axis.
ResolvedRange resolve_range(const Range&, int axis, Index size);

/// The number of axes that an ellipsis stands for. An IndexError if there are too many subscripts.
int axes_left_over(std::span<const Subscript>, const Shape&);

}  // namespace ndx
