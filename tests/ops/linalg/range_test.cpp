// Finite matrices at the limits of their dtype's range and precision.
#include "harness.hpp"

using namespace ndx;
using namespace ndx::test;

TEST_CASE("a norm that overflows spoils no rank, condition number or inverse") {
  // Both singular values are sqrt(2) times the scale.
  const NDArray reflection = array({{1.0, 1.0}, {1.0, -1.0}});
  on_every_backend([&] {
    for (const NDArray& a : {reflection * 1.5e308, (reflection * 3e38).astype(DType::float32)}) {
      CHECK(linalg::matrix_rank(a).item<Index>() == 2);
      CHECK(linalg::matrix_rank(a, {.hermitian = true}).item<Index>() == 2);
      CHECK_ERROR(LinAlgError, linalg::matrix_rank(a, {.rtol = 0.1}), "scale the matrix down");
      CHECK(allclose(linalg::cond(a), 1));
      CHECK(allclose(linalg::cond(a, 1), 2));
    }
    CHECK(allclose(linalg::cond(reflection * 1e-310, 1), 2));
    CHECK(allclose(linalg::pinv(reflection * 1.5e308) * 1.5e308, reflection / 2));
    const NDArray inverse = linalg::pinv((reflection * 3e38).astype(DType::float32));
    CHECK(allclose(inverse.astype(DType::float64) * 6e38, reflection));
  });
}

TEST_CASE("an overflow inside a factorisation is an error on every backend") {
  const NDArray indefinite = array({{1e-300, 0.0, 1e300}, {0.0, 1.0, 0.0}, {1e300, 0.0, 1.0}});
  on_every_backend([&] {
    CHECK_ERROR(LinAlgError, linalg::cholesky(indefinite), "not positive definite");
    const NDArray target = indefinite.copy();
    CHECK_ERROR(LinAlgError, backend().lapack().potrf(target, Uplo::lower),
                "not positive definite");
    CHECK(array_equal(target, indefinite));
    CHECK_ERROR(LinAlgError, linalg::slogdet(array({{1e308, 1e308}, {-1e308, 1e308}})), "slogdet",
                "range of float64");
  });
}

TEST_CASE("a line is fitted to a tall float32 table") {
  const NDArray t = linspace(0, 100, 100'000).astype(DType::float32);
  const NDArray a = stack({ones_like(t), t}, 1);
  const NDArray y = 5 + 2 * t;
  const auto is_the_line = [](const NDArray& x, double tolerance) {
    return x.dtype() == DType::float32 &&
           max(abs(x - array({5.0, 2.0}))).item<double>() < tolerance;
  };
  on_every_backend([&] {
    const linalg::Lstsq fit = linalg::lstsq(a, y);
    CHECK(fit.rank == 2);
    CHECK(is_the_line(fit.x, 1e-5));
    CHECK(is_the_line(sum(linalg::pinv(a) * y, 1), 1e-4));
    CHECK(backend().lapack().gelsd(a, y, empty({2}, DType::float32)) == 2);
  });
}

TEST_CASE("a matrix times its own transpose keeps 0 times NaN") {
  const NDArray a = ones({300, 300}).copy(Order::f);
  a(1) = 0;
  a(0, 0) = test::nan;
  on_every_backend([&] { CHECK(isnan(matmul(a, a.transpose())(1, 0)).item<bool>()); });
}

TEST_CASE("a norm does not depend on the rows beside it") {
  const NDArray rows = Random(1).uniform({200, 7}, -1, 1);
  const NDArray beside = concat({rows, zeros({1, 7}), full({1, 7}, test::nan)});
  CHECK(array_equal(linalg::norm(beside, none, 1)(range(0, 200)), linalg::norm(rows, none, 1)));
}

TEST_CASE("a determinant keeps a subnormal last pivot") {
  on_every_backend([] {
    const NDArray a = diag(array({0x1p100, 0x1p-1070}));
    CHECK_VALUES(linalg::det(a), {}, {0x1p-970});
    CHECK_VALUES(linalg::slogdet(a).logabsdet, {}, {-970 * std::log(2.0)});
  });
}

TEST_CASE("a vast batch of empty matrices takes no time") {
  constexpr Index many = Index{1} << 40;
  const NDArray a = zeros({many, 0, 0});
  for (const NDArray& result :
       {linalg::inv(a), linalg::pinv(a), linalg::cholesky(a), linalg::matrix_power(a, -3),
        linalg::lu(a).p, linalg::qr(a).q, linalg::svd(a).u, linalg::eigh(a).vectors,
        linalg::eig(a).vectors, linalg::solve(a, a), linalg::solve_triangular(a, a, Uplo::lower),
        linalg::lstsq(a, a).x, matmul(a, a)}) {
    CHECK(result.shape() == a.shape());
  }
  const NDArray sides = zeros({many, 2, 0});
  CHECK(linalg::solve(eye(2), sides).shape() == sides.shape());
  CHECK(linalg::solve_triangular(eye(2), sides, Uplo::upper).shape() == sides.shape());
  CHECK_ERROR(LinAlgError, linalg::solve(ones({2, 2}), sides), "singular");
  CHECK_VALUES(linalg::det(zeros({2, 0, 0})), {2}, {1, 1});
}
