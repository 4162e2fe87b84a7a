// matrix_rank and pinv, which cut off small singular values.
#include "ndx/arithmetic.hpp"
#include "ndx/logic.hpp"
#include "ndx/reductions.hpp"
#include "ops/linalg/factor.hpp"
#include "ops/linalg/rank_review.hpp"

namespace ndx {

using namespace dense;

namespace {

bool has_limit(const linalg::RankOptions& options) { return options.rtol || options.tol; }

/// Which of the singular values, in any order along the last axis, count as non-zero: for good if
/// the options set a limit, and otherwise at first.
NDArray significant(const Problem& p, const NDArray& s, const linalg::RankOptions& options,
                    DType given) {
  const double rtol = options.rtol.value_or(options.tol ? 0 : first_rtol(matrix_of(p.a), given));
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
  return s > maximum(largest * rtol, tol);
}

/// Calls `use(i, review)` for each matrix, perhaps from several threads, unless a limit is set.
void for_each_review(const Problem& p, const NDArray& s, const linalg::RankOptions& options,
                     DType given, FunctionRef<void(Index, const RankReview&)> use) {
  if (has_limit(options) || p.k == 0) return;
  const Stack input = p.stack(p.a);
  const Stack values = p.stack(s, 1);
  p.for_each_range([&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i)
      use(i, RankReview(p, input[i], values[i], given, options.hermitian));
  });
}

Problem::Kind kind_for(const linalg::RankOptions& options) {
  return options.hermitian ? Problem::Kind::square : Problem::Kind::any;
}

}  // namespace

NDArray linalg::matrix_rank(const NDArray& a, const RankOptions& options) {
  const Problem p("matrix_rank", a.rank() < 2 ? a.reshape({1, a.size()}) : a, kind_for(options));
  const NDArray s = options.hermitian
                        ? abs(dense::eigh(p, Uplo::lower, abi::EigenJob::values).values)
                        : dense::svd(p, abi::SvdJob::none).s;
  NDArray ranks = count_nonzero(significant(p, s, options, p.dtype), -1);
  const Stack output = p.stack(ranks, 0);
  for_each_review(p, s, options, p.dtype, [&](Index i, const RankReview& review) {
    output[i].at<Index>(0) = review.rank();
  });
  return ranks;
}

NDArray linalg::pinv(const NDArray& a, const RankOptions& options) {
  const DType dtype = factor_dtype(a.dtype());
  const Problem p("pinv", a, kind_for(options), DType::float64);
  Svd parts;
  if (options.hermitian) {
    const Eigh eigen = dense::eigh(p, Uplo::lower, abi::EigenJob::vectors);
    parts = {eigen.vectors, eigen.values, adjoint(eigen.vectors)};
  } else {
    parts = dense::svd(p, abi::SvdJob::thin);
  }
  const NDArray divisors = where(significant(p, abs(parts.s), options, dtype), parts.s, infinity);
  const NDArray result = multiply_stacks(
      "pinv", adjoint(parts.vt) / divisors(ellipsis, new_axis, all), adjoint(parts.u));
  const Stack output = p.stack(result);
  for_each_review(p, parts.s, options, dtype, [&](Index i, const RankReview& review) {
    if (const std::optional<ScaledInverse> inverse = review.inverse())
      copy(matrix_of(inverse->whole()), output[i]);
  });
  return converted(result, dtype);
}

}  // namespace ndx
