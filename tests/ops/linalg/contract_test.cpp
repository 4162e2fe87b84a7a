// What the front ends promise beyond values: no copies, overlap, special values, limits and errors.
#include <thread>

#include "harness.hpp"
#include "runtime/call.hpp"
#include "support/host_scope.hpp"

using namespace ndx;
using namespace ndx::test;

TEST_CASE("c order, f order, transposes and padded views reach gemm without a copy") {
  const test::HostScope on_host;
  constexpr Index k = 70;  // beyond ndx's own kernels
  const auto layouts = [](Index rows, Index columns) {
    return std::vector<NDArray>{
        ones({rows, columns}), ones({rows, columns}, DType::float64, Order::f),
        ones({columns, rows}).transpose(),
        ones({75, 75})(range(1, rows + 1), range(2, columns + 2)),
        ones({75, 75}).transpose()(range(1, rows + 1), range(2, columns + 2))};
  };
  for (const NDArray& a : layouts(3, k)) {
    for (const NDArray& b : layouts(k, 5)) {
      for (const NDArray& c : layouts(3, 5)) {
        const Spy spy;
        matmul(a, b, c);
        backend().blas().gemm(1, a, b, 1, c);
        REQUIRE(spy.routines() == "gemm gemm");
        for (const Spy::Call& call : spy.calls()) {
          const bool swapped = c.strides()[0] != 1;
          CHECK(call.gemm.a == (swapped ? b : a).data<double>());
          CHECK(call.gemm.b == (swapped ? a : b).data<double>());
          CHECK(call.gemm.c == c.data<double>());
        }
        CHECK(array_equal(c, full({3, 5}, 2 * k)));
      }
    }
  }
}

// A device has no routines of its own.
TEST_CASE("a handle keeps to its backend, and free functions follow the current one" *
          doctest::skip(std::getenv("NDX_TEST_DEVICE") != nullptr)) {
  on_every_backend([] {
    const Backend chosen = backend();
    const NDArrayFactory factory = chosen.factory();
    CHECK(chosen.blas().vendor() == chosen.vendor());
    CHECK(NDArrayFactory().blas().backend() == chosen);
    on_every_backend([&] {
      const Spy spy;
      factory.blas().axpy(1, ones({2}), ones({2}));
      factory.lapack().getrf(eye(2));
      linalg::det(eye(9));
      REQUIRE(spy.routines() == "axpy getrf getrf");
      CHECK(spy.calls()[0].backend == chosen.name());
      CHECK(spy.calls()[1].backend == chosen.name());
      CHECK(spy.calls()[2].backend == backend().name());
    });
  });
}

TEST_CASE("views as inputs and outputs") {
  on_every_backend([] {
    const Blas blas = backend().blas();
    const NDArray m = array({{1.0, 2.0}, {3.0, 4.0}, {5.0, 6.0}});
    CHECK(blas.dot(m(all, 0), m(range(none, none, -1), 1)).item<double>() == 28);
    CHECK_VALUES(dot(m(all, 0), m(range(none, none, -1), 1)), {}, {28});

    const NDArray a = m(range(0, 2));
    const NDArray t = zeros({2, 2, 2}, DType::float64, Order::f);
    matmul(a, a + 4, t(1));
    CHECK_VALUES(t, {2, 2, 2}, {0, 0, 0, 0, 19, 22, 43, 50});
    blas.gemm(1, a, a + 4, -2, t(1));
    CHECK_VALUES(t, {2, 2, 2}, {0, 0, 0, 0, -19, -22, -43, -50});
  });
}

