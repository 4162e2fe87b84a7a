// Finite matrices at the limits of their dtype's range and precision.
#include "harness.hpp"

using namespace ndx;
using namespace ndx::test;

TEST_CASE("a norm that overflows is an error, and not a rank or an inverse of 0") {
  // Both singular values are sqrt(2) times the scale.
  const NDArray reflection = array({{1.0, 1.0}, {1.0, -1.0}});
  on_every_backend([&] {
    for (const NDArray& a : {reflection * 1.5e308, (reflection * 3e38).astype(DType::float32)}) {
      CHECK_ERROR(LinAlgError, linalg::matrix_rank(a), "matrix_rank", "scale the matrix down");
      CHECK_ERROR(LinAlgError, linalg::matrix_rank(a, {.hermitian = true}), "too large");
      CHECK_ERROR(LinAlgError, linalg::cond(a), "cond", "too large");
      CHECK(linalg::matrix_rank(a / 2).item<Index>() == 2);
    }
    CHECK_ERROR(LinAlgError, linalg::pinv(reflection * 1.5e308), "pinv", "too large");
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
