// matrix_rank and pinv, which cut off small singular values.
#include "array/residence.hpp"
#include "base/shapes.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/logic.hpp"
#include "ndx/reductions.hpp"
#include "ops/linalg/derivatives.hpp"
#include "ops/linalg/matmul.hpp"
#include "ops/linalg/problem.hpp"
#include "ops/linalg/rank_review.hpp"

namespace ndx {

using namespace dense;

namespace {

bool has_limit(const linalg::RankOptions& options) {
  return options.rtol || options.tol || options.rtols;
}

/// The relative limits, shaped to go with singular values.
NDArray checked_rtols(const Problem& p, const NDArray& rtols) {
  if (!broadcasts_to(rtols.shape(), p.batch)) {
    fail<ShapeError>(p.operation, "rtols has shape ", rtols.shape(), " and the batch ", p.batch,
                     "; give one for each matrix");
  }
  if (is_complex(rtols.dtype()) || !all_of(rtols >= 0))
    fail<ValueError>(p.operation, "rtols has a negative, NaN or complex element; give 0 or more");
  return rtols(ellipsis, new_axis);
}

/// Which of the singular values, in any order along the last axis, count as non-zero: for good if
/// the options set a limit, and otherwise at first.
NDArray significant(const Problem& p, const NDArray& s, const linalg::RankOptions& options,
                    DType given) {
  const double rtol = options.rtol.value_or(options.tol ? 0 : first_rtol(p.a, given));
  const double tol = options.tol.value_or(0);
  if (!(rtol >= 0 && tol >= 0)) {
    fail<ValueError>(p.operation, "rtol is ", rtol, " and tol is ", tol,
                     "; both must be 0 or more");
  }
  if (s.size() == 0) return s > 0;
  const NDArray largest = max(s, -1, {.keepdims = true});
  // A finite matrix may have a norm that is not, beside which every singular value counts as 0.
  if (has_limit(options) && !all_of(isfinite(largest))) {
    fail<LinAlgError>(p.operation, "a singular value of a is too large for ", s.dtype(),
                      "; scale the matrix down");
  }
  return s >
         maximum(options.rtols ? largest * checked_rtols(p, *options.rtols) : largest * rtol, tol);
}

bool needs_review(const Problem& p, const linalg::RankOptions& options) {
  return !has_limit(options) && p.a.size() > 0;
}

Problem::Kind kind_for(const linalg::RankOptions& options) {
  return options.hermitian ? Problem::Kind::square : Problem::Kind::any;
}

}  // namespace

NDArray linalg::matrix_rank(const NDArray& a, const RankOptions& options) {
  if (is_followed("matrix_rank", a)) return matrix_rank(unfollowed_copy(a), options);
  const Problem p("matrix_rank", a.rank() < 2 ? a.reshape({1, a.size()}) : a, kind_for(options));
  const NDArray s =
      options.hermitian ? abs(hermitian_eigenvalues(p, Uplo::lower)) : singular_values(p);
  if (!needs_review(p, options)) return count_nonzero(significant(p, s, options, p.dtype), -1);
  RankReview review(p.a, s, p.dtype, options.hermitian);
  std::vector<Index> ranks(element_count(p.batch));
  for (Index i = 0; i < std::ssize(ranks); ++i) ranks[i] = review.rank(i);
  const Beside beside(s);
  return array(ranks, p.batch);
}

NDArray linalg::pinv(const NDArray& a, const RankOptions& options) {
  if (is_followed("pinv", a)) return followed_pinv(a, options);
  const DType dtype = factor_dtype(a.dtype());
  const Problem p("pinv", a, kind_for(options), DType::float64);
  Svd parts;
  if (options.hermitian) {
    const Eigh eigen = dense::eigh(p, Uplo::lower);
    parts = {eigen.vectors, eigen.values, adjoint(eigen.vectors)};
  } else {
    parts = dense::svd(p);
  }
  const NDArray divisors = where(significant(p, abs(parts.s), options, dtype), parts.s, infinity);
  const NDArray result = multiply_stacks(
      "pinv", adjoint(parts.vt) / divisors(ellipsis, new_axis, all), adjoint(parts.u));
  if (needs_review(p, options)) {
    RankReview review(p.a, parts.s, dtype, options.hermitian);
    for (Index i = 0, count = element_count(p.batch); i < count; ++i) {
      if (const std::optional<ScaledInverse> inverse = review.inverse(i))
        copy_into(inverse->whole(), matrix_in(result, p.batch, i));
    }
  }
  return as_dtype(result, dtype);
}

}  // namespace ndx