TEST_CASE("an output may overlap the inputs") {
  for_each_trial(5, [](Trial& t) {
    const Index n = t.size() + 2;
    const auto same_as_apart = [&](FunctionRef<void(const NDArray&, const NDArray&)> action) {
      const NDArray shared = t.dominant(n);
      const NDArray apart = shared.copy();
      action(apart.copy(), apart);
      action(shared, shared);
      CHECK_NEAR(t, shared, apart, Exact(apart).norm() + 4);
    };
    using A = const NDArray&;
    same_as_apart([&](A in, A out) { matmul(in, in.transpose(), out); });
    same_as_apart([&](A in, A out) { t.blas.gemm(1, in.transpose(), in, 1, out); });
    same_as_apart([&](A in, A out) { t.blas.gemm_batched(1, in, in, 0, out(new_axis)); });
    same_as_apart([&](A in, A out) { t.blas.hemm(1, in, in, 0, out, Uplo::lower); });
    same_as_apart([&](A in, A out) { t.blas.syr2k(1, in, in, 0, out, Uplo::upper); });
    same_as_apart([&](A in, A out) { t.blas.trmm(1, in, out, Uplo::lower); });
    same_as_apart([&](A in, A out) { t.blas.gemv(1, in, in(0), 0, out(0)); });
    same_as_apart([&](A in, A out) { t.blas.hemv(1, in, in(1), 0, out(1), Uplo::upper); });
    same_as_apart([&](A in, A out) { t.blas.trsv(in, out(1), Uplo::lower); });
    same_as_apart([&](A in, A out) { t.blas.ger(1, in(0), in(all, 0), out); });
    same_as_apart([&](A in, A out) { t.blas.her2(1, in(0), in(all, 0), out, Uplo::lower); });
    same_as_apart(
        [&](A in, A out) { t.blas.axpy(2, in(0, range(0, -1)), out(0, range(1, none))); });
    same_as_apart([&](A in, A out) { t.blas.copy(in(0, range(none, none, -1)), out(0)); });
    same_as_apart([&](A in, A out) { t.lapack.trtrs(in, out, Uplo::lower); });
    same_as_apart([&](A in, A out) { t.lapack.potrs(in, out, Uplo::upper); });
    same_as_apart([&](A in, A out) { t.lapack.getrs(in, arange(n), out); });
    same_as_apart([&](A in, A out) { t.lapack.gels(in, in(0), out(0)); });
  });
}

TEST_CASE("the points on which vendors disagree have one answer") {
  for_each_trial(2, [](Trial& t) {
    const auto vector = [&](std::initializer_list<double> values) {
      return t.placed(array(values).astype(t.dtype));
    };
    const NDArray x = vector({test::nan, inf, 2});
    t.blas.scal(0, x);
    CHECK_VALUES(isnan(x), {3}, {1, 1, 0});
    const NDArray y = vector({1, 2, 3});
    t.blas.axpy(0, x, y);
    t.blas.gemv(0, t.unset({3, 3}), x, 2, y);
    t.blas.gemv(1, t.unset({3, 0}), t.unset({0}), 2, y);
    t.blas.gemm(0, t.unset({3, 2}), t.unset({2, 1}), 2, y(all, new_axis));
    CHECK_VALUES(y, {3}, {8, 16, 24});
    t.blas.scal(test::nan, y);
    CHECK_VALUES(isnan(y), {3}, {1, 1, 1});

    CHECK(t.blas.iamax(vector({2, inf, test::nan, 7, test::nan})) == 2);
    CHECK(t.blas.iamax(vector({2, -inf, 7, inf})) == 1);
    CHECK(t.blas.iamax(vector({2, -7, 7, 1})) == 1);
    CHECK(t.blas.nrm2(vector({inf, 1, -inf})) == inf);
    CHECK(std::isnan(t.blas.nrm2(vector({inf, test::nan}))));

    const NDArray c = t.unset({2, 3});
    matmul(t.unset({2, 0}), t.unset({0, 3}), c);
    CHECK_VALUES(c, {2, 3}, {0, 0, 0, 0, 0, 0});
  });
}

TEST_CASE("norms neither overflow nor lose count") {
  const float one = 1;
  const NDArray many = wrap(&one, {Index{1} << 25}, {0});
  on_every_backend([&] {
    CHECK_VALUES(scalar(backend().blas().nrm2(array({3e200, 4e200}))), {}, {5e200});
    // A float32 sum of ones stops growing at 2^24.
    CHECK(backend().blas().nrm2(many) == doctest::Approx(5792.6187514802).epsilon(1e-7));
    CHECK(backend().blas().dot(many, many).item<double>() == 0x1p25);
  });
  CHECK(linalg::norm(many).item<float>() == 5792.6187514802F);
}

