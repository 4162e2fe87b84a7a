// The default rank of lstsq, gelsd, pinv and matrix_rank.
#include "harness.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

/// A reading every second, in Unix time.
NDArray timestamps(Index count) { return arange(count, DType::float64) + 1.7e9; }

}  // namespace

TEST_CASE("a line is fitted over Unix timestamps") {
  const NDArray t = timestamps(1000);
  const NDArray design = stack({ones_like(t), t}, 1);
  const NDArray y = 2 * (t - 1.7e9) + 5;
  const NDArray line = array({5 - 3.4e9, 2.0});
  on_every_backend([&] {
    for (const NDArray& a : {design, design.copy(Order::f), design.astype(DType::complex128)}) {
      const linalg::Lstsq fit = linalg::lstsq(a, y);
      CHECK(fit.rank == 2);
      CHECK(allclose(fit.x, line, 1e-8, 0));
      CHECK(allclose(fit.singular_values(0), linalg::norm(design), 1e-12, 0));
      CHECK(allclose(matmul(linalg::pinv(a), y), line, 1e-8, 0));
      CHECK(allclose(matmul(y, linalg::pinv(a.transpose())), line, 1e-8, 0));
      CHECK(linalg::matrix_rank(a).item<Index>() == 2);
      CHECK(linalg::matrix_rank(a.transpose()).item<Index>() == 2);
      const NDArray x = empty({2}, a.dtype());
      CHECK(backend().lapack().gelsd(a, y.astype(a.dtype()), x) == 2);
      CHECK(allclose(x, line, 1e-8, 0));
      CHECK(linalg::lstsq(a, y, 1e-13).rank == 1);
    }
    const NDArray batch = stack({design, ones_like(design)});
    CHECK_VALUES(linalg::matrix_rank(batch), {2}, {2, 1});
    CHECK(allclose(linalg::lstsq(batch, y).x, stack({line, full({2}, 502.0)}), 1e-8, 0));
  });
}

TEST_CASE("dependent columns of unlike scale give the solution of least norm") {
  const NDArray t = timestamps(1000);
  const NDArray odd = (arange(1000) % 2).astype(DType::float64);
  const NDArray y = 2 * (t - 1.7e9);
  on_every_backend([&] {
    const auto check = [&](const std::vector<NDArray>& columns, Index rank, const NDArray& x) {
      const NDArray a = stack(columns, 1);
      const linalg::Lstsq fit = linalg::lstsq(a, y);
      CHECK(fit.rank == rank);
      CHECK(linalg::matrix_rank(a).item<Index>() == rank);
      CHECK(allclose(fit.x, x, 1e-7, 0));
      CHECK(allclose(matmul(linalg::pinv(a), y), x, 1e-7, 0));
    };
    check({ones_like(t), t, 2 * t}, 2, array({-3.4e9, 0.4, 0.8}));
    check({ones_like(t), zeros_like(t), t}, 2, array({-3.4e9, 0.0, 2.0}));
    check({ones_like(t), odd, 1 - odd, t}, 3, array({-6.8e9 / 3, -3.4e9 / 3, -3.4e9 / 3, 2.0}));
    check({ones_like(t), t, ones_like(t), t}, 2, array({-1.7e9, 1.0, -1.7e9, 1.0}));
  });
}

TEST_CASE("scaling columns changes no rank, and the pseudo-inverse still fits") {
  for_each_trial(12, [](Trial& t) {
    const Index rank = 1 + t.below(4);
    const Index m = rank + t.size();
    const Index n = rank + t.size();
    const NDArray plain =
        times(t.dominant(m)(all, range(0, rank)), t.dominant(n)(range(0, rank))).rounded(t.dtype);
    // The lengths themselves lie 2^20 apart: up to 2^17, pinv may lose the digits that they cost.
    std::vector<double> scales;
    for (Index j = 0; j < n; ++j) {
      const int own = std::ilogb(Exact(plain(all, j)).norm());
      scales.push_back(std::ldexp(1.0, 20 * static_cast<int>(t.below(4)) - own));
    }
    const NDArray a = t.placed((plain * array(scales)).astype(t.dtype));
    CHECK(linalg::matrix_rank(a).item<Index>() == rank);
    // A A+ projects on the columns, whatever their scales.
    CHECK_NEAR(t, times(times(a, linalg::pinv(a)), plain), plain, 64 * Exact(plain).norm());
  });
}

TEST_CASE("a Hermitian matrix of unlike scales") {
  const NDArray a = array({{2e20, test::nan}, {1e10, 1.0}});
  on_every_backend([&] {
    CHECK(linalg::matrix_rank(a, {.hermitian = true}).item<Index>() == 2);
    CHECK(allclose(linalg::pinv(a, {.hermitian = true}), array({{1e-20, -1e-10}, {-1e-10, 2.0}}),
                   1e-5, 0));
  });
}

TEST_CASE("the cut-off does not grow with the rows") {
  // The three columns are orthogonal.
  const NDArray i = arange(1'000'000);
  const NDArray signs = stack({ones_like(i), 1 - i % 2 * 2, 1 - (i & 2)}, 1);
  const NDArray single = (signs * array({1.0, 0.5, 0.1})).astype(DType::float32);
  const NDArray some = signs(range(0, 100'000));
  const NDArray close = matmul(some, array({{1.0, 1.0}, {0.0, 0x1p-38}, {0.0, 0.0}}));
  const NDArray dependent =
      matmul(some, array({{0.1, 0.3, 0.4}, {0.0, 0.7, 0.7}, {0.0, 0.0, 0.0}}));
  CHECK(linalg::matrix_rank(single).item<Index>() == 3);
  on_every_backend([&] {
    CHECK(linalg::matrix_rank((some * array({1.0, 1.0, 1e-3})).astype(DType::float32).transpose())
              .item<Index>() == 3);
    CHECK(linalg::matrix_rank(close).item<Index>() == 2);
    CHECK(linalg::lstsq(close, close(all, 0)).rank == 2);
    CHECK(linalg::matrix_rank(dependent).item<Index>() == 2);
    CHECK(linalg::matrix_rank(dependent.astype(DType::float32)).item<Index>() == 2);
  });
}
