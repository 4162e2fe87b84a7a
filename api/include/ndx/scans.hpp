/// \file
/// Running totals and differences along an axis. `out` is as in reductions.hpp, and may overlap.
#pragma once

#include <optional>

#include "ndx/ndarray.hpp"

namespace ndx {

/// The running sum, with the dtypes of sum. Floats accumulate in double precision, here and below.
NDX_API NDArray cumsum(const NDArray&, int axis);
NDX_API void cumsum(const NDArray&, int axis, Destination out);
/// The running product.
NDX_API NDArray cumprod(const NDArray&, int axis);
NDX_API void cumprod(const NDArray&, int axis, Destination out);

/// Options of cumsum and cumprod.
struct ScanOptions {
  std::optional<DType> dtype = {};  ///< To which the elements are converted, and of the result.
  bool include_initial = false;     ///< Whether the total of nothing, 0 or 1, comes first.
};
/// The same with options.
/// \{
NDX_API NDArray cumsum(const NDArray&, int axis, const ScanOptions&);
NDX_API NDArray cumprod(const NDArray&, int axis, const ScanOptions&);
/// \}

/// The running sum, skipping NaN.
NDX_API NDArray nancumsum(const NDArray&, int axis);
NDX_API void nancumsum(const NDArray&, int axis, Destination out);
/// The running product, skipping NaN.
NDX_API NDArray nancumprod(const NDArray&, int axis);
NDX_API void nancumprod(const NDArray&, int axis, Destination out);

/// The same over all the elements in C order, as a vector.
/// \{
NDX_API NDArray cumsum(const NDArray&);
NDX_API NDArray cumprod(const NDArray&);
NDX_API NDArray nancumsum(const NDArray&);
NDX_API NDArray nancumprod(const NDArray&);
/// \}

/// Each element less the one before it, `n` times over; for booleans, whether they differ.
NDX_API NDArray diff(const NDArray&, int n = 1, int axis = -1);
NDX_API void diff(const NDArray&, int n, int axis, Destination out);

/// What diff joins to its array along the axis first. Rank 0 stands for one slice of that value.
struct DiffOptions {
  std::optional<NDArray> prepend = {};  ///< Goes before it.
  std::optional<NDArray> append = {};   ///< Goes after it.
};
/// The same with those.
NDX_API NDArray diff(const NDArray&, int n, int axis, const DiffOptions&);

}  // namespace ndx
