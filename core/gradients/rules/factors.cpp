// The rules of the factorisations into triangles. Their leading squares must not be singular.
#include "gradients/rules/matrices.hpp"
#include "ndx/joining.hpp"

namespace ndx::gradients {
namespace {

NDArray columns(const NDArray& x, Index first, Index end) {
  return narrow(x, x.rank() - 1, first, end - first);
}
NDArray rows(const NDArray& x, Index first, Index end) {
  return narrow(x, x.rank() - 2, first, end - first);
}

NDArray solve_adjoint(const NDArray& lower, const NDArray& b) {
  return linalg::solve_triangular(lower, b, Uplo::lower, Transpose::conjugate);
}

/// What lies beyond the leading square is solved for from that, and is taken back first.
void pull_lu(const Step& step) {
  const Index m = step.output(1).size(-2), k = step.output(1).size(-1), n = step.output(2).size(-1);
  const NDArray whole_gl = gradient_or_zeros(step, 1), whole_gu = gradient_or_zeros(step, 2);
  const NDArray l = rows(step.output(1), 0, k), u = columns(step.output(2), 0, k);
  NDArray gl = rows(whole_gl, 0, k), gu = columns(whole_gu, 0, k), beyond;
  if (n > k) {
    beyond = solve_adjoint(l, columns(whole_gu, k, n));
    gl = gl - matmul(beyond, adjoint(columns(step.output(2), k, n)));
  } else if (m > k) {
    beyond = times_inverse_adjoint(rows(whole_gl, k, m), u, Uplo::upper);
    gu = gu - matmul(adjoint(rows(step.output(1), k, m)), beyond);
  }
  const NDArray middle = tril(matmul(adjoint(l), gl), -1) + triu(matmul(gu, adjoint(u)));
  const NDArray square = times_inverse_adjoint(solve_adjoint(l, middle), u, Uplo::upper);
  step.add(0, matmul(step.output(0), m == n ? square : concat({square, beyond}, n > k ? -1 : -2)));
}

/// For at least as many rows as columns.
NDArray by_tall(const NDArray& q, const NDArray& r, const NDArray& gq, const NDArray& gr) {
  const NDArray upper = triu(matmul(gr, adjoint(r)) - matmul(adjoint(q), gq));
  const NDArray hermitian = where(on_diagonal(upper), real(upper), upper + adjoint(upper));
  return times_inverse_adjoint(gq + matmul(q, hermitian), r, Uplo::upper);
}

void pull_qr(const Step& step, abi::QrJob job) {
  const Index m = step.layout_of_input().shape[-2], n = step.layout_of_input().shape[-1],
              k = std::min(m, n);
  const bool has_q = job != abi::QrJob::r_only;
  const linalg::Qr parts =
      has_q ? linalg::Qr{step.output(1), step.output(0)} : linalg::qr(step.input());
  const NDArray whole_gq = has_q ? gradient_or_zeros(step, 1) : zeros_like(parts.q);
  require_unused(step, columns(whole_gq, k, whole_gq.size(-1)), "QrMode::reduced");
  const NDArray q = columns(parts.q, 0, k), r = rows(parts.r, 0, k);
  const NDArray gq = columns(whole_gq, 0, k), gr = rows(gradient_or_zeros(step, 0), 0, k);
  if (n == k) return step.add(0, by_tall(q, r, gq, gr));
  const NDArray beyond = columns(gr, k, n);
  const NDArray by_q = gq + matmul(matmul(q, columns(r, k, n)), adjoint(beyond));
  step.add(0,
           concat({by_tall(q, columns(r, 0, k), by_q, columns(gr, 0, k)), matmul(q, beyond)}, -1));
}

}  // namespace

Rule rule_for(const abi::Lu& lu, const Task& task, Inputs) {
  // ops/linalg/derivatives.hpp gives the pivots only constants.
  if (lu.job == abi::LuJob::pivots)
    fail<ValueError>(task.operation, "the pivots have no gradient; call linalg::det");
  return {pull_lu, 0, true};
}

Rule rule_for(const abi::Cholesky& cholesky, const Task&, Inputs) {
  const auto pull = [uplo = dense::from_abi(cholesky.uplo)](const Step& step) {
    const auto as_lower = [&](const NDArray& x) { return uplo == Uplo::lower ? x : adjoint(x); };
    const NDArray l = as_lower(step.output());
    const NDArray inner = tril(matmul(adjoint(l), as_lower(step.gradient())));
    const NDArray halved = where(on_diagonal(inner), real(inner) / 2, inner);
    step.add(0, by_triangle(adjoint(solve_adjoint(l, adjoint(solve_adjoint(l, halved)))), uplo));
  };
  return {pull, 0, true};
}

Rule rule_for(const abi::Qr& qr, const Task&, Inputs) {
  const bool has_q = qr.job != abi::QrJob::r_only;
  return {[job = qr.job](const Step& step) { pull_qr(step, job); }, has_q ? 0 : every_input, has_q};
}

}  // namespace ndx::gradients
