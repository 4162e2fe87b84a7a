// Finds how fast heat spreads along a rod and leaks from it, from noisy readings of three
// thermometers, by Newton's method on a simulation of the rod.
#include <cstdio>
#include <ndx/ndx.hpp>

using namespace ndx;

namespace {

constexpr Index cells = 40, steps = 400;

/// The readings at each step. The rod starts cold, one end is held at 1, and the other at 0.
NDArray simulate(const NDArray& rates) {
  const NDArray diffusion = rates(0), loss = rates(1);
  NDArray heat = zeros({cells}), readings = empty({steps, 3});
  heat(0) = 1;
  NDArray inner = heat(range(1, -1));
  for (Index step = 0; step < steps; ++step) {
    inner += diffusion * (heat(range(2, none)) - 2 * inner + heat(range(none, -2))) - loss * inner;
    readings(step) = heat(range(4, 13, 4));
  }
  return readings;
}

}  // namespace

int main() {
  const NDArray measured = simulate(array({0.3, 0.004})) + 0.01 * Random(1).normal({steps, 3});

  // Logarithms keep the rates positive.
  const auto misfit = [&](const NDArray& logs) {
    return mean(square(simulate(exp(logs)) - measured));
  };
  NDArray logs = log(array({0.1, 0.01}));
  for (int round = 0; round < 12; ++round) {
    // Far from the answer, each curvature counts by its size, and the step is kept short.
    const auto [curvatures, axes] = linalg::eigh(hessian(misfit)(logs));
    const NDArray step = matmul(axes, matmul(grad(misfit)(logs), axes) / abs(curvatures));
    logs -= step / maximum(1, 3 * linalg::norm(step));
  }
  std::printf("diffusion %.2f, loss %.3f; readings are off by %.3f\n", exp(logs(0)).item<double>(),
              exp(logs(1)).item<double>(), sqrt(misfit(logs)).item<double>());
}
