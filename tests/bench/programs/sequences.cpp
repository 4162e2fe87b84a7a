// Recurrences, dynamic programming, and series of data.
#include "program.hpp"

namespace programs {
namespace {

NDArray tridiagonal_solve(const NDArray& lower, const NDArray& diagonal, const NDArray& upper,
                          const NDArray& right) {
  const NDArray d = diagonal.copy();
  NDArray x = right.copy();
  const Index n = x.size(0);
  for (Index i = 1; i < n; ++i) {
    const NDArray factor = lower(i) / d(i - 1);
    d(i) -= factor * upper(i - 1);
    x(i) -= factor * x(i - 1);
  }
  x(-1) /= d(-1);
  for (Index i = n - 2; i >= 0; --i) x(i) = (x(i) - upper(i) * x(i + 1)) / d(i);
  return x;
}

NDArray gauss_seidel(const NDArray& start, Index steps) {
  NDArray u = start.copy();
  const Index n = u.size(0);
  for (Index step = 0; step < steps; ++step) {
    for (Index i = 1; i < n - 1; ++i) {
      for (Index j = 1; j < n - 1; ++j)
        u(i, j) = 0.25 * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1));
    }
  }
  return u;
}

NDArray common_subsequence(const NDArray& a, const NDArray& b) {
  NDArray table = zeros({a.size(0) + 1, b.size(0) + 1}, DType::int32);
  for (Index i = 0; i < a.size(0); ++i) {
    for (Index j = 0; j < b.size(0); ++j) {
      if (a(i) == b(j)) {
        table(i + 1, j + 1) = table(i, j) + 1;
      } else {
        table(i + 1, j + 1) = maximum(table(i, j + 1), table(i + 1, j));
      }
    }
  }
  return table;
}

NDArray knapsack(const NDArray& weights, const NDArray& values, Index room) {
  NDArray best = zeros({room + 1}, DType::int64);
  for (Index i = 0; i < weights.size(0); ++i) {
    const auto w = weights(i).item<Index>();
    best(range(w, none)) = maximum(best(range(w, none)), best(range(none, -w)) + values(i));
  }
  return best;
}

Arrays viterbi(const NDArray& transitions, const NDArray& emissions, const NDArray& seen) {
  const NDArray moves = log(transitions);
  const NDArray signs = log(emissions);
  NDArray score = zeros({moves.size(0)});
  const NDArray origins = zeros({seen.size(0), moves.size(0)}, DType::int64);
  for (Index t = 0; t < seen.size(0); ++t) {
    const NDArray candidates = score(all, new_axis) + moves;
    origins(t) = argmax(candidates, 0);
    score = max(candidates, 0) + signs(all, seen(t).item<Index>());
  }
  return {score, origins};
}

Arrays rolling_scores(const NDArray& series, Index width) {
  const NDArray windows = sliding_window_view(series, {width});
  const NDArray latest = series(range(width - 1, none));
  const NDArray scores = (latest - mean(windows, 1)) / stddev(windows, 1);
  return {scores, max(windows, 1) - latest};
}

Arrays group_means(const NDArray& keys, const NDArray& amounts) {
  const NDArray usual = amounts < quantile(amounts, 0.99);
  const auto [names, firsts, groups, counts] = unique_all(keys[usual]);
  return {names, bincount(groups, {.weights = amounts[usual]}) / counts};
}

}  // namespace

Programs sequences() {
  return {
      NDX_PROGRAM(tridiagonal_solve), NDX_PROGRAM(gauss_seidel), NDX_PROGRAM(common_subsequence),
      NDX_PROGRAM(knapsack),          NDX_PROGRAM(viterbi),      NDX_PROGRAM(rolling_scores),
      NDX_PROGRAM(group_means)};
}

}  // namespace programs
