// Trains a network with one hidden layer on Fashion-MNIST (Xiao, Rasul and Vollgraf, 2017).
// usage: example_train CHECKPOINT.npz [FOLDER]    by default that of Debian's dataset-fashion-mnist
#include <unistd.h>
#include <zlib.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <ndx/ndx.hpp>

using namespace ndx;

namespace {

constexpr Index pixels = 28 * 28, units = 128, classes = 10, batch_size = 128;
constexpr int epochs = 3;
constexpr DType f32 = DType::float32;

/// The bytes of a gzipped IDX file that follow its header.
NDArray read_idx(const std::string& path, Index header_bytes, const Shape& shape) {
  NDArray bytes = empty(shape, DType::uint8);
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file || gzseek(file.get(), header_bytes, SEEK_SET) < 0 ||
      gzread(file.get(), bytes.data<std::uint8_t>(), static_cast<unsigned>(bytes.size())) !=
          bytes.size()) {
    throw IoError("cannot read " + path + "; install dataset-fashion-mnist, or name its folder");
  }
  return bytes;
}

struct Examples {
  Examples(const std::string& prefix, Index count)
      : images(read_idx(prefix + "-images-idx3-ubyte.gz", 16, {count, pixels}).astype(f32) / 255),
        labels(read_idx(prefix + "-labels-idx1-ubyte.gz", 8, {count})) {}

  NDArray images, labels;
};

using Network = std::map<std::string, NDArray>;

NDArray scores(const Network& net, const NDArray& images) {
  const NDArray hidden = relu(matmul(images, net.at("w1")) + net.at("b1"));
  return matmul(hidden, net.at("w2")) + net.at("b2");
}

NDArray cross_entropy(const Network& net, const NDArray& images, const NDArray& labels) {
  return -mean(log_softmax(scores(net, images))[{arange(labels.size()), labels}]);
}

/// The optimiser of Kingma and Ba.
class Adam {
public:
  void update(Network& net, const Network& gradient) {
    ++steps_;
    const double rate = 1e-3 * std::sqrt(1 - std::pow(0.999, steps_)) / (1 - std::pow(0.9, steps_));
    const auto descend = fuse([rate](NDArray& p, NDArray& m, NDArray& v, const NDArray& g) {
      m.assign(0.9 * m + 0.1 * g);
      v.assign(0.999 * v + 0.001 * g * g);
      p -= rate * m / (sqrt(v) + 1e-8);
    });
    for (const auto& [name, g] : gradient) {
      if (steps_ == 1) first_[name] = zeros_like(g), second_[name] = zeros_like(g);
      descend(net[name], first_[name], second_[name], g);
    }
  }

private:
  Network first_, second_;
  int steps_ = 0;
};

/// Returns the mean loss.
double train_one_epoch(Network& net, Adam& adam, const Examples& examples, Random& random) {
  const Workspace workspace;
  const NDArray order = random.permutation(examples.labels.size());
  const bool shows_progress = isatty(STDERR_FILENO) != 0;
  double total = 0;
  for (Index done = 0; done < order.size(); done += batch_size) {
    const NDArray batch = order(range(done, done + batch_size));
    const auto [value, gradient] =
        value_and_grad(cross_entropy)(net, examples.images[batch], examples.labels[batch]);
    adam.update(net, gradient);
    const auto loss = value.item<double>();
    total += loss * static_cast<double>(batch.size());
    if (shows_progress) std::fprintf(stderr, "%5ld of %ld, loss %.3f\r", done, order.size(), loss);
  }
  return total / static_cast<double>(order.size());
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
    const auto start = std::chrono::steady_clock::now();
    const double loss = train_one_epoch(net, adam, training, random);
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    std::printf("epoch %d took %.3f s; loss %.4f\n", epoch, time.count(), loss);
    save_npz(checkpoint, net);
  }
  const NDArray guesses = argmax(scores(load_npz(checkpoint), test.images), 1);
  std::printf("test accuracy %.2f%% on %s\n", 100 * mean(guesses == test.labels).item<double>(),
              backend().name().c_str());
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2 || argc > 3) {
    std::fputs("usage: example_train CHECKPOINT.npz [FOLDER]\n", stderr);
    return 2;
  }
  try {
    train(argv[1], argc > 2 ? argv[2] : "/usr/share/datasets/fashion-mnist");
    return 0;
  } catch (const Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
