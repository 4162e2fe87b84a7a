// Trains a network to tell two spirals apart. Each rank takes a part of every batch, so any number
// of them give the weights of one process, but for rounding. usage: mpirun example_train_together
// SCORES.npy
#include <cstdio>
#include <ndx/mpi.hpp>
#include <ndx/ndx.hpp>

using namespace ndx;
using Network = std::map<std::string, NDArray>;

namespace {

constexpr Index examples = 2000, batch_size = 250, units = 32;

NDArray scores(const Network& net, const NDArray& points) {
  return matmul(tanh(matmul(points, net.at("w1")) + net.at("b1")), net.at("w2"));
}

NDArray total_loss(const Network& net, const NDArray& points, const NDArray& signs) {
  return sum(logaddexp(0, -signs * scores(net, points)));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return std::fputs("usage: mpirun example_train_together SCORES.npy\n", stderr), 2;
  const mpi::Group world = mpi::world();

  // One seed gives every rank the same data, first weights and batches.
  Random random(1);
  const NDArray signs = arange(examples) % 2 * 2.0 - 1, angles = random.uniform({examples}, 0.5, 5);
  const NDArray points = stack({cos(angles), sin(angles)}, 1) * (signs * angles)(all, new_axis) +
                         random.normal({examples, 2}, 0, 0.1);
  Network net{
      {"w1", random.normal({2, units})}, {"b1", random.normal({units})}, {"w2", zeros({units})}};

  for (int step = 0; step < 1000; ++step) {
    const NDArray own =
        array_split(random.choice(examples, {batch_size}), world.size())[world.rank()];
    const Network gradient = grad(total_loss)(net, points[own], signs[own]);
    mpi::average_and_propagate(gradient, world);
    for (auto& [name, weights] : net)
      weights -= 0.2 * world.size() / batch_size * gradient.at(name);
  }

  if (world.rank() != 0) return 0;
  std::printf("%.1f%% are right\n", 100 * mean(signs * scores(net, points) > 0).item<double>());
  save_npy(argv[1], scores(net, points));
}
