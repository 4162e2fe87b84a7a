// The tiny systems that ndx's own kernels serve, and those that they leave to the backend.
#include <cstdlib>

#include "harness.hpp"
#include "support/host_scope.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

constexpr DType system_dtypes[] = {DType::float32, DType::float64};

template <class Make>
NDArray stack_of(Index count, Make make) {
  std::vector<NDArray> matrices;
  matrices.reserve(count);
  for (Index i = 0; i < count; ++i) matrices.push_back(make());
  return stack(matrices);
}

}  // namespace

TEST_CASE("tiny systems of every order, in batches that end inside a vector") {
  for (const DType dtype : system_dtypes) {
    Trial t(dtype, 1);
    for (Index n = 1; n <= 9; ++n) {
      const Index count = 17 + n, columns = 10 - n;
      const NDArray a = t.placed(stack_of(count, [&] { return t.regular(n); }));
      const NDArray p = t.placed(stack_of(count, [&] { return t.definite(n); }));
      const NDArray b = t.values({count, n, columns});
      const NDArray x = linalg::solve(a, b), inverse = linalg::inv(a);
      const NDArray l = linalg::cholesky(p), u = linalg::cholesky(p, Uplo::upper);
      for (Index i = 0; i < count; ++i) {
        const double size = Exact(a(i)).norm();
        CHECK_NEAR(t, times(a(i), x(i)), b(i), size * Exact(x(i)).norm());
        CHECK_NEAR(t, times(a(i), inverse(i)), Exact::identity(n), size * Exact(inverse(i)).norm());
        CHECK_NEAR(t, times(l(i), Exact(l(i)).t()), p(i), Exact(p(i)).norm());
        CHECK_NEAR(t, times(Exact(u(i)).t(), u(i)), p(i), Exact(p(i)).norm());
      }
      CHECK(array_equal(l, tril(l)));
      CHECK(array_equal(u, triu(u)));
      CHECK(array_equal(linalg::cholesky(t.only(p(0), Uplo::upper), Uplo::upper), u(0)));
    }
  }
}

TEST_CASE("a tiny determinant has the sign of its permutation") {
  for (const DType dtype : system_dtypes) {
    Trial t(dtype, 2);
    for (Index n = 1; n <= 8; ++n) {
      std::vector<Complex> expected;
      const NDArray a = stack_of(21, [&] {
        NDArray m = triu(ones({n, n}, dtype)) * (arange(n) + 1).astype(dtype);
        double determinant = 1;
        for (Index i = 0; i < n; ++i) {
          const Index other = t.below(n);
          backend().blas().swap(m(i), m(other));
          determinant *= static_cast<double>(other == i ? i + 1 : -i - 1);
        }
        expected.emplace_back(determinant);
        return m;
      });
      CHECK_VALUES(linalg::det(t.placed(a)), {21}, expected);
    }
  }
}

TEST_CASE("a tiny system has the same bits in any batch, layout and number of threads") {
  const HostScope on_host;
  const int threads = num_threads();
  for (const DType dtype : system_dtypes) {
    for (const Index n : {3, 6}) {
      const NDArray a = Random(1).uniform({7, 301, n, n}, -1, 1).astype(dtype);
      const NDArray b = Random(2).uniform({301, n, 2}, -1, 1).astype(dtype);
      a(6, 299) *= dtype == DType::float32 ? 0x1p-120 : 0x1p-1000;
      set_num_threads(1);
      const NDArray x = linalg::solve(a, b), determinants = linalg::det(a);
      set_num_threads(3);
      CHECK(array_equal(linalg::solve(a.copy(Order::f), b), x));
      CHECK(array_equal(linalg::det(a.copy(Order::f)), determinants));
      for (const Index i : {0, 63, 64, 298, 300}) {
        CHECK(array_equal(linalg::solve(a(6, i), b(i)), x(6, i)));
        CHECK(array_equal(linalg::solve(a(6, i), b)(i), x(6, i)));
        CHECK(array_equal(linalg::det(a(6, i)), determinants(6, i)));
      }
    }
  }
  set_num_threads(threads);
}

TEST_CASE("the first bad matrix of a tiny batch is named, wherever it lies in a vector") {
  for (const DType dtype : system_dtypes) {
    for (const Index n : {2, 5}) {
      for (const Index i : {0, 7, 15, 63, 64, 68}) {
        const NDArray good = broadcast_to(eye(n, dtype) * 4, {70, n, n});
        const NDArray a = good.copy(), b = ones({70, n, 1}, dtype);
        const std::string name = "a(" + std::to_string(i) + ")";
        a(i, n - 1, n - 1) = 0;
        a(69) = 0;
        CHECK_ERROR(LinAlgError, linalg::inv(a), name, "singular");
        CHECK_ERROR(LinAlgError, linalg::cholesky(a), name, "not positive definite");
        CHECK(linalg::det(a)(i).item<double>() == 0);
        CHECK(sum(linalg::det(a)).item<double>() == 68 * (n == 2 ? 16 : 1024));
        for (const double bad : {test::nan, inf}) {
          a.assign(good);
          a(i, n - 1, 0) = bad;
          b(i, n - 1, 0) = bad;
          CHECK_ERROR(LinAlgError, linalg::det(a), name, "NaN or an infinity");
          CHECK_ERROR(LinAlgError, linalg::cholesky(a), name, "NaN or an infinity");
          CHECK_ERROR(LinAlgError, linalg::solve(good, b), "b holds a NaN or an infinity");
        }
      }
    }
  }
}

// A device has no routines of its own.
TEST_CASE("of tiny matrices only those in doubt reach the backend" *
          doctest::skip(std::getenv("NDX_TEST_DEVICE") != nullptr)) {
  const NDArray a = broadcast_to(eye(8), {70, 8, 8}).copy();
  const Spy spy;
  linalg::solve(a, linalg::inv(linalg::cholesky(a)));
  linalg::slogdet(a);
  CHECK(spy.routines().empty());
  a(3, 7, 7) = 1e-17;
  a(4) *= 1e-300;
  a(63) *= 1e307;
  CHECK_VALUES(linalg::det(a)(3), {}, {1e-17});
  CHECK(spy.routines() == "getrf getrf getrf");
}
