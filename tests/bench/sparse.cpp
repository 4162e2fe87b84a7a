// ndx's half of sparse.py: times operations on the matrix in a folder. For each it prints the best
// seconds, and a fingerprint of the result.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>
#include <string>

#include "ndx/creation.hpp"
#include "ndx/mtx.hpp"
#include "ndx/npy.hpp"
#include "ndx/products.hpp"

using namespace ndx;

namespace {

/// The sum of the elements, weighted by where they are.
template <class Result>
double fingerprint(const Result& result) {
  const NDArray weighted = matmul(linspace(1, 2, result.shape()[0]), result);
  return vdot(weighted, linspace(1, 3, weighted.size())).template item<double>();
}

template <class Operation>
void measure(const char* name, Operation operation) {
  using Clock = std::chrono::steady_clock;
  const double print = fingerprint(operation());
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (const auto end = Clock::now() + std::chrono::milliseconds(150); Clock::now() < end;) {
    const auto start = Clock::now();
    operation();
    best = std::min<decltype(best)>(best, Clock::now() - start);
  }
  std::printf("%s;%.9f;%.17g\n", name, best.count(), print);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("Usage: bench_sparse FOLDER; scripts/bench sparse runs it against SciPy\n", stderr);
    return 2;
  }
  const std::filesystem::path folder = argv[1];
  const std::map<std::string, NDArray> given = load_npz(folder / "operands.npz");
  const NDArray& v = given.at("v");
  const sparse::Csr a(given.at("values"), given.at("columns"), given.at("pointers"),
                      {v.size(), v.size()});
  const sparse::Csr b = a.transpose();
  measure("A @ vector", [&] { return matmul(a, v); });
  measure("vector @ A", [&] { return matmul(v, a); });
  measure("A @ 4 columns", [&] { return matmul(a, given.at("narrow")); });
  measure("A @ 32 columns", [&] { return matmul(a, given.at("wide")); });
  measure("8 rows @ A", [&] { return matmul(given.at("rows"), a); });
  measure("A @ A", [&] { return matmul(a, a); });
  measure("A + B", [&] { return a + b; });
  measure("transpose", [&] { return a.transpose(); });
  measure("column sums", [&] { return sum(a, 0); });
  measure("read .mtx", [&] { return sparse::load_mtx(folder / "a.mtx"); });
}
