// Eigen's entry in arrays.py.
#include <Eigen/Dense>
#include <random>
#include <unsupported/Eigen/CXX11/Tensor>

#include "contender.hpp"

namespace {

using Eigen::Dynamic;
using Eigen::Index;

template <class T>
void run_cases(const bench::Request& request) {
  using Array = Eigen::Array<T, Dynamic, Dynamic, Eigen::RowMajor>;
  using Matrix = Eigen::Matrix<T, Dynamic, Dynamic, Eigen::RowMajor>;
  using Row = Eigen::Array<T, 1, Dynamic>;
  using Column = Eigen::Array<T, Dynamic, 1>;
  using Positions = Eigen::Array<Index, Dynamic, 1>;
  const Index m = request.shape[0];
  const Index n = request.count / m;
  const auto input = [&](int nth, Index rows) {
    Array array(rows, request.count / rows);
    request.read_input(nth, array.data());
    return array;
  };
  const auto run = [&](const char* name, const auto& compute) {
    if (request.name != name) return;
    bench::report(compute, [](const auto& result) {
      return std::vector(result.data(), result.data() + result.size());
    });
  };
  const Array a = input(0, m);
  const Array b = input(1, request.name == "add_transposed" ? n : m);
  Array c = input(2, m);
  const Row row = b.row(0);
  const std::vector<bench::Size> rows = request.picked_rows();
  std::mt19937 generator(1);
  std::normal_distribution<T> normal;

  run("add", [&] { return Array(a + b); });
  run("add_into", [&]() -> const Array& { return c = a + b; });
  run("add_transposed", [&] { return Array(a + b.transpose()); });
  run("fused", [&] { return Array(a * b + c * 2); });
  run("add_row", [&] { return Array(a.rowwise() + row); });
  run("exp", [&] { return Array(a.exp()); });
  run("tanh", [&] { return Array(a.tanh()); });
  run("softmax", [&] {
    Array result(m, n);
    for (Index i = 0; i < m; ++i) {
      result.row(i) = (a.row(i) - a.row(i).maxCoeff()).exp();
      result.row(i) /= result.row(i).sum();
    }
    return result;
  });
  run("sum", [&] { return std::array{a.sum()}; });
  run("sum_axis0", [&] { return Row(a.colwise().sum()); });
  run("sum_axis1", [&] { return Column(a.rowwise().sum()); });
  run("var_axis0", [&] {
    const Row mean = a.colwise().mean();
    return Row((a.rowwise() - mean).square().colwise().mean());
  });
  run("argmax_axis0", [&] {
    Positions result(n);
    for (Index j = 0; j < n; ++j) a.col(j).maxCoeff(&result(j));
    return result;
  });
  run("argmax_axis1", [&] {
    Positions result(m);
    for (Index i = 0; i < m; ++i) a.row(i).maxCoeff(&result(i));
    return result;
  });
  run("transpose", [&] { return Array(a.transpose()); });
  run("channels_last", [&] {
    using Tensor = Eigen::Tensor<T, 4, Eigen::RowMajor>;
    const Eigen::TensorMap<const Tensor> images(a.data(), m, request.shape[1], request.shape[2],
                                                request.shape[3]);
    return Tensor(images.shuffle(std::array{0, 2, 3, 1}));
  });
  run("concat", [&] {
    Array result(m, 2 * n);
    result << a, b;
    return result;
  });
  run("take", [&] { return Array(a(rows, Eigen::all)); });
  run("to_float16", [&] { return a.template cast<Eigen::half>().eval(); });
  run("sort", [&] {
    Array result = a;
    std::sort(result.data(), result.data() + result.size());
    return result;
  });
  run("normal", [&] { return Array(Array::NullaryExpr(m, n, [&] { return normal(generator); })); });
  if (request.shape.size() == 2)
    return run("matmul", [&] { return Matrix(a.matrix() * b.matrix()); });
  run("matmul", [&] {
    const Index side = request.shape[1];
    Array result(m, n);
    for (Index i = 0; i < m; ++i) {
      Eigen::Map<Matrix>(&result(i, 0), side, side).noalias() =
          Eigen::Map<const Matrix>(&a(i, 0), side, side) *
          Eigen::Map<const Matrix>(&b(i, 0), side, side);
    }
    return result;
  });
}

}  // namespace

int main(int argc, char** argv) {
  const bench::Request request(argc, argv);
  request.is_double ? run_cases<double>(request) : run_cases<float>(request);
}
