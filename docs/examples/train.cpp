// Trains a network with one hidden layer on Fashion-MNIST.
// usage: example_train CHECKPOINT.npz [FOLDER]    by default that of Debian's dataset-fashion-mnist
#include "fashion.hpp"

using namespace fashion;

namespace {

constexpr Index units = 128;
constexpr int epochs = 3;

NDArray scores(const Network& net, const NDArray& images) {
  const NDArray hidden = relu(matmul(images, net.at("w1")) + net.at("b1"));
  return matmul(hidden, net.at("w2")) + net.at("b2");
}

void train(const std::string& checkpoint, const std::string& folder) {
  const Examples training(folder + "/train", 60'000), test(folder + "/t10k", 10'000);
  Random random(1);
  Network net{{"w1", empty({pixels, units}, f32)},
              {"b1", zeros({units}, f32)},
              {"w2", empty({units, classes}, f32)},
              {"b2", zeros({classes}, f32)}};
  random.fill_normal(net["w1"], 0, std::sqrt(2.0 / pixels));
  random.fill_normal(net["w2"], 0, std::sqrt(2.0 / units));
  Adam adam;
  for (int epoch = 1; epoch <= epochs; ++epoch) {
    train_one_epoch(epoch, scores, net, adam, training, random);
    save_npz(checkpoint, net);
  }
  print_accuracy(scores, load_npz(checkpoint), test);
}

}  // namespace

int main(int argc, char** argv) { return run(argc, argv, "example_train CHECKPOINT.npz", train); }
