// The rules of the singular value and eigenvalue decompositions. They hold for a function that does
// not depend on the signs or phases of the vectors.
#include "gradients/rules/matrices.hpp"

namespace ndx::gradients {
namespace {

/// Whether each of the vectors has a gradient.
NDArray used_columns(const NDArray& gradient) { return any_of(gradient, -2); }

/// Divides entry (i, j) by value j less value i, and puts `diagonal` on the diagonal. Equal values
/// give no finite number, unless neither vector is used.
NDArray over_gaps(const NDArray& entries, const NDArray& values, const NDArray& diagonal,
                  const NDArray& is_used) {
  const NDArray gaps = as_row(values) - as_column(values);
  const NDArray is_diagonal = on_diagonal(entries);
  const NDArray is_idle = (gaps == 0) & !(as_row(is_used) | as_column(is_used));
  return where(is_diagonal, as_row(diagonal), entries / where(is_diagonal | is_idle, 1, gaps));
}

NDArray diagonal_of(const NDArray& matrices) { return diagonal(matrices, 0, -2, -1); }

void pull_svd(const Step& step) {
  const NDArray& s = step.output(0);
  const Index k = s.size(-1);
  const auto leading = [k, &step](const NDArray& vectors, bool is_gradient) {
    const int last = vectors.rank() - 1;
    if (is_gradient)
      require_unused(step, narrow(vectors, last, k, vectors.size(-1) - k), "full_matrices = false");
    return narrow(vectors, last, 0, k);
  };
  const NDArray u = leading(step.output(1), false), v = leading(adjoint(step.output(2)), false);
  if (!step.maybe_gradient(1) && !step.maybe_gradient(2))
    return step.add(0, matmul(u * as_row(step.gradient(0)), adjoint(v)));
  const NDArray gu = leading(gradient_or_zeros(step, 1), true),
                gv = leading(adjoint(gradient_or_zeros(step, 2)), true);
  const NDArray of_u = matmul(adjoint(u), gu), of_v = matmul(adjoint(v), gv);
  const NDArray skew_u = of_u - adjoint(of_u), skew_v = of_v - adjoint(of_v);
  const NDArray is_used = used_columns(gu) | used_columns(gv);
  // Vectors of a singular value of 0 matter only if they have a gradient.
  const NDArray divisors = where((s == 0) & !is_used, 1, s);
  NDArray middle = gradient_or_zeros(step, 0);
  if (is_complex(u.dtype())) middle = middle + diagonal_of(skew_u - skew_v) / (4 * divisors);
  NDArray left =
      matmul(u, over_gaps(skew_u * as_row(s) + as_column(s) * skew_v, square(s), middle, is_used));
  if (u.size(-2) > k) left = left + (gu - matmul(u, of_u)) / as_row(divisors);
  NDArray g = matmul(left, adjoint(v));
  if (v.size(-2) > k) g = g + matmul(u, adjoint((gv - matmul(v, of_v)) / as_row(divisors)));
  step.add(0, g);
}

/// V^-H M V^H.
NDArray from_eigenbasis(const NDArray& v, const NDArray& middle) {
  return linalg::solve(adjoint(v), matmul(middle, adjoint(v)));
}

void pull_eig(const Step& step) {
  const NDArray& v = step.output(1);
  const NDArray gv = gradient_or_zeros(step, 1), entries = matmul(adjoint(v), gv);
  // The vectors keep their lengths.
  const NDArray free = entries - matmul(adjoint(v), v * as_row(real(diagonal_of(entries))));
  const NDArray middle =
      over_gaps(free, conj(step.output(0)), gradient_or_zeros(step, 0), used_columns(gv));
  step.add(0, from_eigenbasis(v, middle));
}

void pull_eigenvalues(const Step& step) {
  const auto [values, v] = linalg::eig(step.input());
  // With the vectors, the values may come in another order. Equal ones share their gradients.
  const NDArray distances = abs(as_row(values) - as_column(step.output()));
  const NDArray matches = distances == min(distances, -2, keep);
  const NDArray g = sum(where(matches, as_column(step.gradient()), 0), -2) /
                    as_dtype(sum(matches, -2), distances.dtype());
  step.add(0, from_eigenbasis(v, where(on_diagonal(v), as_row(g), 0)));
}

}  // namespace

Rule rule_for(const abi::Svd& svd, const Task&, Inputs) {
  if (svd.job != abi::SvdJob::none) return {pull_svd, 0, true};
  const auto pull = [](const Step& step) {
    const auto [u, s, vt] = linalg::svd(step.input());
    step.add(0, matmul(u * as_row(step.gradient()), vt));
  };
  return {pull, every_input};
}

Rule rule_for(const abi::Eigh& eigh, const Task&, Inputs) {
  const bool has_vectors = eigh.job == abi::EigenJob::vectors;
  const auto pull = [has_vectors, uplo = dense::from_abi(eigh.uplo)](const Step& step) {
    const NDArray v = has_vectors ? step.output(1) : linalg::eigh(step.input(), uplo).vectors;
    NDArray left;
    if (has_vectors && step.maybe_gradient(1)) {
      const NDArray entries = matmul(adjoint(v), step.gradient(1));
      left = matmul(v, over_gaps((entries - adjoint(entries)) / 2, step.output(0),
                                 gradient_or_zeros(step, 0), used_columns(step.gradient(1))));
    } else {
      left = v * as_row(step.gradient(0));
    }
    step.add(0, by_triangle(matmul(left, adjoint(v)), uplo));
  };
  return {pull, has_vectors ? 0 : every_input, has_vectors};
}

Rule rule_for(const abi::Eig& eig, const Task&, Inputs) {
  if (eig.job == abi::EigenJob::vectors) return {pull_eig, 0, true};
  return {pull_eigenvalues, every_input, true};
}

}  // namespace ndx::gradients
