// ndx's side of gpu.py, on the current backend. It is run as
//     PROGRAM SIDE CASE...
// and prints a line for each case: the first call's seconds, the best call's, and the sum of the
// result's magnitudes.
#include <chrono>
#include <cstdio>
#include <functional>
#include <map>
#include <ndx/ndx.hpp>
#include <span>

namespace {

using namespace ndx;

struct Inputs {
  explicit Inputs(Index its_side) : side(its_side) {}

  static NDArray wave(const Shape& shape, double pace) {
    const NDArray i = arange(static_cast<double>(empty(shape).size()));
    return sin(i * i % 1000003 * pace).astype(DType::float32).reshape(shape);
  }

  Index side, half = side / 2, width = side / 8;
  NDArray a = wave({side, side}, 1), b = wave({side, side}, 2), row = wave({side}, 3);
  NDArray picks = arange(side) * 1543 % side;
  NDArray square = wave({half, half}, 1) + eye(half, DType::float32) * half;
  NDArray definite = square + square.transpose();
  NDArray halves = a.astype(DType::bfloat16), few = wave({16}, 1);
  NDArray x = wave({side, width}, 1), target = wave({side, width}, 2);
  NDArray first = wave({width, width}, 3) / width, second = wave({width, width}, 4) / width;
};

NDArray training_step(const Inputs& in) {
  const auto loss = [&](const std::vector<NDArray>& weights) {
    return mean(square(matmul(relu(matmul(in.x, weights[0])), weights[1]) - in.target));
  };
  const auto slopes = grad(loss)(std::vector{in.first, in.second});
  return (in.first - 0.1 * slopes[0]) + (in.second - 0.1 * slopes[1]);
}

#define EAGER(name, ...)                                          \
  {                                                               \
    name, [](const Inputs& in) -> NDArray { return __VA_ARGS__; } \
  }
#define FUSED(name, ...)                                                             \
  {                                                                                  \
    name, [](const Inputs& in) { return fuse([&]() -> NDArray { __VA_ARGS__; })(); } \
  }

const std::map<std::string, std::function<NDArray(const Inputs&)>> cases = {
    EAGER("copy", in.a.copy()),
    EAGER("add", in.a + in.b),
    EAGER("add_row", in.a + in.row),
    EAGER("exp", exp(in.a)),
    EAGER("transpose", in.a.transpose().copy()),
    EAGER("sum", sum(in.a)),
    EAGER("sum_rows", sum(in.a, 1)),
    EAGER("sum_columns", sum(in.a, 0)),
    EAGER("max_rows", max(in.a, 1)),
    EAGER("variance", var(in.a, 1)),
    EAGER("cumsum", cumsum(in.a, 1)),
    EAGER("take_rows", take(in.a, in.picks, 0)),
    EAGER("concatenate", concat({in.a, in.b}, 1)),
    EAGER("sort", sort(in.a.ravel())),
    EAGER("sort_rows", sort(in.a)),
    EAGER("matmul", matmul(in.a, in.b)),
    EAGER("matmul_bfloat16", matmul(in.halves, in.halves)),
    EAGER("solve", linalg::solve(in.square, in.definite)),
    EAGER("cholesky", linalg::cholesky(in.definite)),
    EAGER("qr", linalg::qr(in.square).q),
    EAGER("eigh", linalg::eigh(in.definite).values),
    EAGER("small_add", in.few + in.few),
    EAGER("small_sum", sum(in.few)),
    FUSED("formula", return tanh(in.a * in.b + in.row) * exp(-in.a * in.a)),
    FUSED("stencil", const auto inner = range(1, -1), before = range(0, -2), after = range(2, none);
          return 0.25 * (in.a(before, inner) + in.a(after, inner) + in.a(inner, before) +
                         in.a(inner, after))),
    FUSED("softmax", return softmax(in.a, 1)),
    FUSED("training", return training_step(in))};

template <class Compute>
double seconds_per_call(const Compute& compute, int calls) {
  synchronize();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) compute();
  synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

}  // namespace

int main(int argc, char** argv) {
  const Inputs inputs(std::stoll(argv[1]));
  for (const std::string name : std::span(argv + 2, argc - 2)) {
    const auto compute = [&, &run = cases.at(name)] { return run(inputs); };
    const double first = seconds_per_call(compute, 1), rough = seconds_per_call(compute, 1);
    double best = rough;
    for (int round = 0; round < 5; ++round)
      best = std::min(best, seconds_per_call(compute, static_cast<int>(0.02 / rough) + 1));
    std::printf("%s %g %g %.9g\n", name.c_str(), first, best,
                sum(abs(compute().astype(DType::float64))).item<double>());
  }
}
