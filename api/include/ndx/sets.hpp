/// \file
/// Arrays as sets. Each result is a sorted vector of distinct values, as unique gives.
#pragma once

#include "ndx/ndarray.hpp"

namespace ndx {

/// The values in either array.
NDX_API NDArray union1d(const NDArray& a, const NDArray& b);
/// Those in both.
NDX_API NDArray intersect1d(const NDArray& a, const NDArray& b);
/// Those in `a` but not in `b`, in the dtype of `a`.
NDX_API NDArray setdiff1d(const NDArray& a, const NDArray& b);
/// Those in just one.
NDX_API NDArray setxor1d(const NDArray& a, const NDArray& b);

}  // namespace ndx
