// Linear algebra and graphs.
#include "program.hpp"

namespace programs {
namespace {

NDArray conjugate_gradients(const NDArray& a, const NDArray& b, Index steps) {
  NDArray x = zeros_like(b);
  NDArray r = b.copy();
  NDArray p = b.copy();
  NDArray error = matmul(r, r);
  for (Index step = 0; step < steps; ++step) {
    const NDArray ap = matmul(a, p);
    const NDArray alpha = error / matmul(p, ap);
    x += alpha * p;
    r -= alpha * ap;
    const NDArray previous = error;
    error = matmul(r, r);
    p = r + error / previous * p;
  }
  return x;
}

NDArray there_and_back(const NDArray& a, const NDArray& x) { return matmul(matmul(a, x), a); }

Arrays gram_schmidt(const NDArray& a) {
  const NDArray q = a.copy();
  const Index n = a.size(1);
  const NDArray r = zeros({n, n});
  for (Index k = 0; k < n; ++k) {
    r(k, k) = linalg::norm(q(all, k));
    q(all, k) /= r(k, k);
    for (Index j = k + 1; j < n; ++j) {
      r(k, j) = matmul(q(all, k), q(all, j));
      q(all, j) -= r(k, j) * q(all, k);
    }
  }
  return {q, r};
}

NDArray elimination(const NDArray& a) {
  NDArray lu = a.copy();
  for (Index k = 0; k < a.size(0) - 1; ++k) {
    const Range rest = range(k + 1, none);
    lu(rest, k) /= lu(k, k);
    lu(rest, rest) -= outer(lu(rest, k), lu(k, rest));
  }
  return lu;
}

Arrays principal_components(const NDArray& data) {
  const NDArray scaled = (data - mean(data, 0)) / stddev(data, 0);
  const auto [values, vectors] = linalg::eigh(matmul(scaled.transpose(), scaled) / data.size(0));
  return {values, abs(matmul(scaled, vectors(all, range(-2, none))))};
}

NDArray floyd_warshall(const NDArray& lengths) {
  NDArray paths = lengths;
  for (Index k = 0; k < lengths.size(0); ++k)
    paths = minimum(paths, paths(all, k, new_axis) + paths(k));
  return paths;
}

NDArray pagerank(const NDArray& sources, const NDArray& targets, Index n, Index steps) {
  const NDArray degree = maximum(bincount(sources, {.minlength = n}), 1);
  NDArray rank = full({n}, 1 / static_cast<double>(n));
  for (Index step = 0; step < steps; ++step) {
    const NDArray flow = bincount(targets, {.weights = (rank / degree)[sources], .minlength = n});
    rank = 0.85 * flow + (1 - 0.85 * sum(flow)) / n;
  }
  return rank;
}

}  // namespace

Programs algebra() {
  return {NDX_PROGRAM(conjugate_gradients),
          NDX_PROGRAM(there_and_back),
          NDX_PROGRAM(gram_schmidt),
          NDX_PROGRAM(elimination),
          NDX_PROGRAM(principal_components),
          NDX_PROGRAM(floyd_warshall),
          NDX_PROGRAM(pagerank)};
}

}  // namespace programs
