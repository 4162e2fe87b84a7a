// Small steps that the rules of linear algebra share. The arrays are batches of matrices.
#pragma once

#include "gradients/rules/helpers.hpp"
#include "ndx/arranging.hpp"
#include "ndx/linalg.hpp"
#include "ops/linalg/problem.hpp"

namespace ndx::gradients {

using dense::adjoint;

/// Vectors, to scale the columns or the rows of matrices.
/// \{
inline NDArray as_row(const NDArray& x) { return x(ellipsis, new_axis, all); }
inline NDArray as_column(const NDArray& x) { return x(ellipsis, new_axis); }
/// \}

inline NDArray on_diagonal(const NDArray& matrices) {
  return eye(matrices.size(-1), DType::boolean);
}

inline NDArray triangle(const NDArray& x, Uplo uplo, Index off_diagonal = 0) {
  return uplo == Uplo::lower ? tril(x, -off_diagonal) : triu(x, off_diagonal);
}

/// X A^-H, for a triangular A.
inline NDArray times_inverse_adjoint(const NDArray& x, const NDArray& a, Uplo uplo) {
  return adjoint(linalg::solve_triangular(a, adjoint(x), uplo));
}

/// From a gradient by a Hermitian matrix to that by the one triangle of it which was read.
inline NDArray by_triangle(const NDArray& g, Uplo uplo) {
  return where(on_diagonal(g), real(g), triangle(g + adjoint(g), uplo));
}

/// A ValueError unless the gradient by the vectors that only complete a basis is 0.
inline void require_unused(const Step& step, const NDArray& gradient, std::string_view remedy) {
  if (gradient.size() == 0 || !any_of(gradient)) return;
  fail<ValueError>(step.operation,
                   "the result depends on vectors that only complete a basis for shape ",
                   step.layout_of_input().shape, ", which have no gradient; use ", remedy);
}

/// The gradient by an output, or zeros.
inline NDArray gradient_or_zeros(const Step& step, std::size_t k) {
  const Layout& layout = *step.place_of_output(k).view.layout;
  return step.maybe_gradient(k) ? step.gradient(k) : zeros(layout.shape, layout.dtype);
}

}  // namespace ndx::gradients