TEST_CASE("sizes past the backend's limit are split") {
  for_each_trial(10, [](Trial& t) {
    const Index m = t.size() + 1;
    const Index n = t.size() + 6;
    const NDArray a = t.input({m, n});
    const NDArray b = t.input({n, t.size() + 1});
    const NDArray x = t.input({n});
    const NDArray y = t.values({n});
    const Exact old(y);
    const double scale = (Exact(a).norm() + old.norm()) * (Exact(b).norm() + Exact(x).norm());
    const Index largest = t.blas.iamax(x);
    const double total = t.blas.asum(x);

    const runtime::LargestSizeCap cap(5);
    const Spy spy;
    CHECK_NEAR(t, matmul(a, b), times(a, b), scale);
    CHECK_NEAR(t, matmul(a, x), times(a, x), scale);
    const NDArray wide = t.input({2, 67});  // beyond ndx's own kernels
    const double square_of_wide = std::pow(Exact(wide).norm(), 2);
    CHECK_NEAR(t, matmul(wide, wide.transpose()), times(wide, Exact(wide).t()), square_of_wide);
    CHECK_NEAR(t, matmul(wide, wide(0)), times(wide, wide(0)), square_of_wide);
    CHECK_NEAR(t, scalar(t.blas.dot(x, y)), times(old.t(), x), scale);
    CHECK_NEAR(t, scalar(t.blas.nrm2(x)), scalar(Exact(x).norm()), Exact(x).norm());
    CHECK_NEAR(t, scalar(t.blas.asum(x)), scalar(total), total);
    CHECK(t.blas.iamax(x) == largest);
    t.blas.axpy(2, x, y);
    t.blas.scal(3, y);
    CHECK_NEAR(t, y, combine(6, x, 3, old), 6 * (Exact(x).norm() + old.norm()));
    const NDArray z = t.unset({n});
    const Exact sum(y);
    t.blas.copy(x, z);
    t.blas.swap(y, z);
    t.blas.rot(y, z, 0, 1);
    CHECK_NEAR(t, y, sum, 0);
    CHECK(array_equal(z, -x));
    if (t.dtype == DType::float32) {
      const Exact square = times(Exact(x).t(), x);
      CHECK_NEAR(t, scalar(t.blas.sdsdot(1, x, x)), combine(1, square, 1, scalar(1)),
                 square.norm() + 1);
    }
    const NDArray c = t.unset({1, m, b.size(1)});
    t.blas.gemm_batched(1, a, b, 0, c);
    CHECK_NEAR(t, c(0), times(a, b), scale);
    // Only the strides are too large here.
    const NDArray corner = a(range(0, 2), range(0, 3));
    CHECK_NEAR(t, matmul(corner, x(range(0, 3))), times(corner, x(range(0, 3))), scale);
    for (const Spy::Call& call : spy.calls()) CHECK(call.largest <= 5);
  });
}

TEST_CASE("sizes that cannot be split are refused") {
  const HostScope on_host;
  const NDArray a = eye(6);
  const Blas blas = backend().blas();
  const runtime::LargestSizeCap cap(5);
  const Spy spy;
  CHECK_ERROR(ShapeError, linalg::solve(eye(9), eye(9)), "solve", "size of 9", "beyond 5",
              "64-bit");
  CHECK_ERROR(ShapeError, linalg::solve(eye(2), ones({2, 9})), "getrs", "beyond 5");
  CHECK_ERROR(ShapeError, linalg::cholesky(a), "beyond 5");
  CHECK_ERROR(ShapeError, linalg::qr(a), "beyond 5");
  CHECK_ERROR(ShapeError, linalg::svd(a), "beyond 5");
  CHECK_ERROR(ShapeError, linalg::eigh(a), "beyond 5");
  CHECK_ERROR(ShapeError, linalg::eig(a), "beyond 5");
  CHECK_ERROR(ShapeError, linalg::lstsq(a, a), "beyond 5");
  CHECK_ERROR(ShapeError, backend().lapack().getrf(a), "beyond 5");
  CHECK_ERROR(ShapeError, blas.trsm(1, eye(6), a, Uplo::lower), "beyond 5");
  CHECK_ERROR(ShapeError, blas.syrk(1, eye(6), 0, a, Uplo::lower), "beyond 5");
  CHECK_ERROR(ShapeError, blas.ger(1, ones({6}), ones({6}), a), "beyond 5");
  CHECK_ERROR(ShapeError, blas.tpmv(ones({6}), ones({3}), Uplo::lower), "beyond 5");
  CHECK(spy.routines().empty());
  CHECK(array_equal(a, eye(6)));
}

