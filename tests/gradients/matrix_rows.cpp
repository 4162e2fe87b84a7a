// Products, solvers and factorisations.
#include "gradients/table.hpp"

namespace ndx::test {
namespace {

sparse::Csr pattern() {
  return sparse::Csr(array({{1.0, 0.0, 2.0}, {0.0, 0.0, 3.0}, {4.0, 5.0, 0.0}}));
}

// These do not depend on the signs or phases of the vectors.

NDArray projection(const NDArray& vectors) {
  return matmul(vectors * arange(1, vectors.size(-1) + 1), conj(matrix_transpose(vectors)));
}

NDArray by_svd(const NDArray& a) {
  const auto [u, s, vt] = linalg::svd(a);
  return matmul(u * log(s)(ellipsis, new_axis, all), vt);
}

NDArray by_eig(const NDArray& a) {
  const auto [values, vectors] = linalg::eig(a);
  return matmul(vectors * log(values)(ellipsis, new_axis, all), conj(matrix_transpose(vectors)));
}

}  // namespace

std::vector<Row> matrix_rows() {
  // clang-format off
  return {
      ROW("matmul", ON(block, Argument{Values::any, {4, 2}}), matmul(a, b)),
      ROW("matmul of vectors", ON(block, line), several(matmul(a, b), matmul(b,
          matrix_transpose(a)), matmul(b, b))),
      ROW("matmul of batches", ON(Argument{Values::any, {2, 1, 2, 3}}, block), matmul(a, b)),
      ROW("matmul into its operand", ON(squares), matmul(a, a, a), a),
      ROW("dot", ON(block, line), dot(a, b)),
      ROW("inner", ON(grid, block), inner(a, b)),
      ROW("vdot", ON(grid, grid), vdot(a, b)),
      ROW("vecdot", ON(block, grid), vecdot(a, b)),
      ROW("outer", ON(line, grid), outer(a, b)),
      ROW("kron", ON(grid, real_column), kron(a, b)),
      ROW("tensordot", ON(block, grid), tensordot(a, b)),
      ROW("trace", ON(block), trace(a, 1, 1, 2)),
      ROW("linalg::trace", ON(squares), linalg::trace(a)),
      ROW("einsum", ON(block, grid, line), several(einsum("bij,ij,j->bi", {a, b, c}),
          einsum("bii->b", a(all, all, range(0, 3))))),
      ROW("bilinear_products", ON(squares, Argument{Values::any, {3}}), bilinear_products(a, b)),
      ROW("sparse::matmul", ON(block, Argument{Values::any, {5}}),
          several(matmul(pattern().with_values(b), a), matmul(matrix_transpose(a),
          pattern().with_values(b)), matmul(pattern().to_coo(), a(0, all, 0)))),
      ROW("sparse::Csr::with_values", ON(Argument{Values::any, {5}}),
          pattern().with_values(a).values()),
      ROW("sparse::Coo::with_values", ON(Argument{Values::any, {5}}),
          matmul(pattern().to_coo().with_values(a), a(range(0, 3)))),
      ROW("linalg::solve", ON(squares, grid), several(linalg::solve(a, b), linalg::solve(a, b(all,
          0)))),
      ROW("linalg::solve_triangular", ON(squares, grid), several(linalg::solve_triangular(a, b,
          Uplo::lower), linalg::solve_triangular(a, b, Uplo::upper, Transpose::transpose),
          linalg::solve_triangular(a, b, Uplo::lower, Transpose::conjugate, Diagonal::unit))),
      ROW("linalg::inv", ON(squares), linalg::inv(a)),
      ROW("linalg::matrix_power", ON(squares), several(linalg::matrix_power(a / 4, 3),
          linalg::matrix_power(a, -2))),
      ROW("linalg::det", ON(squares), linalg::det(a / 4)),
      ROW("linalg::slogdet", ON(squares), several(linalg::slogdet(a).sign,
          linalg::slogdet(a).logabsdet)),
      ROW("linalg::pinv", ON(tall, wide), several(linalg::pinv(a), linalg::pinv(b))),
      ROW("linalg::pinv of a deficient matrix", ON(tall, wide), linalg::pinv(matmul(a, b) / 16,
          1e-8)),
      ROW("linalg::pinv of a triangle", ON(squares), linalg::pinv(a, {.hermitian = true})),
      ROW("linalg::lstsq", ON(tall, wide), several(linalg::lstsq(a, b(0)).x, linalg::lstsq(b, a(0,
          range(0, 3))).x, linalg::lstsq(a, b(0)).singular_values)),
      ROW("linalg::lu", ON(squares, tall, wide), several(linalg::lu(flip(a, 1)).l,
          linalg::lu(a).u, linalg::lu(b).l, linalg::lu(b).u, linalg::lu(c).l, linalg::lu(c).u)),
      ROW("linalg::qr", ON(squares, tall, wide), several(linalg::qr(a).q, linalg::qr(b).q,
          linalg::qr(b, linalg::QrMode::r).r, linalg::qr(c).q, linalg::qr(c).r, linalg::qr(b,
          linalg::QrMode::complete).r)),
      ROW("linalg::cholesky", ON(squares), several(linalg::cholesky(a + 4 * eye(3)),
          linalg::cholesky(a + 4 * eye(3), Uplo::upper))),
      ROW("linalg::svd", ON(squares, tall, wide), several(by_svd(a), by_svd(b), by_svd(c),
          linalg::svd(b, {.full_matrices = true}).s, projection(linalg::svd(b).u),
          projection(matrix_transpose(linalg::svd(c).vt)))),
      ROW("linalg::svdvals", ON(tall), linalg::svdvals(a)),
      ROW("linalg::eigh", ON(squares), several(linalg::eigh(a).values,
          projection(linalg::eigh(a).vectors), projection(linalg::eigh(a, Uplo::upper).vectors))),
      ROW("linalg::eigvalsh", ON(squares), linalg::eigvalsh(a, Uplo::upper)),
      ROW("linalg::eig", ON(squares), by_eig(a + diag(array({0, 3, 6})))),
      ROW("linalg::eigvals", ON(squares), sum(sin(linalg::eigvals(a)), -1)),
      ROW("linalg::norm", ON(block), several(linalg::norm(a), linalg::norm(a, 1, 1),
          linalg::norm(a, 2, {1, 2}))),
      ROW("linalg::vector_norm", ON(block), several(linalg::vector_norm(a, 1),
          linalg::vector_norm(a, 2, 3), linalg::vector_norm(a, 0, HUGE_VAL),
          linalg::vector_norm(a, 0, -1.5))),
      ROW("linalg::matrix_norm", ON(tall), several(linalg::matrix_norm(a), linalg::matrix_norm(a,
          "nuc"), linalg::matrix_norm(a, -1), linalg::matrix_norm(a, -2))),
      ROW("linalg::cond", ON(squares), several(linalg::cond(a), linalg::cond(a, 1),
          linalg::cond(a * 1e12, "fro"))),
  };
  // clang-format on
}

}  // namespace ndx::test
