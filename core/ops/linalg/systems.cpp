// The functions of linalg that solve systems of equations.
#include <algorithm>
#include <vector>

#include "array/residence.hpp"
#include "dispatch/run.hpp"
#include "ndx/creation.hpp"
#include "ndx/views.hpp"
#include "ops/linalg/derivatives.hpp"
#include "ops/linalg/matmul.hpp"
#include "ops/linalg/problem.hpp"
#include "ops/linalg/rank_review.hpp"

namespace ndx {

using namespace dense;

namespace {

NDArray as_columns(const NDArray& vectors) {
  return make_view(vectors, joined(vectors.shape(), {1}), joined(vectors.strides(), {1}));
}

/// A X = B, where the batch is that to which both broadcast.
struct System : Problem {
  System(std::string_view name, const NDArray& matrices, const NDArray& sides, Kind kind)
      : Problem(name, matrices, kind, sides.dtype()),
        b(matrices_of(sides)),
        solution(solution_for(sides)),
        x(sides.rank() == 1 ? as_columns(solution) : solution) {}

  NDArray b;
  NDArray solution;  // vectors, if a vector was given
  NDArray x;         // the same as matrices

private:
  NDArray matrices_of(const NDArray& sides) const {
    if (sides.rank() == 0 || sides.size(-core_rank_of(sides)) != m) {
      fail<ShapeError>(operation, "a has shape ", a.shape(), " and b has shape ", sides.shape(),
                       "; b must be a vector of ", m, ", or matrices of that many rows");
    }
    return sides.rank() == 1 ? as_columns(as_dtype(sides, dtype)) : as_dtype(sides, dtype);
  }
  NDArray solution_for(const NDArray& sides) {
    if (sides.rank() > 2) batch = broadcast_shapes(operation, batch, batch_of(sides));
    return result(sides.rank() == 1 ? Shape{n} : Shape{n, sides.size(-1)});
  }
};

/// Replaces the solutions and the ranks that do not stand a second look.
void review_solutions(const System& p, const NDArray& s, DType given, std::vector<Index>& ranks) {
  RankReview review(broadcast_to(p.a, joined(p.batch, {p.m, p.n})), s, given);
  for (Index i = 0; i < std::ssize(ranks); ++i) {
    const std::optional<ScaledInverse> inverse = review.inverse(i);
    if (!inverse) continue;
    ranks[i] = inverse->rank;
    if (p.x.size() > 0)
      copy_into(inverse->times(matrix_in(p.b, p.batch, i)), matrix_in(p.x, p.batch, i));
  }
}

}  // namespace

NDArray linalg::solve(const NDArray& a, const NDArray& b) {
  System p("solve", a, b, Problem::Kind::square);
  run({"solve", abi::Solve{}, {&p.a, &p.b}, {&p.x}});
  return std::move(p.solution);
}

NDArray linalg::solve_triangular(const NDArray& a, const NDArray& b, Uplo uplo, Transpose op,
                                 Diagonal diagonal) {
  System p("solve_triangular", a, b, Problem::Kind::square);
  const abi::TriangularSolve attributes{to_abi(uplo), to_abi(op), to_abi(diagonal)};
  run({p.operation, attributes, {&p.a, &p.b}, {&p.x}});
  return std::move(p.solution);
}

linalg::Lstsq linalg::lstsq(const NDArray& a, const NDArray& b, std::optional<double> rcond) {
  if (is_followed("lstsq", a) || is_followed("lstsq", b)) return followed_lstsq(a, b, rcond);
  const DType dtype = promote_types(factor_dtype(a.dtype()), factor_dtype(b.dtype()));
  const Beside beside(a);
  const System p("lstsq", as_dtype(a, promote_types(dtype, DType::float64)), b, Problem::Kind::any);
  const abi::Lstsq attributes{first_rcond("lstsq", rcond, p.a, dtype)};
  const NDArray s = p.result({p.k}, DType::float64);
  Index least_rank = p.k;
  if (p.k == 0) {
    fill_with(0, p.x);
  } else {
    const NDArray kept = p.result({}, DType::int64);
    run({"lstsq", attributes, {&p.a, &p.b}, {&p.x, &s, &kept}});
    std::vector<Index> ranks = kept.to_vector<Index>();
    if (!rcond) review_solutions(p, s, dtype, ranks);
    if (!ranks.empty()) least_rank = std::ranges::min(ranks);
  }
  return {as_dtype(p.solution, dtype), least_rank, as_dtype(s, real_dtype(dtype))};
}

NDArray dense::inverse(const Problem& p, abi::Solve attributes) {
  NDArray result = p.result({p.n, p.n});
  run({p.operation, attributes, {&p.a}, {&result}});
  return result;
}

NDArray linalg::inv(const NDArray& a) { return inverse(Problem("inv", a, Problem::Kind::square)); }

NDArray linalg::matrix_power(const NDArray& a, Index exponent) {
  if (a.rank() < 2 || a.size(-1) != a.size(-2)) {
    fail<ShapeError>("matrix_power", "a has shape ", a.shape(), "; its matrices must be square");
  }
  if (exponent == 0 || exponent == 1) {
    const Beside beside(a);
    NDArray result = allocate("matrix_power", a.shape(), a.dtype());
    copy_into(exponent == 0 ? eye(a.size(-1), a.dtype()) : a, result);
    return result;
  }
  NDArray square = exponent > 0 ? a : inverse(Problem("matrix_power", a, Problem::Kind::square));
  std::optional<NDArray> product;
  const auto bits = static_cast<std::uint64_t>(exponent);
  for (std::uint64_t rest = exponent > 0 ? bits : 0 - bits;; rest /= 2) {
    if (rest % 2 == 1)
      product = product ? multiply_stacks("matrix_power", *product, square) : square;
    if (rest == 1) return *product;
    square = multiply_stacks("matrix_power", square, square);
  }
}

}  // namespace ndx
