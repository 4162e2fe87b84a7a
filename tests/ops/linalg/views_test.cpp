// Products that read their operands where they lie, and vectors that threads share.
#include <cmath>

#include "harness.hpp"
#include "support/scoped_threads.hpp"
#include "support/seed.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

/// Small whole numbers, whose sums are exact in any order.
NDArray small_wholes(Random& random, const Shape& shape, DType dtype) {
  const NDArray parts = random.integers(shape, -1, 2);
  if (!is_complex(dtype)) return parts.astype(dtype);
  return (parts + random.integers(shape, -1, 2) * std::complex(0.0, 1.0)).astype(dtype);
}

std::vector<Wide> wide_values(const NDArray& x) { return Exact(x.ravel()).values; }

}  // namespace

TEST_CASE("windows and broadcasts multiply as their copies would") {
  SEEDED_GENERATOR(generator);
  Random random(generator());
  for (const DType dtype : {DType::int32, DType::int64, DType::float16, DType::bfloat16,
                            DType::float32, DType::float64, DType::complex128}) {
    for (const Index rows : {5, 1301}) {
      constexpr Index terms = 211;
      const NDArray line = small_wholes(random, {rows + terms - 1}, dtype);
      const NDArray views[] = {sliding_window_view(line, {terms}),
                               broadcast_to(line(range(0, terms)), {rows, terms}),
                               broadcast_to(line(range(0, rows), new_axis), {rows, terms})};
      for (const NDArray& view : views) {
        INFO(dtype, " with strides ", view.strides(), " and ", rows, " rows");
        const NDArray thin = small_wholes(random, {terms, 2}, dtype);
        const std::vector<Wide> expected = times(view, thin).values;
        const NDArray product = matmul(view, thin);
        CHECK(wide_values(product) == expected);
        CHECK(wide_values(matmul(thin.transpose(), view.transpose()).transpose()) == expected);
        CHECK(wide_values(einsum("ij,jk->ik", view, thin)) == expected);
        CHECK(array_equal(matmul(view, thin(all, 1)), product(all, 1)));
        CHECK(array_equal(vecdot(conj(thin(all, 0)), view), product(all, 0)));
      }
    }
  }
}

TEST_CASE("complex vdot and vecdot conjugate their first operand at any length") {
  Random random(seed());
  for (const DType dtype : {DType::complex64, DType::complex128}) {
    for (const Index length : {3, 100, 20'011}) {
      const NDArray x = small_wholes(random, {3, length}, dtype);
      const NDArray y = small_wholes(random, {3, length}, dtype);
      const auto xs = wide_values(x), ys = wide_values(y);
      std::vector<Wide> sums(3);
      for (Index i = 0; i < 3 * length; ++i) sums[i / length] += std::conj(xs[i]) * ys[i];
      CHECK(wide_values(vecdot(x, y)) == sums);
      CHECK(wide_values(vecdot(x.copy(Order::f), y.copy(Order::f))) == sums);
      CHECK(wide_values(vdot(x, y))[0] == sums[0] + sums[1] + sums[2]);
    }
  }
}

TEST_CASE("routines on long vectors are right from end to end, on any threads") {
  const Blas blas = backend().blas();
  constexpr Index length = 100'003;
  for (const int threads : {1, 3}) {
    const ScopedThreads limit(threads);
    for (const DType dtype : {DType::float32, DType::float64}) {
      const NDArray x = full({length}, -2, dtype);
      const NDArray y = arange(length, dtype) % 3;
      CHECK(blas.asum(x) == 2 * length);
      CHECK(blas.nrm2(x) == doctest::Approx(2 * std::sqrt(length)).epsilon(1e-6));
      CHECK(blas.dot(x, y).item<double>() == -2 * (length - 1));
      x[array({70'000, -1})] = 5;
      CHECK(blas.iamax(x) == 70'000);
      CHECK(blas.iamax(flip(x)) == 0);

      const NDArray u = zeros_like(x);
      const NDArray v = y.copy();
      blas.copy(flip(x), u);
      blas.swap(u, v);
      CHECK(array_equal(u, y));
      blas.rotm(u, v, {.h11 = 1, .h12 = 2, .h21 = 2, .h22 = 4});
      CHECK(array_equal(u, y + 2 * flip(x)));
      CHECK(array_equal(v, 2 * y + 4 * flip(x)));

      x(5) = HUGE_VAL;
      CHECK(blas.nrm2(x) == HUGE_VAL);
      x[array({90'000, -2})] = NAN;
      CHECK(std::isnan(blas.nrm2(x)));
      CHECK(blas.iamax(x) == 90'000);
    }
    Random random(seed());
    const NDArray a = small_wholes(random, {23, 30, 40}, DType::float64);
    const NDArray b = small_wholes(random, {40, 35}, DType::float64);
    const NDArray c = zeros({23, 30, 35});
    blas.gemm_batched(1, a, b, 0, c);
    CHECK(wide_values(c) == times(a.reshape({-1, 40}), b).values);
  }
}
