/// \file
/// Reductions over one axis, a list of axes, or ndx::all of them, which gives rank 0.
///
/// The second form of each writes to `out`, a writable view of exactly the result's shape to whose
/// dtype the result converts within its kind. No result depends on the number of threads.
#pragma once

#include "ndx/ndarray.hpp"

namespace ndx {

/// Options of most reductions.
struct ReduceOptions {
  bool keepdims = false;  ///< Whether reduced axes stay, with size 1.
};
/// Options of the variances and deviations.
struct VarOptions {
  Scalar ddof = 0;        ///< The divisor is the count less this, which may be a fraction.
  bool keepdims = false;  ///< Whether reduced axes stay, with size 1.
};

namespace detail {
NDX_API NDArray reduce_as(DType, NDArray (*)(const NDArray&, const Axes&, ReduceOptions),
                          const NDArray&, const Axes&, ReduceOptions);
}

/// The sum, as accurate on every axis. Integers and booleans give int64 or uint64, and wrap.
NDX_API NDArray sum(const NDArray&, const Axes& = all, ReduceOptions = {});
NDX_API void sum(const NDArray&, const Axes&, Destination out, ReduceOptions = {});
/// The product, with the dtypes of sum.
NDX_API NDArray prod(const NDArray&, const Axes& = all, ReduceOptions = {});
NDX_API void prod(const NDArray&, const Axes&, Destination out, ReduceOptions = {});
/// The mean; float64 for integers, and NaN of nothing.
NDX_API NDArray mean(const NDArray&, const Axes& = all, ReduceOptions = {});
NDX_API void mean(const NDArray&, const Axes&, Destination out, ReduceOptions = {});
/// Those three of the elements converted to `dtype`, which the result has too.
/// \{
NDArray sum(const NDArray& x, const Axes& axes, std::same_as<DType> auto dtype,
            ReduceOptions options = {}) {
  return detail::reduce_as(dtype, sum, x, axes, options);
}
NDArray prod(const NDArray& x, const Axes& axes, std::same_as<DType> auto dtype,
             ReduceOptions options = {}) {
  return detail::reduce_as(dtype, prod, x, axes, options);
}
NDArray mean(const NDArray& x, const Axes& axes, std::same_as<DType> auto dtype,
             ReduceOptions options = {}) {
  return detail::reduce_as(dtype, mean, x, axes, options);
}
/// \}
/// The variance, which is real.
NDX_API NDArray var(const NDArray&, const Axes& = all, VarOptions = {});
NDX_API void var(const NDArray&, const Axes&, Destination out, VarOptions = {});
/// The square root of the variance.
NDX_API NDArray stddev(const NDArray&, const Axes& = all, VarOptions = {});
NDX_API void stddev(const NDArray&, const Axes&, Destination out, VarOptions = {});
/// The least value, or NaN if there is one. A ValueError for an empty axis, here and below.
NDX_API NDArray min(const NDArray&, const Axes& = all, ReduceOptions = {});
NDX_API void min(const NDArray&, const Axes&, Destination out, ReduceOptions = {});
/// The greatest value, or NaN if there is one.
NDX_API NDArray max(const NDArray&, const Axes& = all, ReduceOptions = {});
NDX_API void max(const NDArray&, const Axes&, Destination out, ReduceOptions = {});
/// Where the first least value or NaN is, as int64, counting the reduced axes in C order.
NDX_API NDArray argmin(const NDArray&, const Axes& = all, ReduceOptions = {});
NDX_API void argmin(const NDArray&, const Axes&, Destination out, ReduceOptions = {});
/// Where the first greatest value or NaN is.
NDX_API NDArray argmax(const NDArray&, const Axes& = all, ReduceOptions = {});
NDX_API void argmax(const NDArray&, const Axes&, Destination out, ReduceOptions = {});
/// Whether every value is non-zero.
NDX_API NDArray all_of(const NDArray&, const Axes& = all, ReduceOptions = {});
NDX_API void all_of(const NDArray&, const Axes&, Destination out, ReduceOptions = {});
/// Whether any value is non-zero.
NDX_API NDArray any_of(const NDArray&, const Axes& = all, ReduceOptions = {});
NDX_API void any_of(const NDArray&, const Axes&, Destination out, ReduceOptions = {});
/// How many values are non-zero, as int64.
NDX_API NDArray count_nonzero(const NDArray&, const Axes& = all, ReduceOptions = {});
NDX_API void count_nonzero(const NDArray&, const Axes&, Destination out, ReduceOptions = {});
/// log(sum(exp(x))) of a real array, without overflow.
NDX_API NDArray logsumexp(const NDArray&, const Axes& = all, ReduceOptions = {});
NDX_API void logsumexp(const NDArray&, const Axes&, Destination out, ReduceOptions = {});

/// The sum, skipping NaN.
NDX_API NDArray nansum(const NDArray&, const Axes& = all, ReduceOptions = {});
NDX_API void nansum(const NDArray&, const Axes&, Destination out, ReduceOptions = {});
/// The product, skipping NaN.
NDX_API NDArray nanprod(const NDArray&, const Axes& = all, ReduceOptions = {});
NDX_API void nanprod(const NDArray&, const Axes&, Destination out, ReduceOptions = {});
/// The mean, skipping NaN; NaN where nothing is left, here and in the next four.
NDX_API NDArray nanmean(const NDArray&, const Axes& = all, ReduceOptions = {});
NDX_API void nanmean(const NDArray&, const Axes&, Destination out, ReduceOptions = {});
/// The variance, skipping NaN.
NDX_API NDArray nanvar(const NDArray&, const Axes& = all, VarOptions = {});
NDX_API void nanvar(const NDArray&, const Axes&, Destination out, VarOptions = {});
/// The standard deviation, skipping NaN.
NDX_API NDArray nanstddev(const NDArray&, const Axes& = all, VarOptions = {});
NDX_API void nanstddev(const NDArray&, const Axes&, Destination out, VarOptions = {});
/// The least value, skipping NaN.
NDX_API NDArray nanmin(const NDArray&, const Axes& = all, ReduceOptions = {});
NDX_API void nanmin(const NDArray&, const Axes&, Destination out, ReduceOptions = {});
/// The greatest value, skipping NaN.
NDX_API NDArray nanmax(const NDArray&, const Axes& = all, ReduceOptions = {});
NDX_API void nanmax(const NDArray&, const Axes&, Destination out, ReduceOptions = {});
/// argmin, skipping NaN; a ValueError where nothing is left.
NDX_API NDArray nanargmin(const NDArray&, const Axes& = all, ReduceOptions = {});
NDX_API void nanargmin(const NDArray&, const Axes&, Destination out, ReduceOptions = {});
/// argmax, skipping NaN; a ValueError where nothing is left.
NDX_API NDArray nanargmax(const NDArray&, const Axes& = all, ReduceOptions = {});
NDX_API void nanargmax(const NDArray&, const Axes&, Destination out, ReduceOptions = {});

}  // namespace ndx
