// The products that are made a panel or a tile at a time.
#include <ndx/testing.hpp>

#include "harness.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

/// Modulo 2^64.
NDArray wrapped_product(const NDArray& a, const NDArray& b) {
  const Index m = a.size(0), k = a.size(1), n = b.size(1);
  const auto bits_of = [](const NDArray& x) {
    return x.astype(DType::int64).astype(DType::uint64).to_vector<std::uint64_t>();
  };
  const std::vector<std::uint64_t> left = bits_of(a), right = bits_of(b);
  std::vector<std::uint64_t> sums(m * n);
  for (Index i = 0; i < m * k; ++i) {
    for (Index j = 0; j < n; ++j) sums[i / k * n + j] += left[i] * right[i % k * n + j];
  }
  return array(sums, {m, n}).astype(DType::int64);
}

/// From -3 to 3, so that long sums of their products are exact.
NDArray tiny_integers(const Shape& shape, std::uint64_t seed, DType dtype) {
  return Random(seed).uniform(shape, -4, 4).astype(DType::int8).astype(dtype);
}

}  // namespace

TEST_CASE("integer products past the edges of their panels, on threads") {
  const int threads = num_threads();
  set_num_threads(3);
  Trial t(DType::float64, 1);
  const Index shapes[][3] = {{133, 259, 17}, {18, 257, 131}, {16, 16, 16}};
  for (const auto& size : shapes) {
    const NDArray a = testing::seeded_values({size[0], size[1]}, 1, DType::int64) * 0x123456789ABCD;
    const NDArray b = testing::seeded_values({size[1], size[2]}, 2, DType::int64) * 0xFEDCBA987655;
    const NDArray expected = wrapped_product(a, b);
    for (const DType dtype : {DType::int8, DType::uint16, DType::int32, DType::int64}) {
      CHECK(array_equal(matmul(a.astype(dtype), b.astype(dtype)), expected.astype(dtype)));
      const NDArray out = t.placed(ones(expected.shape(), dtype));
      matmul(t.placed(a.astype(dtype)), t.placed(b.astype(dtype)), out);
      CHECK(array_equal(out, expected.astype(dtype)));
    }
  }
  set_num_threads(threads);
}

TEST_CASE("one int64 beyond 32 bits counts in full among small ones") {
  constexpr Index edge = Index{1} << 31;
  const NDArray plain = tiny_integers({21, 21}, 1, DType::int64);
  for (const Index value : {edge - 1, edge, -edge, -edge - 1, 2 * edge - 1,
                            std::numeric_limits<Index>::max(), std::numeric_limits<Index>::min()}) {
    const NDArray a = plain.copy();
    a(20, 20) = value;
    CHECK(array_equal(matmul(a, plain), wrapped_product(a, plain)));
    CHECK(array_equal(matmul(plain, a), wrapped_product(plain, a)));
    CHECK(array_equal(matmul(a, a), wrapped_product(a, a)));
  }
}

TEST_CASE("a few long rows times their transpose") {
  for (const DType dtype : {DType::float32, DType::float64}) {
    for (const Index n : {2, 3, 4, 5, 9, 13, 16, 25, 49, 128}) {
      const NDArray a = tiny_integers({n, n < 20 ? 9001 : 513}, n, dtype);
      const NDArray expected = wrapped_product(a, a.transpose());
      for (const NDArray& x : {a, a.copy(Order::f), flip(a, 1)})
        CHECK(array_equal(matmul(x, x.transpose()), expected));
      const NDArray pair = stack({a * 0, a});
      CHECK(array_equal(matmul(pair, matrix_transpose(pair))(1), expected));
    }
  }
}

TEST_CASE("long rows times their transpose: the same bits on any threads, and NaN in its place") {
  const int threads = num_threads();
  const NDArray a = Random(1).uniform({7, 40'000}, -1, 1);
  set_num_threads(3);
  const Spy spy;
  const NDArray shared = matmul(a, a.transpose());
  set_num_threads(1);
  const NDArray alone = matmul(a, a.transpose());
  // Without SIMD it is the backend's work, which may round otherwise on other threads.
  if (spy.routines().empty()) CHECK(array_equal(shared, alone));
  a(0) = 0;
  a(6, 39'999) = inf;
  const NDArray c = matmul(a, a.transpose());
  set_num_threads(threads);
  CHECK(isnan(c(0, 6)).item<bool>());
  CHECK(array_equal(c(range(1, 6), range(1, 6)), alone(range(1, 6), range(1, 6))));
}

TEST_CASE("a large matrix of halves times a thin one is rounded once") {
  const NDArray a = tiny_integers({515, 521}, 1, DType::int8);
  for (const Index n : {1, 3}) {
    const NDArray b = tiny_integers({521, n}, 2, DType::int8) * 9;
    const NDArray exact = wrapped_product(a, b);
    for (const DType dtype : {DType::float16, DType::bfloat16}) {
      const NDArray expected = exact.astype(dtype), right = b.astype(dtype);
      for (const Order order : {Order::c, Order::f}) {
        const NDArray left = a.astype(dtype).copy(order);
        CHECK(array_equal(matmul(left, right), expected));
        CHECK(array_equal(matmul(right.transpose(), left.transpose()), expected.transpose()));
        CHECK(array_equal(matmul(left, right(all, 0)), expected(all, 0)));
        CHECK(array_equal(matmul(right(all, 0), left.transpose()), expected(all, 0)));
      }
    }
  }
}
