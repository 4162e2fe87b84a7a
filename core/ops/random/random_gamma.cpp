// The gamma distribution, those that follow from it, and the multivariate normal.
#include <cmath>

#include "array/residence.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/linalg.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"
#include "ops/copying.hpp"
#include "ops/random/drawing.hpp"

namespace ndx {
namespace {

void require_above_zero(std::string_view operation, std::string_view name, double value) {
  if (!(value >= 1e-300 && value <= 1e300))
    fail<ValueError>(operation, name, " is ", value, "; it must be from 1e-300 to 1e300");
}

NDArray floats_for(std::string_view operation, const Shape& shape, DType dtype) {
  if (!is_floating(dtype))
    fail<DTypeError>(operation, "cannot draw ", dtype, "; use a floating dtype");
  return allocate(operation, shape, dtype);
}

NDArray drawn(std::string_view operation, NDArray out, const detail::DrawKey& key,
              const abi::Random& random) {
  draw(operation, key, random, out);
  return out;
}

}  // namespace

NDArray Random::gamma(const Shape& shape, double k, double scale, DType dtype) {
  require_above_zero("gamma", "k", k);
  require_above_zero("gamma", "scale", scale);
  const NDArray out = floats_for("gamma", shape, dtype);
  return drawn("gamma", out, next_key(), {.law = Law::gamma, .scale = scale, .p = k});
}

NDArray Random::exponential(const Shape& shape, double scale, DType dtype) {
  require_above_zero("exponential", "scale", scale);
  const NDArray out = floats_for("exponential", shape, dtype);
  return drawn("exponential", out, next_key(), {.law = Law::gamma, .scale = scale, .p = 1});
}

NDArray Random::chisquare(const Shape& shape, double df, DType dtype) {
  require_above_zero("chisquare", "df", df);
  const NDArray out = floats_for("chisquare", shape, dtype);
  return drawn("chisquare", out, next_key(), {.law = Law::gamma, .scale = 2, .p = df / 2});
}

NDArray Random::beta(const Shape& shape, double a, double b, DType dtype) {
  require_above_zero("beta", "a", a);
  require_above_zero("beta", "b", b);
  const NDArray out = floats_for("beta", shape, dtype);
  return drawn("beta", out, next_key(), {.law = Law::beta, .shift = b, .p = a});
}

NDArray Random::standard_t(const Shape& shape, double df, DType dtype) {
  require_above_zero("standard_t", "df", df);
  NDArray out = floats_for("standard_t", shape, dtype);
  const NDArray spread = sqrt(chisquare(shape, df) / df);
  copy_into(normal(shape) / spread, out);
  return out;
}

NDArray Random::poisson(const Shape& shape, double mean, DType dtype) {
  if (!(mean >= 0 && mean <= 1e12))
    fail<ValueError>("poisson", "mean is ", mean, "; it must be from 0 to 1e12");
  const NDArray out = allocate("poisson", shape, dtype);
  Destination whole(out);
  // The chance of more is below 1e-20.
  require_whole_numbers("poisson", whole, 0, static_cast<Index>(mean + 10 * std::sqrt(mean)) + 20);
  return drawn("poisson", out, next_key(), {.law = Law::poisson, .p = mean});
}

NDArray Random::multivariate_normal(const Shape& shape, const NDArray& mean,
                                    const NDArray& covariance) {
  constexpr std::string_view operation = "multivariate_normal";
  const Index n = mean.size();
  if (mean.rank() != 1 || n == 0 || covariance.shape() != Shape{n, n})
    fail<ShapeError>(operation, "the mean has shape ", mean.shape(), " and the covariance ",
                     covariance.shape(), "; give (n,) and (n, n)");
  const DType given = promote_types(mean.dtype(), covariance.dtype()),
              dtype = is_inexact(given) ? working_dtype(given) : DType::float64;
  if (is_complex(dtype)) fail<DTypeError>(operation, "cannot draw ", dtype, "; give real arrays");
  const Beside beside(covariance);
  const NDArray matrix = as_dtype(covariance, DType::float64);
  // Variables may have very different units, so the correlations are factored.
  const NDArray deviations = sqrt(abs(einsum("ii->i", matrix))),
                units = where(deviations == 0, 1, deviations);
  const NDArray correlations = matrix / units / units(all, new_axis);
  const double slack = covariance.dtype() == DType::float64 ? 1e-8 : 1e-4;
  if (!all_of(abs(correlations - correlations.transpose()) <= slack))
    fail<ValueError>(operation, "the covariance is not symmetric and finite; correct it");
  const auto [values, vectors] = linalg::eigh(correlations);
  if (values(0) < -slack * values(-1)) {
    fail<ValueError>(operation, "the correlations have the eigenvalue ", values(0).item<double>(),
                     "; give a covariance that is positive semidefinite");
  }
  // The symmetric root does not depend on the signs or the order that a backend gives the vectors.
  const NDArray root = matmul(vectors * sqrt(maximum(values, 0)), vectors.transpose()) * deviations;
  return matmul(normal(joined(shape, n), 0, 1, dtype), as_dtype(root, dtype)) +
         as_dtype(mean, dtype);
}

}  // namespace ndx
