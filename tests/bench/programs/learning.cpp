// Machine learning.
#include <cmath>

#include "program.hpp"

namespace programs {
namespace {

NDArray k_means(const NDArray& points, Index k, Index steps) {
  NDArray centres = points(range(none, k)).copy();
  for (Index step = 0; step < steps; ++step) {
    const NDArray labels = argmin(sum(power(points(all, new_axis) - centres, 2), 2), 1);
    for (Index j = 0; j < k; ++j) centres(j) = mean(points[labels == j], 0);
  }
  return centres;
}

NDArray attention(const NDArray& q, const NDArray& k, const NDArray& v) {
  const NDArray scores = matmul(q, swapaxes(k, 1, 2)) / std::sqrt(q.size(2));
  const NDArray weights = exp(scores - max(scores, 2, {.keepdims = true}));
  return matmul(weights / sum(weights, 2, {.keepdims = true}), v);
}

NDArray mlp_forward(const NDArray& x, const NDArray& w1, const NDArray& b1, const NDArray& w2,
                    const NDArray& b2, const NDArray& w3, const NDArray& b3) {
  NDArray hidden = maximum(matmul(x, w1) + b1, 0);
  hidden = maximum(matmul(hidden, w2) + b2, 0);
  const NDArray scores = matmul(hidden, w3) + b3;
  const NDArray odds = exp(scores - max(scores, 1, {.keepdims = true}));
  return odds / sum(odds, 1, {.keepdims = true});
}

NDArray layer_norm_gelu(const NDArray& x, const NDArray& gain, const NDArray& bias) {
  const NDArray centred = x - mean(x, 1, {.keepdims = true});
  const NDArray y = centred / sqrt(var(x, 1, {.keepdims = true}) + 1e-5) * gain + bias;
  return 0.5 * y * (1 + tanh(0.7978845608 * (y + 0.044715 * y * y * y)));
}

NDArray softmax_by_hand(const NDArray& x) {
  const NDArray e = exp(x - max(x, 1, {.keepdims = true}));
  return e / sum(e, 1, {.keepdims = true});
}

NDArray logistic_regression(const NDArray& x, const NDArray& y, Index steps) {
  NDArray w = zeros({x.size(1)});
  for (Index step = 0; step < steps; ++step) {
    const NDArray p = 1 / (1 + exp(-matmul(x, w)));
    w -= 0.5 * (matmul(x.transpose(), p - y) / x.size(0) + 0.01 * w);
  }
  return w;
}

NDArray nearest_neighbours(const NDArray& known, const NDArray& values, const NDArray& queries) {
  const NDArray distances = sum(power(queries, 2), 1)(all, new_axis) -
                            2 * matmul(queries, known.transpose()) + sum(power(known, 2), 1);
  const NDArray nearest = argsort(distances, 1)(all, range(none, 5));
  return mean(values[nearest], 1);
}

}  // namespace

Programs learning() {
  return {NDX_PROGRAM(k_means),           NDX_PROGRAM(attention),
          NDX_PROGRAM(mlp_forward),       NDX_PROGRAM(layer_norm_gelu),
          NDX_PROGRAM(softmax_by_hand),   NDX_PROGRAM(logistic_regression),
          NDX_PROGRAM(nearest_neighbours)};
}

}  // namespace programs
