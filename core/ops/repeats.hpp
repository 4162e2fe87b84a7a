// Broadcast and window views have more elements than memory, so a plain copy would expand them.
#pragma once

#include "base/function_ref.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

/// A copy of so many elements stays in the cache, and does no harm.
inline constexpr Index harmless_copy = Index{1} << 16;

/// Whether a copy would be large, and much larger than the memory that the array views.
bool would_expand(const NDArray&);

/// An element-wise function of the array, whose result repeats its elements as the array does.
NDArray map_distinct(const NDArray&, FunctionRef<NDArray(const NDArray&)>);

/// as_dtype by way of that.
NDArray distinct_as(const NDArray&, DType);

}  // namespace ndx
