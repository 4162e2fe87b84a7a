// Solves a dense system of which no rank holds the whole.
// usage: mpirun example_spread_solve
#include <cstdio>
#include <ndx/mpi.hpp>
#include <ndx/ndx.hpp>

using namespace ndx;

int main() {
  const auto kernel = [](const NDArray& i, const NDArray& j) { return exp(-abs(i - j) / 50); };
  const mpi::Matrix a = mpi::from_function({2000, 2000}, kernel);
  const mpi::Matrix b = mpi::scatter(ones({2000}));
  const mpi::Matrix x = mpi::solve(a, b);
  const NDArray error = norm(matmul(a, x) - b) / norm(b);

  if (mpi::world().rank() == 0) std::printf("relative residual %.1e\n", error.item<double>());
}
