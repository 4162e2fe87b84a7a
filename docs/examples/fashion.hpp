// What the two networks share: Fashion-MNIST (Xiao, Rasul and Vollgraf, 2017), and training.
#pragma once

#include <unistd.h>
#include <zlib.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <ndx/ndx.hpp>

namespace fashion {

using namespace ndx;

constexpr Index side = 28, pixels = side * side, classes = 10, batch_size = 128;
constexpr DType f32 = DType::float32;

/// The bytes of a gzipped IDX file that follow its header.
inline NDArray read_idx(const std::string& path, Index header_bytes, const Shape& shape) {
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

/// The optimiser of Kingma and Ba.
class Adam {
public:
  void update(Network& net, const Network& gradient) {
    ++steps_;
    const double rate =
        step_size * std::sqrt(1 - std::pow(0.999, steps_)) / (1 - std::pow(0.9, steps_));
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

  double step_size = 1e-3;

private:
  Network first_, second_;
  int steps_ = 0;
};

/// How much each image looks like each class.
using Scores = NDArray (*)(const Network&, const NDArray& images);

/// Prints the time and the mean loss.
inline void train_one_epoch(int epoch, Scores scores, Network& net, Adam& adam,
                            const Examples& examples, Random& random) {
  const auto start = std::chrono::steady_clock::now();
  const auto cross_entropy = [&](const Network& at, const NDArray& images, const NDArray& labels) {
    return -mean(log_softmax(scores(at, images))[{arange(labels.size()), labels}]);
  };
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
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  std::printf("epoch %d took %.3f s; loss %.4f\n", epoch, time.count(),
              total / static_cast<double>(order.size()));
}

inline void print_accuracy(Scores scores, const Network& net, const Examples& test) {
  Index right = 0;
  for (Index done = 0; done < test.labels.size(); done += 1000) {
    const Range batch = range(done, done + 1000);
    right += sum(argmax(scores(net, test.images(batch)), 1) == test.labels(batch)).item<Index>();
  }
  std::printf("test accuracy %.2f%% on %s\n",
              100 * static_cast<double>(right) / static_cast<double>(test.labels.size()),
              backend().name().c_str());
}

/// The program's arguments are a file for the weights, and perhaps the data's folder.
inline int run(int argc, char** argv, const char* usage,
               void (*train)(const std::string& weights, const std::string& folder)) {
  if (argc < 2 || argc > 3) {
    std::fprintf(stderr, "usage: %s [FOLDER]\n", usage);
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

}  // namespace fashion
