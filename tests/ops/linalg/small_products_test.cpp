// The products that ndx's own kernels serve, and the passes that come before a factorisation.
#include <ndx/testing.hpp>

#include "harness.hpp"
#include "support/host_scope.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

/// Small integers, whose products are exact in any order.
NDArray small_integers(const Shape& shape, std::uint64_t seed, DType dtype) {
  return testing::seeded_values(shape, seed, DType::int8).astype(dtype);
}

/// Of two matrices or two equal batches, in C order.
std::vector<double> plain_product(const NDArray& a, const NDArray& b) {
  const Index m = a.size(-2), k = a.size(-1), n = b.size(-1);
  const std::vector<double> left = a.to_vector<double>(), right = b.to_vector<double>();
  std::vector<double> sums(a.size() / k * n);
  for (Index row = 0; row < a.size() / k; ++row) {
    const double* x = left.data() + row * k;
    const double* y = right.data() + row / m * k * n;
    double* sum = sums.data() + row * n;
    for (Index p = 0; p < k; ++p) {
      for (Index j = 0; j < n; ++j) sum[j] += x[p] * y[p * n + j];
    }
  }
  return sums;
}

constexpr DType kernel_dtypes[] = {DType::float32, DType::float64};

}  // namespace

TEST_CASE("small products of every width, past each edge of a tile") {
  for (const DType dtype : kernel_dtypes) {
    for (Index n = 1; n <= 65; ++n) {
      for (const Index k : {1, 2, 3, 4, 5, 6, 7, 8, 9, 64}) {
        if (n > 17 && k > 2 && k < 9) continue;  // only narrow ones have a kernel for each k
        const Index m = 1 + (n + k) % 9;
        INFO(std::string(to_string(dtype)), ", ", m, " x ", n, " x ", k);
        const NDArray a = small_integers({m, k}, n, dtype);
        const NDArray b = small_integers({k, n}, k, dtype);
        const std::vector<double> expected = plain_product(a, b);
        CHECK(matmul(a, b).to_vector<double>() == expected);
        CHECK(matmul(a.copy(Order::f), b.copy(Order::f)).to_vector<double>() == expected);

        const NDArray frame = full({m + 2, n + 2}, 0.5, dtype);
        const NDArray inside = frame(range(1, m + 1), range(1, n + 1));
        matmul(a, b, inside);
        CHECK(inside.to_vector<double>() == expected);
        inside.assign(full({m, n}, 0.5, dtype));
        CHECK(frame.to_vector<double>() == std::vector<double>(frame.size(), 0.5));
      }
    }
  }
}

TEST_CASE("a tall small product whose rows end inside a vector") {
  for (const DType dtype : kernel_dtypes) {
    for (const Index n : {5, 9, 17, 49}) {
      const NDArray a = small_integers({24, 1}, n, dtype), b = small_integers({1, n}, 1, dtype);
      CHECK(matmul(a, b).to_vector<double>() == plain_product(a, b));
    }
  }
}

TEST_CASE("the largest products of the kernels, in bands of rows and strips of unequal width") {
  const int threads = num_threads();
  set_num_threads(3);
  for (const DType dtype : kernel_dtypes) {
    for (const Index n : {80, 81, 97, 113, 128}) {
      const Index m = 208 - n, k = n == 128 ? 128 : n / 4;
      INFO(std::string(to_string(dtype)), ", ", m, " x ", n, " x ", k);
      const NDArray a = small_integers({m, k}, n, dtype), b = small_integers({k, n}, k, dtype);
      const std::vector<double> expected = plain_product(a, b);
      CHECK(matmul(a, b).to_vector<double>() == expected);
      CHECK(matmul(a.copy(Order::f), b.copy(Order::f)).to_vector<double>() == expected);
      const NDArray batch = broadcast_to(a, {4, m, k});
      CHECK(matmul(batch, b.copy(Order::f))(1).to_vector<double>() == expected);
    }
  }
  set_num_threads(threads);
}

TEST_CASE("small products and their batches in every layout") {
  const std::pair<Shape, Shape> shapes[] = {
      {{3, 4}, {4, 7}}, {{5, 9}, {9, 18}}, {{2, 3, 3}, {2, 3, 3}}, {{2, 3, 1, 2}, {2, 3, 2, 9}}};
  for (const DType dtype : kernel_dtypes) {
    for (const auto& pair : shapes) {
      const NDArray a = small_integers(pair.first, 1, dtype);
      const NDArray b = small_integers(pair.second, 2, dtype);
      const std::vector<double> expected = plain_product(a, b);
      for (const testing::Layout& layout : testing::layouts_of(a)) {
        CHECK_MESSAGE(matmul(layout.array, b).to_vector<double>() == expected, layout.recipe);
      }
      for (const testing::Layout& layout : testing::layouts_of(b)) {
        CHECK_MESSAGE(matmul(a, layout.array).to_vector<double>() == expected, layout.recipe);
      }
      for (const testing::Layout& layout : testing::layouts_of(matmul(a, b) * test::nan)) {
        matmul(a, b, layout.array);
        CHECK_MESSAGE(layout.array.to_vector<double>() == expected, layout.recipe);
      }
    }
  }
}

