// Products in single precision whose terms are all alike, so that rounding errors add up.
#include "harness.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

bool has_four_digits(const NDArray& found, Complex exact) {
  return allclose(found, exact, 5e-5, 0);
}

}  // namespace

TEST_CASE("ten million tenths make a million") {
  constexpr Index n = 10'000'000;
  CHECK(has_four_digits(matmul(full({n}, 0.1, DType::float32), ones({n, 2}, DType::float32)), 1e6));
}

TEST_CASE("every long product keeps four digits") {
  constexpr Index n = 300'001;
  constexpr double total = 0.1 * n;
  for (const DType dtype : {DType::float32, DType::complex64}) {
    for (const Order order : {Order::c, Order::f}) {
      const NDArray a = full({2, n}, 0.1, dtype, order);
      const NDArray b = ones({n, 2}, dtype, order);
      on_every_backend([&] {
        CHECK(has_four_digits(matmul(a, b), total));
        CHECK(has_four_digits(matmul(a(0), b), total));
        CHECK(has_four_digits(matmul(a, b(all, 0)), total));
        CHECK(has_four_digits(dot(a(0), b(all, 0)), total));
        CHECK(has_four_digits(vecdot(a, b.transpose()), total));
        CHECK(has_four_digits(einsum("ij,jk->ki", a, b), total));
        const Blas blas = backend().blas();
        CHECK(has_four_digits(scalar(blas.asum(a(0))), total));
        const NDArray c = empty({1, 2, 2}, dtype);
        blas.gemm_batched(1, a, b, 0, c);
        CHECK(has_four_digits(c, total));
        blas.herk(1, a, 0, c(0), Uplo::lower);
        CHECK(has_four_digits(c(0, 1), total / 10));
      });
    }
  }
}

TEST_CASE("long products take coefficients, conjugates and triangles") {
  for_each_trial(2, [](Trial& t) {
    if (t.dtype == DType::float64 || t.dtype == DType::complex128) return;
    const Index k = 8200 + t.below(5000);
    const Index n = 1 + t.below(3);
    const NDArray a = t.values({k, n});
    const NDArray b = t.values({k, n});
    const Complex alpha = t.coefficient();
    const Complex beta = t.coefficient();
    const auto number = [&](Complex z) {
      return is_complex(t.dtype) ? Scalar(z) : Scalar(z.real());
    };
    const Exact product = times(Exact(a).h(), b);
    const double scale = std::sqrt(k) * 16;

    const NDArray c = t.values({n, n});
    const Exact expected = combine(alpha, product, beta, c);
    const NDArray y = t.placed(c(all, 0));
    t.blas.gemm(number(alpha), a, b, number(beta), c, Transpose::conjugate);
    CHECK_NEAR(t, c, expected, scale);
    t.blas.gemv(number(alpha), a, b(all, 0), number(beta), y, Transpose::conjugate);
    CHECK_NEAR(t, y, expected.rounded(t.dtype)(all, 0), scale);

    const Uplo uplo = t.uplo();
    const Uplo other = uplo == Uplo::lower ? Uplo::upper : Uplo::lower;
    const Exact before(c);
    t.blas.her2k(1, a, b, 0.5, c, uplo, Transpose::conjugate);
    const Exact sum =
        combine(1, combine(1, product, 1, product.h()), 0.5, before.mirrored(uplo, true));
    CHECK_NEAR(t, Exact(c).triangle(uplo), sum.triangle(uplo), scale);
    CHECK_NEAR(t, Exact(c).triangle(other, Diagonal::unit), before.triangle(other, Diagonal::unit),
               0);
  });
}

TEST_CASE("the factors of a tall table keep four digits") {
  constexpr Index n = 1'000'000;
  // Two orthogonal columns of length 100.
  const NDArray a = full({n, 2}, 0.1, DType::float32);
  a(range(0, none, 2), 1) = -0.1;
  on_every_backend([&] {
    CHECK(has_four_digits(linalg::svdvals(a), 100));
    const NDArray r = linalg::qr(a, linalg::QrMode::r).r;
    CHECK(r.dtype() == DType::float32);
    CHECK(has_four_digits(abs(diagonal(r)), 100));
  });
}
