#include "ndx/scans.hpp"

#include <algorithm>

#include "array/residence.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/joining.hpp"
#include "ndx/logic.hpp"
#include "ndx/views.hpp"
#include "ops/elementwise/apply.hpp"
#include "ops/reduce/along_axis.hpp"
#include "ops/reduce/reduced_axes.hpp"
#include "ops/reduce/without_nan.hpp"

namespace ndx {
namespace {

NDArray copy_without_nan(std::string_view operation, const NDArray& x, double substitute) {
  if (!is_inexact(x.dtype())) return x;
  NDArray numbers = allocate_like(operation, x.shape(), x.dtype(), x.strides());
  Formula formula(operation);
  without_nan(formula, x, substitute);
  formula.map_into(numbers);
  return numbers;
}

/// The shape of one slice along an axis, which stays.
Shape slice_shape(const NDArray& x, int axis) {
  Shape shape = x.shape();
  shape[axis] = 1;
  return shape;
}

NDArray scan_with(std::string_view operation, NDArray (*scan)(const NDArray&, int), int initial,
                  const NDArray& x, int axis, const ScanOptions& options) {
  axis = resolve_axis(operation, axis, x.rank());
  NDArray totals = options.dtype ? as_dtype(scan(as_dtype(x, *options.dtype), axis), *options.dtype)
                                 : scan(x, axis);
  if (!options.include_initial) return totals;
  const Beside beside(x);
  return concat({full(slice_shape(x, axis), initial, totals.dtype()), totals}, axis);
}

}  // namespace

NDArray cumsum(const NDArray& x, int axis, const ScanOptions& options) {
  return scan_with("cumsum", cumsum, 0, x, axis, options);
}

NDArray cumprod(const NDArray& x, int axis, const ScanOptions& options) {
  return scan_with("cumprod", cumprod, 1, x, axis, options);
}

#define NDX_DEFINE_SCAN(name, kind, input)                                      \
  NDArray name(const NDArray& x, int axis) {                                    \
    const abi::Scan scan{Reduction::kind, resolve_axis(#name, axis, x.rank())}; \
    return run_along_axis(#name, scan, input, sum_dtype(x.dtype()));            \
  }                                                                             \
  NDArray name(const NDArray& x) { return name(x.ravel(), 0); }                 \
  void name(const NDArray& x, int axis, Destination out) {                      \
    const abi::Scan scan{Reduction::kind, resolve_axis(#name, axis, x.rank())}; \
    run_along_axis(#name, scan, input, sum_dtype(x.dtype()), out);              \
  }
NDX_DEFINE_SCAN(cumsum, sum, x)
NDX_DEFINE_SCAN(cumprod, product, x)
NDX_DEFINE_SCAN(nancumsum, sum, copy_without_nan("nancumsum", x, 0))
NDX_DEFINE_SCAN(nancumprod, product, copy_without_nan("nancumprod", x, 1))

NDArray diff(const NDArray& x, int n, int axis) {
  axis = resolve_axis("diff", axis, x.rank());
  if (n < 0) fail<ValueError>("diff", "n is ", n, "; it must be at least 0");
  if (x.size() == 0) return narrow(x, axis, 0, std::max<Index>(x.shape()[axis] - n, 0)).copy();
  NDArray result = n == 0 ? x.copy() : x;
  for (; n > 0 && result.shape()[axis] > 0; --n) {
    const Index count = result.shape()[axis] - 1;
    const NDArray later = narrow(result, axis, 1, count);
    const NDArray earlier = narrow(result, axis, 0, count);
    result = x.dtype() == DType::boolean ? later != earlier : later - earlier;
  }
  return result;
}

NDArray diff(const NDArray& x, int n, int axis, const DiffOptions& options) {
  axis = resolve_axis("diff", axis, x.rank());
  std::vector<NDArray> parts = {x};
  const auto as_slices = [&](const NDArray& end) {
    return end.rank() == 0 ? broadcast_to(end, slice_shape(x, axis)) : end;
  };
  if (options.prepend) parts.insert(parts.begin(), as_slices(*options.prepend));
  if (options.append) parts.push_back(as_slices(*options.append));
  return diff(parts.size() == 1 || n == 0 ? x : concat(parts, axis), n, axis);
}

void diff(const NDArray& x, int n, int axis, Destination out) {
  axis = resolve_axis("diff", axis, x.rank());
  if (n < 1 || n >= x.shape()[axis]) return deliver_exactly("diff", diff(x, n, axis), out);
  const NDArray before = n > 1 ? diff(x, n - 1, axis) : x;
  const Index count = before.shape()[axis] - 1;
  const NDArray later = narrow(before, axis, 1, count);
  require_output("diff", out, later.shape(), x.dtype());
  apply("diff", x.dtype() == DType::boolean ? Operation::not_equal : Operation::subtract,
        {later, narrow(before, axis, 0, count)}, out);
}

}  // namespace ndx