TEST_CASE("a small product has the same bits in any batch, layout and number of threads") {
  const int threads = num_threads();
  for (const DType dtype : kernel_dtypes) {
    const NDArray a = testing::seeded_values({11, 143, 4, 5}, 1, dtype);
    const NDArray b = testing::seeded_values({143, 5, 6}, 2, dtype);
    set_num_threads(1);
    const NDArray alone = matmul(a, b);
    set_num_threads(3);
    CHECK(array_equal(matmul(a, b), alone));
    CHECK(array_equal(matmul(a, b.copy(Order::f)), alone));
    CHECK(array_equal(matmul(a(6, 142), b(142)), alone(6, 142)));
    CHECK(array_equal(matmul(a(2), b(5).copy(Order::f))(5), alone(2, 5)));
    const Exact exact = times(a(3, 71), b(71));
    check_near(alone(3, 71), exact, dtype, exact.norm(), __LINE__);
  }
  set_num_threads(threads);
}

TEST_CASE("special values stay in their own row and column of a small product") {
  for (const DType dtype : kernel_dtypes) {
    for (const Index n : {3, 7, 11}) {
      const NDArray a = ones({n, n}, dtype), b = ones({n, n}, dtype);
      a(n - 1, 0) = 0;
      b(0, n - 1) = inf;
      const std::vector<double> c = matmul(a, b).to_vector<double>();
      for (Index i = 0; i + 1 < n * n; ++i) {
        CHECK(c[i] == (i % n == n - 1 ? inf : static_cast<double>(i / n == n - 1 ? n - 1 : n)));
      }
      CHECK(std::isnan(c.back()));
    }
  }
}

TEST_CASE("a small matmul needs no call of a backend, but Blas always makes one") {
  const HostScope on_host;
  const NDArray a = ones({4, 4}), c = zeros({4, 4}), batch = zeros({3, 4, 4});
  const Spy spy;
  matmul(a, a);
  matmul(a, a, c.transpose());
  matmul(batch, batch);
  CHECK(spy.routines().empty());
  const Blas blas = backend().blas();
  blas.gemm(1, a, a, 0, c);
  blas.gemm_batched(1, a, a, 0, batch);
  blas.gemv(1, a, a(0), 0, c(0));
  matmul(ones({4, 65}), ones({65, 4}));
  CHECK(spy.routines() == "gemm gemm_batched gemv gemm");
}

TEST_CASE("a factorisation reads all of its triangle and no more, across tiles and threads") {
  const int threads = num_threads();
  set_num_threads(3);
  for (const DType dtype : {DType::float32, DType::complex128}) {
    const Index n = dtype == DType::float32 ? 321 : 161;
    // Its factor is a triangle of ones times the phases.
    const NDArray counts = arange(n) + 1;
    const NDArray turns = ones({n}, dtype);
    if (is_complex(dtype)) turns(range(0, n, 2)) = Complex(0, 1);
    const NDArray phases = outer(turns, conj(turns));
    const NDArray whole = minimum(counts(all, new_axis), counts).astype(dtype) * phases;
    for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
      const NDArray below = counts(all, new_axis) >= counts;
      const NDArray inside = uplo == Uplo::lower ? below : below.transpose();
      for (const Order order : {Order::c, Order::f}) {
        const NDArray a = where(inside, whole, whole * test::nan).copy(order);
        CHECK(array_equal(linalg::cholesky(a, uplo), inside * phases));
        for (const Index i : {Index{0}, Index{63}, Index{64}, n / 3, n - 1}) {
          for (const Index j : {Index{0}, i}) {
            const NDArray bad = a.copy(order);
            (uplo == Uplo::lower ? bad(i, j) : bad(j, i)) = inf;
            CHECK_ERROR(LinAlgError, linalg::cholesky(bad, uplo), "NaN or an infinity");
            CHECK_ERROR(LinAlgError, linalg::eigvalsh(bad, uplo), "NaN or an infinity");
            CHECK_ERROR(LinAlgError, backend().lapack().potrf(bad, uplo), "NaN or an infinity");
          }
        }
      }
    }
  }
  set_num_threads(threads);
}

TEST_CASE("batches of dot products, along and across their rows") {
  const int threads = num_threads();
  set_num_threads(3);
  for (const DType dtype : kernel_dtypes) {
    for (const Index k : {65, 71, 72, 96, 127, 128}) {
      const Index count = k == 65 ? 3100 : 19;
      const NDArray a = small_integers({count, k}, 1, dtype);
      const NDArray b = small_integers({count, k}, 2, dtype);
      std::vector<double> expected = plain_product(a(all, new_axis), b(all, all, new_axis));
      // An infinity in the last vector of terms must count once, and only in its own product.
      a(1, k - 3) = inf;
      b(1, k - 3) = 1;
      expected[1] = inf;
      CHECK(vecdot(a, b).to_vector<double>() == expected);
      CHECK(vecdot(a.copy(Order::f), b.copy(Order::f)).to_vector<double>() == expected);
      CHECK(vecdot(a, b.copy(Order::f)).to_vector<double>() == expected);
    }
  }
  set_num_threads(threads);
}
