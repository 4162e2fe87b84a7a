// The rules of products and of solvers.
#include "gradients/rules/matrices.hpp"

namespace ndx::gradients {
namespace {

/// A B, laid out by columns if the operand that it is the gradient by is.
NDArray product_like(const Layout& operand, const NDArray& a, const NDArray& b) {
  if (rank_of(operand.shape) < 2 || operand.strides[-2] != 1 || operand.strides[-1] == 1)
    return matmul(a, b);
  return matrix_transpose(matmul(matrix_transpose(b), matrix_transpose(a)));
}

void pull_product(const Step& step) {
  const Layout &left = step.layout_of_input(0), &right = step.layout_of_input(1);
  const bool is_row = left.shape.size() == 1, is_column = right.shape.size() == 1;
  NDArray g = step.gradient();
  if (is_column) g = as_column(g);
  if (is_row) g = as_row(g);
  if (step.wants(0)) {
    const NDArray b = is_column ? as_column(step.input(1)) : step.input(1);
    const NDArray by_a = product_like(left, g, adjoint(b));
    step.add(0, is_row ? by_a(ellipsis, 0, all) : by_a);
  }
  if (!step.wants(1)) return;
  NDArray a = is_row ? as_row(step.input(0)) : step.input(0);
  // One matrix for a whole batch: the sum over that is part of the product.
  if (right.shape.size() <= 2 && a.rank() > 2) {
    a = a.reshape({-1, a.size(-1)});
    g = g.reshape({-1, g.size(-1)});
  }
  const NDArray by_b = product_like(right, adjoint(a), g);
  step.add(1, is_column ? by_b(ellipsis, 0) : by_b);
}

}  // namespace

Rule rule_for(const abi::Matmul&, const Task&, Inputs followed) {
  return {pull_product, (followed & 1) << 1 | (followed & 2) >> 1};
}

Rule rule_for(const abi::TriangularSolve& solve, const Task&, Inputs followed) {
  const auto pull = [solve](const Step& step) {
    const Uplo uplo = dense::from_abi(solve.uplo);
    const Transpose op = dense::from_abi(solve.transpose);
    const Diagonal diagonal = dense::from_abi(solve.diagonal);
    const NDArray by_b = linalg::solve_triangular(
        op == Transpose::transpose ? bar(step.input()) : step.input(), step.gradient(), uplo,
        op == Transpose::none ? Transpose::conjugate : Transpose::none, diagonal);
    if (step.wants(1)) step.add(1, by_b);
    if (!step.wants(0)) return;
    NDArray by_a = -matmul(by_b, adjoint(step.output()));
    if (op != Transpose::none)
      by_a = op == Transpose::transpose ? matrix_transpose(by_a) : adjoint(by_a);
    step.add(0, triangle(by_a, uplo, diagonal == Diagonal::unit ? 1 : 0));
  };
  return {pull, input_bit(0), (followed & 1) != 0};
}

Rule rule_for(const abi::Solve&, const Task& task, Inputs followed) {
  const auto pull_inverse = [](const Step& step) {
    const NDArray x = adjoint(step.output());
    step.add(0, -matmul(matmul(x, step.gradient()), x));
  };
  if (task.inputs.size() == 1) return {pull_inverse, 0, true};
  const auto pull = [](const Step& step) {
    const NDArray by_b = linalg::solve(adjoint(step.input()), step.gradient());
    if (step.wants(1)) step.add(1, by_b);
    if (step.wants(0)) step.add(0, -matmul(by_b, adjoint(step.output())));
  };
  return {pull, input_bit(0), (followed & 1) != 0};
}

/// ops/linalg/derivatives.hpp gives it only constants.
Rule rule_for(const abi::Lstsq&, const Task& task, Inputs) {
  fail<ValueError>(task.operation, "this use of least squares has no gradient; call linalg::lstsq");
}

}  // namespace ndx::gradients
