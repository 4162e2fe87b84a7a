#include "ndx/sets.hpp"

#include "ndx/joining.hpp"
#include "ndx/logic.hpp"
#include "ndx/selection.hpp"
#include "ndx/sorting.hpp"
#include "ops/copying.hpp"

namespace ndx {
namespace {

/// The distinct values of `a` that are in `b`, or that are not.
NDArray distinct_by_presence(const NDArray& a, const NDArray& b, bool is_present) {
  const NDArray values = unique(a), found = isin(values, b);
  NDArray picked = values[is_present ? found : !found];
  return picked;
}

}  // namespace

NDArray union1d(const NDArray& a, const NDArray& b) { return unique(to_flattened({a, b})); }

NDArray intersect1d(const NDArray& a, const NDArray& b) {
  const DType dtype = promote_types(a.dtype(), b.dtype());
  return distinct_by_presence(as_dtype(a, dtype), as_dtype(b, dtype), true);
}

NDArray setdiff1d(const NDArray& a, const NDArray& b) { return distinct_by_presence(a, b, false); }

NDArray setxor1d(const NDArray& a, const NDArray& b) {
  const DType dtype = promote_types(a.dtype(), b.dtype());
  const NDArray first = unique(as_dtype(a, dtype)), second = unique(as_dtype(b, dtype));
  return sort(concat({first[!isin(first, second)], second[!isin(second, first)]}));
}

}  // namespace ndx
