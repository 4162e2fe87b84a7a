// What programs get, on each backend, where a vendor alone would crash, refuse or overflow.
#include <cmath>

#include "fixtures/sandbox.hpp"
#include "ndx/ndx.hpp"

namespace ndx::test {
namespace {

/// The long cases of `ndx conform` cover the other backends and routines.
doctest::skip without_openblas() {
  return doctest::skip(!was_built("openblas") || !was_built("reference"));
}

TEST_CASE("lstsq of 2 x 17M" * without_openblas()) {
  const BackendScope scope("openblas");
  constexpr Index n = 17'000'000;
  const NDArray a = zeros({2, n});
  a(0, range(0, n / 2)) = 1;
  a(1, range(n / 2, n)) = 2;
  // Each equation is shared evenly among its unknowns.
  const NDArray x = linalg::lstsq(a, array({3.0 * n / 2, 8.0 * n / 2})).x;
  CHECK(allclose(x(range(0, n / 2)), 3));
  CHECK(allclose(x(range(n / 2, n)), 4));
}

TEST_CASE("band routines on vectors longer than OpenBLAS's buffer" * without_openblas()) {
  const Blas blas = load_backend("openblas").blas();
  const NDArray y = zeros({9'000'000});
  blas.gbmv(1, ones({3, y.size()}, DType::float64, Order::f), 1, 1, ones({y.size()}), 0, y);
  CHECK(sum(y).item<Index>() == 3 * y.size() - 2);

  constexpr Index n = 20'000'000;
  const NDArray table = ones({n, 2}), band = full({1, n}, 4.0);
  blas.sbmv(1, band, table(all, 0), 0, table(all, 1), Uplo::upper);
  blas.tbsv(band, table(all, 0), Uplo::upper);
  CHECK(array_equal(sum(table, 0), array({0.25 * n, 4.0 * n})));
}

TEST_CASE("a float32 band of ten million terms keeps its digits" *
          doctest::skip(stock_backends().empty())) {
  constexpr Index m = 10'000'000;
  const NDArray y = zeros({1}, DType::float32);
  backend().blas().gbmv(1, full({m, 1}, 0.1, DType::float32), m - 1, 0, ones({m}, DType::float32),
                        0, y, Transpose::transpose);
  CHECK(allclose(y, 1e6));
}

TEST_CASE("qr of float32 2 x 68M, whose workspace query overflows" * without_openblas()) {
  const BackendScope scope("openblas");
  const NDArray a = zeros({2, 68'000'000}, DType::float32);
  a(all, 0) = array({3, 4});
  a(all, -1) = array({-4, 3});
  const NDArray r = linalg::qr(a, linalg::QrMode::r).r;
  CHECK(allclose(abs(r(all, 0)), array({5, 0})));
  CHECK(abs(r(0, -1)).item<double>() < 1e-6);
  CHECK(allclose(abs(r(1, -1)), 5));
}

TEST_CASE("subnormal pivots give the same results on every backend") {
  for (const std::string& name : stock_backends()) {
    const BackendScope scope(name);
    for (const DType dtype :
         {DType::float32, DType::float64, DType::complex64, DType::complex128}) {
      const bool is_single = dtype == DType::float32 || dtype == DType::complex64;
      const double tiny = is_single ? 0x1p-140 : 1e-310;
      for (const Index n : {2, 70}) {
        INFO(name, " ", to_string(dtype), " ", n);
        const NDArray t = (eye(n) * tiny).astype(dtype);
        CHECK(array_equal(linalg::solve_triangular(t, t, Uplo::upper), eye(n)));
        CHECK(array_equal(linalg::solve(t, t), eye(n)));
        CHECK(array_equal(linalg::solve(flip(t, 0), t), flip(eye(n), 0)));
      }
      const NDArray d = diag(array({tiny, 1e10})).astype(dtype);
      CHECK(allclose(linalg::det(d).astype(DType::float64) / (tiny * 1e10), 1));

      const NDArray lopsided = diag(array({tiny, 1.0})).astype(dtype), x = zeros({2, 2}, dtype);
      const NDArray overflowed = diag(array<double>({INFINITY, 1.0}));
      CHECK(allclose(linalg::lstsq(lopsided, lopsided).x, eye(2)));
      backend().lapack().gels(lopsided, lopsided, x);
      CHECK(allclose(x, eye(2)));
      x.assign(eye(2));
      backend().blas().trsm(tiny, (eye(2) * tiny).astype(dtype), x, Uplo::upper);
      CHECK(array_equal(x, eye(2)));
      x.assign(lopsided);
      backend().lapack().trtri(x, Uplo::upper);
      CHECK(array_equal(x, overflowed));
      x.assign(lopsided);
      backend().lapack().getri(x, array({0, 1}));
      CHECK(array_equal(x, overflowed));
      const NDArray b = array({0, 1}).astype(dtype);
      backend().lapack().potrs(lopsided, b, Uplo::upper);
      CHECK(array_equal(b, array({0, 1})));

      // Here the pivot is subnormal only after the first step, and has an element below it.
      const double root = is_single ? 0x1p-70 : 0x1p-520;
      const NDArray hidden = array({{1.0, root, 0.0}, {root, 0.0, 1.0}, {root / 2, 0.0, 1.0}});
      const auto [p, l, u] = linalg::lu(hidden.astype(dtype));
      CHECK(array_equal(l, array({{1.0, 0.0, 0.0}, {root, 1.0, 0.0}, {root / 2, 0.5, 1.0}})));
      CHECK(array_equal(diagonal(u), array({1.0, -root * root, 0.5})));
      const NDArray in_place = hidden.astype(dtype).copy(Order::f);
      backend().lapack().getrf(in_place);
      CHECK(array_equal(triu(in_place), u));
    }
  }
}

}  // namespace
}  // namespace ndx::test
