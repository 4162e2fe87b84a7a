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

/// Weights and biases, or their gradients, as views of one vector.
struct Layers {
  static constexpr Index size = (pixels + 1) * units + (units + 1) * classes;

  explicit Layers(const NDArray& vector) : flat(vector) {
    const NDArray first = flat(range(0, (pixels + 1) * units)).reshape({-1, units});
    const NDArray second = flat(range(first.size(), none)).reshape({-1, classes});
    w1 = first(range(0, -1)), b1 = first(-1);
    w2 = second(range(0, -1)), b2 = second(-1);
  }

  NDArray hidden(const NDArray& images) const { return relu(matmul(images, w1) + b1); }
  NDArray scores(const NDArray& hidden) const { return matmul(hidden, w2) + b2; }
  double accuracy(const Examples& on) const {
    return mean(argmax(scores(hidden(on.images)), 1) == on.labels).item<double>();
  }

  NDArray flat, w1, b1, w2, b2;
};

/// Writes the gradient of the mean cross-entropy, and returns that loss.
double backpropagate(const Layers& net, const NDArray& images, const NDArray& labels,
                     const Layers& gradient) {
  const NDArray hidden = net.hidden(images);
  NDArray error = softmax(net.scores(hidden));
  const NDArray rows = arange(labels.size());
  const auto loss = -mean(log(error[{rows, labels}])).item<double>();
  error[{rows, labels}] -= 1;
  error /= labels.size();

  matmul(hidden.transpose(), error, gradient.w2);
  sum(error, 0, gradient.b2);
  const NDArray hidden_error = matmul(error, net.w2.transpose()) * (hidden > 0);
  matmul(images.transpose(), hidden_error, gradient.w1);
  sum(hidden_error, 0, gradient.b1);
  return loss;
}

/// The optimiser of Kingma and Ba.
struct Adam {
  void update(const NDArray& parameters, const NDArray& gradient) {
    static const auto follow = fuse([](auto old, auto g) { return 0.9 * old + 0.1 * g; });
    static const auto follow_square =
        fuse([](auto old, auto g) { return 0.999 * old + 0.001 * g * g; });
    static const auto descend =
        fuse([](auto p, auto m, auto v, auto rate) { return p - rate * m / (sqrt(v) + 1e-8); });
    ++steps;
    follow(first, gradient, first);
    follow_square(second, gradient, second);
    const double rate = 1e-3 * std::sqrt(1 - std::pow(0.999, steps)) / (1 - std::pow(0.9, steps));
    descend(parameters, first, second, rate, parameters);
  }

  NDArray first = zeros({Layers::size}, f32), second = zeros({Layers::size}, f32);
  int steps = 0;
};

/// Returns the mean loss.
double train_one_epoch(const Layers& net, Adam& adam, const Examples& examples, Random& random) {
  const Workspace workspace;
  const Layers gradient(empty({Layers::size}, f32));
  const NDArray order = random.permutation(examples.labels.size());
  const bool shows_progress = isatty(STDERR_FILENO) != 0;
  double total = 0;
  for (Index done = 0; done < order.size(); done += batch_size) {
    const NDArray batch = order(range(done, done + batch_size));
    const double loss =
        backpropagate(net, examples.images[batch], examples.labels[batch], gradient);
    adam.update(net.flat, gradient.flat);
    total += loss * static_cast<double>(batch.size());
    if (shows_progress) std::fprintf(stderr, "%5ld of %ld, loss %.3f\r", done, order.size(), loss);
  }
  return total / static_cast<double>(order.size());
}

void train(const std::string& checkpoint, const std::string& folder) {
  const Examples training(folder + "/train", 60'000), test(folder + "/t10k", 10'000);
  Random random(1);
  const Layers net(zeros({Layers::size}, f32));
  random.fill_normal(net.w1, 0, std::sqrt(2.0 / pixels));
  random.fill_normal(net.w2, 0, std::sqrt(2.0 / units));
  Adam adam;
  for (int epoch = 1; epoch <= epochs; ++epoch) {
    const auto start = std::chrono::steady_clock::now();
    const double loss = train_one_epoch(net, adam, training, random);
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    std::printf("epoch %d took %.3f s; loss %.4f\n", epoch, time.count(), loss);
    save_npz(checkpoint, {{"parameters", net.flat},
                          {"first", adam.first},
                          {"second", adam.second},
                          {"steps", full({}, adam.steps, DType::int64)}});
  }
  const Layers saved(load_npz(checkpoint, "parameters"));
  std::printf("test accuracy %.2f%% on %s\n", 100 * saved.accuracy(test), backend().name().c_str());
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
