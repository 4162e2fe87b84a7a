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
  const NDArray picked = values[is_present ? found : !found];
  return picked;
}

}  // namespace

NDArray union1d(const NDArray& a, const NDArray& b) { return unique(to_flattened({a, b})); }

NDArray intersect1d(const NDArray& a, const NDArray& b) {
  return as_dtype(distinct_by_presence(a, b, true), promote_types(a.dtype(), b.dtype()));
}

NDArray setdiff1d(const NDArray& a, const NDArray& b) { return distinct_by_presence(a, b, false); }

NDArray setxor1d(const NDArray& a, const NDArray& b) {
  const NDArray first = unique(a), second = unique(b);
  return sort(concat({first[!isin(first, second)], second[!isin(second, first)]}));
}

}  // namespace ndx
