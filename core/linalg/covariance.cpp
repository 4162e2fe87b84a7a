#include <algorithm>

#include "array/access.hpp"
#include "base/message.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/joining.hpp"
#include "ndx/math.hpp"
#include "ndx/products.hpp"
#include "ndx/statistics.hpp"

namespace ndx {
namespace {

/// A matrix with a row for each variable.
NDArray variables_of(std::string_view operation, const NDArray& x, bool rowvar) {
  if (x.rank() > 2) {
    fail<ShapeError>(operation, "the shape is ", x.shape(), "; give a vector or a matrix");
  }
  return x.rank() < 2 ? x.reshape({1, x.size()}) : rowvar ? x : x.transpose();
}

/// All the variables, each less its mean.
NDArray centred_variables(std::string_view operation, const NDArray& x, const CovOptions& options) {
  NDArray variables = variables_of(operation, x, options.rowvar);
  if (options.y) {
    const NDArray more = variables_of(operation, *options.y, options.rowvar);
    if (more.size(1) != variables.size(1)) {
      fail<ShapeError>(operation, "shapes ", x.shape(), " and ", options.y->shape(), " hold ",
                       variables.size(1), " and ", more.size(1),
                       " observations; the counts must agree");
    }
    variables = concat({variables, more});
  }
  NDArray centred = variables.astype(promote_types(variables.dtype(), DType::float64));
  centred -= mean(centred, 1, {.keepdims = true});
  return centred;
}

NDArray covariance_matrix(const NDArray& centred, int ddof) {
  const NDArray other = is_complex(centred.dtype()) ? conj(centred) : centred;
  return matmul(centred, other.transpose()) / std::max<Index>(centred.size(1) - ddof, 0);
}

NDArray without_lone_axes(const NDArray& matrix) {
  return matrix.size() == 1 ? with_layout(matrix, {}, {}) : matrix;
}

}  // namespace

NDArray cov(const NDArray& x, const CovOptions& options) {
  return without_lone_axes(covariance_matrix(centred_variables("cov", x, options), options.ddof));
}

NDArray corrcoef(const NDArray& x, const CovOptions& options) {
  NDArray centred = centred_variables("corrcoef", x, options);
  // The scale of a variable cancels, and without it no square overflows or vanishes.
  if (centred.size() > 0) centred /= max(abs(centred), 1, {.keepdims = true});
  NDArray c = covariance_matrix(centred, options.ddof);
  const NDArray deviations =
      sqrt(real(make_view(c, {c.size(0)}, {c.strides()[0] + c.strides()[1]})));
  c /= deviations(all, new_axis);
  c /= deviations;
  // Rounding may leave a coefficient just past 1.
  clip(real(c), -1, 1, real(c));
  if (is_complex(c.dtype())) clip(imag(c), -1, 1, imag(c));
  return without_lone_axes(c);
}

}  // namespace ndx
