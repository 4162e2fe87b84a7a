#include <algorithm>
#include <optional>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/joining.hpp"
#include "ndx/linalg.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"
#include "ndx/products.hpp"
#include "ndx/statistics.hpp"
#include "ndx/views.hpp"
#include "ops/reduce/squaring_scale.hpp"
#include "ops/repeats.hpp"

namespace ndx {
namespace {

/// A matrix with a row for each variable.
NDArray variables_of(std::string_view operation, const NDArray& x, bool rowvar) {
  if (x.rank() > 2) {
    fail<ShapeError>(operation, "the shape is ", x.shape(), "; give a vector or a matrix");
  }
  return x.rank() < 2 ? x.reshape({1, x.size()}) : rowvar ? x : x.transpose();
}

/// Those of x, and then those of the options. A view that repeats its elements is read some
/// observations at a time.
class Variables {
public:
  Variables(std::string_view operation, const NDArray& x, const CovOptions& options)
      : groups_{variables_of(operation, x, options.rowvar)}, count_(groups_[0].size(1)) {
    if (options.y) groups_.push_back(variables_of(operation, *options.y, options.rowvar));
    if (options.y && groups_[1].size(1) != count_) {
      fail<ShapeError>(operation, "shapes ", x.shape(), " and ", options.y->shape(), " hold ",
                       count_, " and ", groups_[1].size(1), " observations; the counts must agree");
    }
    step_ = std::ranges::any_of(groups_, would_expand)
                ? std::max<Index>(harmless_copy / std::max<Index>(groups_[0].size(0), 1), 64)
                : count_;
    dtype_ = promote_types(groups_[0].dtype(), groups_.back().dtype());
  }

  /// Of the variables times a column of factors, unless that is null.
  NDArray covariances(int ddof, const NDArray* scale = nullptr) const {
    const DType dtype = promote_types(dtype_, DType::float64);
    const auto observations = [&](Index first, Index most) {
      const auto of = [&](const NDArray& x) {
        return narrow(x, 1, first, std::min(most, count_ - first));
      };
      NDArray part =
          groups_.size() == 1 ? of(groups_[0]) : concat({of(groups_[0]), of(groups_[1])});
      return scale != nullptr ? part * *scale : part;
    };
    // Measured from its first observation a constant is exactly 0, which its mean need not be.
    const NDArray origin = observations(0, 1).astype(dtype);
    const auto products_of = [&](NDArray shifted, const NDArray& means) {
      shifted -= means;
      return matmul(shifted, (is_complex(dtype) ? conj(shifted) : shifted).transpose());
    };
    const Index divisor = std::max<Index>(count_ - ddof, 0);
    if (step_ >= count_) {
      const NDArray shifted = observations(0, count_) - origin;
      return products_of(shifted, mean(shifted, 1, {.keepdims = true})) / divisor;
    }
    NDArray means = zeros_like(origin);
    for (Index first = 0; first < count_; first += step_)
      means += sum((observations(first, step_) - origin) / count_, 1, {.keepdims = true});
    NDArray total = products_of(observations(0, step_) - origin, means);
    for (Index first = step_; first < count_; first += step_)
      total += products_of(observations(first, step_) - origin, means);
    return total / divisor;
  }

  /// A column of factors that bring the squares into range, if any is needed. Variances from
  /// `least` up show that none is.
  std::optional<NDArray> scale_for(const NDArray& covariances, double least) const {
    if (real_dtype(dtype_) != DType::float64 || count_ == 0) return {};
    const NDArray variances = real(diagonal(covariances));
    if (all_of(isfinite(variances) & (variances >= least))) return {};
    std::vector<NDArray> sizes;
    sizes.reserve(groups_.size());
    for (const NDArray& group : groups_)
      sizes.push_back(linalg::vector_norm(group, 1, infinity, {.keepdims = true}));
    NDArray scale = squaring_scale(concat(sizes));
    if (all_of(scale == 1)) return {};
    return scale;
  }

private:
  std::vector<NDArray> groups_;
  Index count_;  // of observations
  Index step_;
  DType dtype_;
};

NDArray without_lone_axes(const NDArray& matrix) {
  return matrix.size() == 1 ? with_layout(matrix, {}, {}) : matrix;
}

}  // namespace

NDArray cov(const NDArray& x, const CovOptions& options) {
  const Variables variables("cov", x, options);
  NDArray c = variables.covariances(options.ddof);
  if (const std::optional<NDArray> scale = variables.scale_for(c, 0)) {
    const NDArray down = minimum(*scale, 1);
    c = where(isfinite(c), c, variables.covariances(options.ddof, &down) / down / down.transpose());
  }
  return without_lone_axes(c);
}

NDArray corrcoef(const NDArray& x, const CovOptions& options) {
  const Variables variables("corrcoef", x, options);
  NDArray c = variables.covariances(options.ddof);
  // The scale of a variable cancels.
  if (const std::optional<NDArray> scale = variables.scale_for(c, 0x1p-900))
    c = variables.covariances(options.ddof, &*scale);
  const NDArray deviations = sqrt(real(diagonal(c)));
  c /= deviations(all, new_axis);
  c /= deviations;
  // Rounding may leave a coefficient just past 1.
  clip(real(c), -1, 1, real(c));
  if (is_complex(c.dtype())) clip(imag(c), -1, 1, imag(c));
  return without_lone_axes(c);
}

}  // namespace ndx
