#include <algorithm>
#include <optional>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/joining.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"
#include "ndx/products.hpp"
#include "ndx/statistics.hpp"
#include "ndx/views.hpp"
#include "ops/reduce/squaring_scale.hpp"

namespace ndx {
namespace {

/// A matrix with a row for each variable.
NDArray variables_of(std::string_view operation, const NDArray& x, bool rowvar) {
  if (x.rank() > 2) {
    fail<ShapeError>(operation, "the shape is ", x.shape(), "; give a vector or a matrix");
  }
  return x.rank() < 2 ? x.reshape({1, x.size()}) : rowvar ? x : x.transpose();
}

/// Those of x, and then those of the options.
NDArray all_variables(std::string_view operation, const NDArray& x, const CovOptions& options) {
  NDArray variables = variables_of(operation, x, options.rowvar);
  if (!options.y) return variables;
  const NDArray more = variables_of(operation, *options.y, options.rowvar);
  if (more.size(1) != variables.size(1)) {
    fail<ShapeError>(operation, "shapes ", x.shape(), " and ", options.y->shape(), " hold ",
                     variables.size(1), " and ", more.size(1),
                     " observations; the counts must agree");
  }
  return concat({variables, more});
}

NDArray covariance_matrix(const NDArray& variables, int ddof) {
  const DType dtype = promote_types(variables.dtype(), DType::float64);
  // Measured from its first observation a constant is exactly 0, which its mean need not be.
  NDArray centred = variables.size() == 0 ? variables.astype(dtype)
                                          : variables - narrow(variables, 1, 0, 1).astype(dtype);
  centred -= mean(centred, 1, {.keepdims = true});
  const NDArray other = is_complex(dtype) ? conj(centred) : centred;
  return matmul(centred, other.transpose()) / std::max<Index>(centred.size(1) - ddof, 0);
}

/// A column of factors that bring the variables' squares into range, if any is needed. Variances
/// from `least` up show that none is.
std::optional<NDArray> scale_for(const NDArray& variables, const NDArray& covariances,
                                 double least) {
  if (real_dtype(variables.dtype()) != DType::float64 || variables.size() == 0) return {};
  const NDArray variances = real(diagonal(covariances));
  if (all_of(isfinite(variances) & (variances >= least))) return {};
  NDArray scale = squaring_scale(max(abs(variables), 1, {.keepdims = true}));
  if (all_of(scale == 1)) return {};
  return scale;
}

NDArray without_lone_axes(const NDArray& matrix) {
  return matrix.size() == 1 ? with_layout(matrix, {}, {}) : matrix;
}

}  // namespace

NDArray cov(const NDArray& x, const CovOptions& options) {
  const NDArray variables = all_variables("cov", x, options);
  NDArray c = covariance_matrix(variables, options.ddof);
  if (const std::optional<NDArray> scale = scale_for(variables, c, 0)) {
    const NDArray down = minimum(*scale, 1);
    c = where(isfinite(c), c,
              covariance_matrix(variables * down, options.ddof) / down / down.transpose());
  }
  return without_lone_axes(c);
}

NDArray corrcoef(const NDArray& x, const CovOptions& options) {
  const NDArray variables = all_variables("corrcoef", x, options);
  NDArray c = covariance_matrix(variables, options.ddof);
  // The scale of a variable cancels.
  if (const std::optional<NDArray> scale = scale_for(variables, c, 0x1p-900))
    c = covariance_matrix(variables * *scale, options.ddof);
  const NDArray deviations = sqrt(real(diagonal(c)));
  c /= deviations(all, new_axis);
  c /= deviations;
  // Rounding may leave a coefficient just past 1.
  clip(real(c), -1, 1, real(c));
  if (is_complex(c.dtype())) clip(imag(c), -1, 1, imag(c));
  return without_lone_axes(c);
}

}  // namespace ndx
