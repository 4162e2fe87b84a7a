// Trains a small convolutional network on Fashion-MNIST, and saves its weights as PyTorch names
// them. usage: example_convnet WEIGHTS.safetensors [FOLDER]    by default that of
// dataset-fashion-mnist
#include "fashion.hpp"

using namespace fashion;

namespace {

NDArray scores(const Network& net, const NDArray& images) {
  NDArray x = images.reshape({-1, 1, side, side});
  for (const std::string layer : {"conv1", "conv2"}) {
    x = nn::conv(x, net.at(layer + ".weight"), {.padding = 1, .bias = net.at(layer + ".bias")});
    x = relu(nn::max_pool(x, 2));
  }
  x = x.reshape({x.size(0), -1});
  x = relu(matmul(x, net.at("hidden.weight").transpose()) + net.at("hidden.bias"));
  return matmul(x, net.at("output.weight").transpose()) + net.at("output.bias");
}

void train(const std::string& weights, const std::string& folder) {
  const Examples training(folder + "/train", 60'000), test(folder + "/t10k", 10'000);
  Random random(1);
  Network net;
  const auto add_layer = [&](const std::string& name, const Shape& shape) {
    const NDArray weight = net[name + ".weight"] = empty(shape, f32);
    random.fill_normal(weight, 0, std::sqrt(2 / static_cast<double>(weight(0).size())));
    net[name + ".bias"] = zeros({shape[0]}, f32);
  };
  add_layer("conv1", {16, 1, 3, 3});
  add_layer("conv2", {32, 16, 3, 3});
  add_layer("hidden", {128, Index{32} * 7 * 7});
  add_layer("output", {classes, 128});
  Adam adam;
  int epoch = 0;
  for (const double step_size : {2e-3, 2e-3, 2e-3, 3e-4}) {
    adam.step_size = step_size;
    train_one_epoch(++epoch, scores, net, adam, training, random);
    save_safetensors(weights, net, {{"epochs", std::to_string(epoch)}});
  }
  print_accuracy(scores, load_safetensors(weights), test);
}

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, "example_convnet WEIGHTS.safetensors", train);
}