TEST_CASE("bad arguments never reach a backend") {
  const Blas blas = backend().blas();
  const Lapack lapack = backend().lapack();
  const NDArray a = eye(3);
  const NDArray x = ones({3});
  const NDArray z = ones({3, 3}, DType::complex128);
  const Spy spy;
  CHECK_ERROR(DTypeError, blas.dot(arange(3), arange(3)), "dot", "int64", "astype");
  CHECK_ERROR(DTypeError, blas.gemm(1, a, z, 0, a), "gemm", "float64 and complex128");
  CHECK_ERROR(DTypeError, blas.scal(Complex(1, 2), x), "scal", "1+2j");
  CHECK_ERROR(DTypeError, blas.symv(1, z, z(0), 0, z(1), Uplo::lower), "symv", "hemv");
  CHECK_ERROR(DTypeError, blas.dsdot(x, x), "dsdot", "float32");
  CHECK_ERROR(DTypeError, lapack.syev(z, z(0)), "w is complex128", "float64");
  CHECK_ERROR(DTypeError, lapack.geev(a, x), "w is float64", "complex128");
  CHECK_ERROR(DTypeError, lapack.getrs(a, x, x), "pivots");
  CHECK_ERROR(ShapeError, blas.dot(a, a), "(3, 3)", "rank 1");
  CHECK_ERROR(ShapeError, blas.axpy(1, x, ones({4})), "(4,)", "(3,)");
  CHECK_ERROR(ShapeError, blas.gemv(1, ones({3, 2}), x, 0, x), "x has shape (3,)", "(2,)");
  CHECK_ERROR(ShapeError, blas.gemm(1, a, ones({2, 3}), 0, a), "(3, 3)", "(2, 3)");
  CHECK_ERROR(ShapeError, blas.gemm_batched(1, ones({2, 3, 3}), a, 0, a(new_axis)), "(2, 3, 3)");
  CHECK_ERROR(ShapeError, blas.gbmv(1, a, 1, 2, x, 0, x), "band", "(4, 3)");
  CHECK_ERROR(ShapeError, blas.sbmv(1, ones({0, 3}), x, 0, x, Uplo::lower), "band", "(1, 3)");
  CHECK_ERROR(ShapeError, blas.spr(1, x, ones({5}), Uplo::lower), "packed", "(6,)");
  CHECK_ERROR(ShapeError, lapack.potrf(ones({2, 3}), Uplo::lower), "square");
  CHECK_ERROR(ShapeError, lapack.geqrf(a, ones({2, 3})), "r has shape (2, 3)");
  CHECK_ERROR(ShapeError, lapack.gesvd(a, x, ones({3, 2})), "u has shape (3, 2)");
  CHECK_ERROR(ShapeError, lapack.orgqr(a, ones({4})), "tau");
  CHECK_ERROR(IndexError, lapack.getri(a, array({1, 2, 3})), "pivot 3", "zero-based");
  CHECK_ERROR(ValueError, blas.gbmv(1, a, -1, 3, x, 0, x), "kl is -1");
  CHECK_ERROR(ValueError, blas.iamax(ones({0})), "empty");
  CHECK_ERROR(ValueError, blas.rot(a(0), a(all, 0), 0, 1), "overlap");
  CHECK_ERROR(ValueError, lapack.geqrf(a, a), "overlap");
  CHECK_ERROR(ValueError, lapack.gecon(a, -1), "a_norm is -1");
  CHECK_ERROR(LinAlgError, blas.rotmg(inf, 1, 1, 1), "rotmg", "inf");
  blas.swap(a(1), a(1));

  const NDArray fixed = a.read_only();
  CHECK_ERROR(ValueError, blas.scal(2, fixed(0)), "read-only");
  CHECK_ERROR(ValueError, blas.axpy(2, x, fixed(0)), "read-only");
  CHECK_ERROR(ValueError, blas.swap(fixed(0), x), "read-only");
  CHECK_ERROR(ValueError, blas.gemv(1, a, x, 0, fixed(0)), "read-only");
  CHECK_ERROR(ValueError, blas.trmv(a, fixed(0), Uplo::lower), "read-only");
  CHECK_ERROR(ValueError, blas.syr(1, x, fixed, Uplo::lower), "read-only");
  CHECK_ERROR(ValueError, blas.gemm(1, a, a, 0, fixed), "read-only");
  CHECK_ERROR(ValueError, blas.trsm(1, a, fixed, Uplo::lower), "read-only");
  CHECK_ERROR(ValueError, matmul(a, a, fixed), "read-only");
  CHECK_ERROR(ValueError, lapack.getrf(fixed), "read-only");
  CHECK_ERROR(ValueError, lapack.potrf(fixed, Uplo::lower), "read-only");
  CHECK_ERROR(ValueError, lapack.trtrs(a, fixed, Uplo::lower), "read-only");
  CHECK_ERROR(ValueError, lapack.syev(fixed, x), "read-only");
  CHECK(spy.routines().empty());
  CHECK(array_equal(a, eye(3)));
}

TEST_CASE("eight threads multiply and solve at once") {
  on_every_backend([] {
    const Backend chosen = backend();
    const NDArray a = ones({40, 40}) + eye(40) * 40;
    std::vector<char> right(8, 0);
    std::vector<std::thread> threads;
    for (std::size_t i = 0; i < right.size(); ++i) {
      threads.emplace_back([&, i] {
        const BackendScope scope(chosen);
        const NDArray x = full({40, 40}, i + 1);
        right[i] = static_cast<char>(allclose(linalg::solve(a, matmul(a, x)), x, 1e-13, 0));
      });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(right == std::vector<char>(8, 1));
  });
}
