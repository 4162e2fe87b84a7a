#include "array/residence.hpp"
#include "base/message.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/fuse.hpp"
#include "ndx/indexing.hpp"
#include "ndx/joining.hpp"
#include "ndx/linalg.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"
#include "ndx/numeric.hpp"
#include "ndx/scans.hpp"
#include "ndx/views.hpp"
#include "ops/numeric/floats.hpp"
#include "ops/operands.hpp"

namespace ndx {
namespace {

void require_vector_of(std::string_view operation, std::string_view name, const NDArray& x) {
  if (x.rank() != 1) fail<ShapeError>(operation, name, " has shape ", x.shape(), "; give a vector");
}

}  // namespace

NDArray vander(const NDArray& x, Index columns) {
  require_vector_of("vander", "x", x);
  if (columns < 0) fail<ValueError>("vander", "columns is ", columns, "; it must be at least 0");
  const Beside beside(x);
  NDArray result =
      ones({x.size(), columns}, is_inexact(x.dtype()) ? x.dtype() : DType::int64, Order::f);
  for (Index k = columns - 1; k-- > 0;)
    multiply(result(all, k + 1), as_dtype(x, result.dtype()), result(all, k));
  return result;
}

NDArray polyfit(const NDArray& x, const NDArray& y, int degree, const PolyfitOptions& options) {
  if (degree < 0) fail<ValueError>("polyfit", "degree is ", degree, "; it must be at least 0");
  if (x.rank() != 1 || x.size() == 0 || y.rank() < 1 || y.rank() > 2 || y.size(0) != x.size() ||
      (options.w && options.w->shape() != x.shape())) {
    fail<ShapeError>("polyfit", "x has shape ", x.shape(), " and y ", y.shape(),
                     "; give a vector that is not empty, and for each of its elements a value or "
                     "row of y, and any weight");
  }
  const DType dtype =
      working_dtype(promote_types(floating_dtype(x.dtype()), floating_dtype(y.dtype())));
  // Powers lose more digits than single precision has.
  const DType wide = promote_types(dtype, DType::float64);
  NDArray powers = vander(as_dtype(x, wide), Index{degree} + 1), values = as_dtype(y, wide);
  if (options.w) {
    const NDArray column = (*options.w)(all, new_axis);
    powers = powers * column, values = values * (y.rank() == 2 ? column : *options.w);
  }
  if (!options.rcond) return as_dtype(linalg::lstsq(powers, values).x, dtype);
  const NDArray lengths = sqrt(sum(square(abs(powers)), 0)),
                units = where(lengths == 0, 1, lengths);
  const NDArray scaled = linalg::lstsq(powers / units, values, options.rcond).x;
  return as_dtype(scaled / (y.rank() == 2 ? units(all, new_axis) : units), dtype);
}

NDArray polyval(const NDArray& coefficients, const Operand& at) {
  if (coefficients.rank() == 0)
    fail<ShapeError>("polyval", "the coefficients have no axis; give a vector");
  const Beside beside(coefficients);
  const Operand both[] = {coefficients, at};
  DType dtype = promote_operands(both);
  // As in NumPy, a number has 64 bits here, which its powers soon need.
  if (at.array() == nullptr)
    dtype = promote_types(dtype, is_inexact(dtype) ? DType::float64 : DType::int64);
  return fuse([&] {
    const NDArray x = as_dtype(as_array(at, dtype), dtype);
    NDArray result = zeros_like(x);
    for (Index k = 0; k < coefficients.size(0); ++k)
      result = (k == 0 ? result : result * x) + coefficients(k);
    return result;
  })();
}

NDArray polyder(const NDArray& coefficients) {
  require_vector_of("polyder", "the polynomial", coefficients);
  const Beside beside(coefficients);
  return coefficients(range(0, -1)) *
         arange(coefficients.size() - 1, 0, -1,
                is_inexact(coefficients.dtype()) ? real_dtype(coefficients.dtype()) : DType::int64);
}

NDArray polyint(const NDArray& coefficients) {
  require_vector_of("polyint", "the polynomial", coefficients);
  const Beside beside(coefficients);
  const DType dtype = floating_dtype(coefficients.dtype());
  return concat(
      {coefficients / arange(coefficients.size(), 0, -1, real_dtype(dtype)), zeros({1}, dtype)});
}

NDArray roots(const NDArray& coefficients) {
  require_vector_of("roots", "the polynomial", coefficients);
  const Beside beside(coefficients);
  const DType dtype = working_dtype(floating_dtype(coefficients.dtype())),
              complex = promote_types(dtype, DType::complex64);
  const NDArray used = flatnonzero(coefficients);
  if (used.size() == 0) return zeros({0}, complex);
  const auto first = used(0).item<Index>(), last = used(-1).item<Index>();
  const NDArray companion = eye(last - first, last - first, -1, dtype);
  if (last > first)
    companion(0) = -as_dtype(coefficients(range(first + 1, last + 1)), dtype) / coefficients(first);
  return concat({linalg::eigvals(companion), zeros({coefficients.size() - 1 - last}, complex)});
}

}  // namespace ndx
