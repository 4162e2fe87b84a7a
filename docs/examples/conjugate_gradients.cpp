// Solves A x = b by conjugate gradients, preconditioned with the diagonal of A.
// usage: example_conjugate_gradients [A.mtx [B.mtx]]    A is symmetric and positive definite;
// without B, b is the sum of each row of A, so that x should be all ones.
#include <cmath>
#include <cstdio>
#include <ndx/ndx.hpp>

using namespace ndx;

namespace {

constexpr double tolerance = 1e-8;

/// A chain of springs, fixed at both ends, each stiffer than the one before.
sparse::Csr generated_matrix() {
  const NDArray stretches = eye(201, 200) - eye(201, 200, -1);
  const sparse::Csr springs(stretches);
  return matmul(springs.transpose() * linspace(1, 1000, 201), springs);
}

void check_system(const sparse::Csr& a, const NDArray& b) {
  if (a.shape() != Shape{b.size(), b.size()}) {
    throw ValueError("A has shape " + to_string(a.shape()) + " and b has " +
                     std::to_string(b.size()) + " elements; A must be square, with as many rows");
  }
  if (is_complex(a.dtype()) || is_complex(b.dtype()) || (a - a.transpose()).nnz() > 0) {
    throw ValueError("conjugate gradients need a real, finite and symmetric system");
  }
}

double relative_residual(const sparse::Csr& a, const NDArray& x, const NDArray& b) {
  const auto left = linalg::norm(b - matmul(a, x)).item<double>();
  return left == 0 ? 0 : left / linalg::norm(b).item<double>();
}

struct Solution {
  NDArray x;
  Index iterations;
};

Solution solve(const sparse::Csr& a, const NDArray& b) {
  const Blas blas = backend().blas();
  const NDArray scales = 1.0 / diagonal(a);
  const double goal = tolerance * linalg::norm(b).item<double>();
  const NDArray x = zeros(b.shape());
  const NDArray r = b.astype(DType::float64);
  NDArray p = zeros(b.shape());
  double rz_before = 1;
  for (Index iteration = 0; iteration <= 100 * b.size(); ++iteration) {
    // r drifts from the true residual, so that has the last word.
    if (linalg::norm(r).item<double>() <= goal && relative_residual(a, x, b) <= tolerance) {
      return {x, iteration};
    }
    const NDArray z = r * scales;
    const auto rz = blas.dot(r, z).item<double>();
    p = z + p * (rz / rz_before);
    const NDArray ap = matmul(a, p);
    const double step = rz / blas.dot(p, ap).item<double>();
    if (!(rz > 0 && step > 0 && std::isfinite(step))) {
      throw LinAlgError(
          "the iteration broke down: A is not positive definite, or is too near singular");
    }
    blas.axpy(step, p, x);
    blas.axpy(-step, ap, r);
    rz_before = rz;
  }
  throw LinAlgError("the iteration did not converge; A needs a better preconditioner");
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 2) std::puts("No file was given, so this is a generated chain of springs.");
    const sparse::Csr a = argc < 2 ? generated_matrix() : sparse::load_mtx(argv[1]).to_csr();
    const NDArray b = argc < 3 ? sum(a, 1) : sparse::load_mtx_dense(argv[2]).ravel();
    check_system(a, b);
    std::printf("%ld unknowns, %ld entries\n", b.size(), a.nnz());
    const auto [x, iterations] = solve(a, b);
    std::printf("relative residual %.3e after %ld iterations\n", relative_residual(a, x, b),
                iterations);
    std::printf("x = %s\n", to_string(x, {.precision = 5, .threshold = 10}).c_str());
    return 0;
  } catch (const Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
