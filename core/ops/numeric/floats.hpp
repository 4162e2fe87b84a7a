// For functions that take integers as float64.
#pragma once

#include "base/elements.hpp"
#include "ops/copying.hpp"

namespace ndx {

constexpr DType floating_dtype(DType dtype) { return is_inexact(dtype) ? dtype : DType::float64; }

inline NDArray as_floats(const NDArray& x) { return as_dtype(x, floating_dtype(x.dtype())); }

}  // namespace ndx
