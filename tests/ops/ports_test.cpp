// NumPy programs, ported line for line. The expected values are what NumPy 2 gave for them.
#include <algorithm>

#include <cmath>
#include <complex>

#include "ops/expected.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

NDArray clustered_points() {
  return sin(power(arange(120.0), 2)).reshape({40, 3}) +
         (arange(40) % 4)(all, new_axis) * array({2, -1, 0});
}

}  // namespace

TEST_CASE("k-means") {
  const NDArray x = clustered_points();
  const NDArray centres = x(range(none, 4)).copy();
  NDArray labels;
  for (int step = 0; step < 5; ++step) {
    labels = argmin(sum(power(x(all, new_axis, all) - centres(new_axis), 2), -1), 1);
    for (int k = 0; k < 4; ++k) centres(k) = mean(x[labels == k], 0);
  }
  check_values(bincount(labels), {4}, {9, 11, 5, 15});
  CHECK(allclose(centres(-1), array({5.678427125088845, -2.565781983744534, 0.1544657948210467}), 0,
                 1e-14));
}

TEST_CASE("softmax regression and its confusion matrix") {
  const NDArray x = clustered_points();
  const NDArray y = arange(40) % 4;
  NDArray weights = zeros({3, 4});
  NDArray loss;
  for (int step = 0; step < 20; ++step) {
    const NDArray scores = matmul(x, weights);
    NDArray p = exp(scores - max(scores, 1, {.keepdims = true}));
    p /= sum(p, 1, {.keepdims = true});
    loss = -mean(log(clip(p[{arange(y.size()), y}], 1e-12, none)));
    p[{arange(y.size()), y}] -= 1;
    weights -= matmul(0.1 * x.transpose(), p) / x.shape()[0];
  }
  const NDArray confusion = zeros({4, 4}, DType::int64);
  scatter_update(ScatterOp::add, confusion, y * 4 + argmax(matmul(x, weights), 1), ones_like(y),
                 {});
  CHECK(allclose(loss, 1.1023304286396916, 0, 1e-14));
  check_values(confusion, {4, 4}, {6, 1, 2, 1, 0, 0, 0, 10, 0, 0, 0, 10, 0, 0, 0, 10});
}

TEST_CASE("a glider in the game of life") {
  NDArray board = zeros({6, 6}, DType::boolean);
  board[{{0, 1, 2, 2, 2}, {1, 2, 0, 1, 2}}] = true;
  for (int step = 0; step < 4; ++step) {
    const NDArray n = sum(sliding_window_view(pad(board, 1, PadMode::wrap), {3, 3}), {-2, -1}) -
                      board.astype(DType::int64);
    board = (n == 3) | (board & (n == 2));
  }
  check_values(flatnonzero(board), {5}, {8, 15, 19, 20, 21});
}

TEST_CASE("the Mandelbrot set") {
  using namespace std::complex_literals;
  const std::vector<NDArray> grid = meshgrid({linspace(-2, 1, 13), linspace(-1, 1, 9)});
  const NDArray c = grid[0] + 1.0i * grid[1];
  const NDArray z = zeros_like(c);
  NDArray count = zeros(c.shape(), DType::int32);
  for (int step = 0; step < 20; ++step) {
    const NDArray alive = abs(z) <= 2;
    z[alive] = power(z[alive], 2) + c[alive];
    count += alive;
  }
  check_values(sum(count), {}, {973});
  check_values(count(1), {13}, {1, 2, 3, 3, 3, 4, 6, 20, 20, 5, 3, 2, 2});
}

TEST_CASE("a series is filled, trimmed and smoothed") {
  const NDArray t = clustered_points()(all, 0).copy();
  t(range(none, none, 7)) = NAN;
  t[isnan(t)] = nanmedian(t);
  const NDArray q = quantile(t, {0.25, 0.75});
  const NDArray totals = cumsum(concat({array({0}), t[(t >= q(0)) & (t <= q(1))]}));
  const NDArray moving = (totals(range(3, none)) - totals(range(none, -3))) / 3;
  CHECK(moving.shape()[-1] == 18);
  CHECK(allclose(moving[flip(argsort(moving))(0)], 4.261603455593381, 0, 1e-13));
  check_values(count_nonzero(diff(sign(diff(moving)))), {}, {12});
}

TEST_CASE("put counts in C order, and a lone width pads both sides") {
  const NDArray a = zeros({2, 3}, DType::int64).copy(Order::f);
  put(a, array({0, 2, -1}), array({7, 8, 9}));
  check_values(a, {2, 3}, {7, 0, 8, 0, 0, 9});
  CHECK_ERROR(IndexError, put(a, array({1, 6}), 5), "put", "6");
  check_values(a, {2, 3}, {7, 0, 8, 0, 0, 9});
  CHECK(pad(a, {{1}, {2}}).shape() == Shape{4, 7});
  CHECK_ERROR(ValueError, pad(a, {{1, 2, 3}, {2}}), "pad", "(1, 2, 3)");
}

TEST_CASE("a write through any chain of views of an unnamed copy is refused") {
  const NDArray t = zeros({2, 3, 4});
  CHECK_ERROR(ValueError, t.reshape({6, 4}, Order::f).transpose().assign(1), "would be lost");
  CHECK_ERROR(ValueError, t.reshape({6, 4}, Order::f).permute({1, 0})(0) += 9, "would be lost");
  CHECK_ERROR(ValueError, t.transpose().ravel().reshape({6, 4}).ravel() = 9, "would be lost");
  CHECK_ERROR(ValueError, t.flatten().reshape_view({6, 4}).tensor_along_dimension(0, 1) = 9,
              "would be lost");
  CHECK_ERROR(ValueError, take(t, array({0}), 0).slice(0) = 9, "would be lost");
  t.reshape({6, 4}).transpose().slice(0) = 1;
  check_values(sum(t), {}, {6});
}

template <class T>
concept TakenAsAxis = requires(NDArray a, T axis) {
  max(a, axis);
};
template <class T>
concept TakenAsEnd = requires(T end) {
  range(0, end);
};
static_assert(TakenAsAxis<int> && !TakenAsAxis<double> && !TakenAsAxis<bool>);
static_assert(TakenAsEnd<int> && !TakenAsEnd<double>);

TEST_CASE("halves work with the standard algorithms") {
  const NDArray a = array({3.0, -1.0, 2.0}).astype(DType::float16);
  const TypedView<Float16> view(a);
  std::sort(view.begin(), view.end());
  check_values(a, {3}, {-1, 2, 3});
  CHECK(Float16(1.5F) * BFloat16(2.0F) == 3);
}
