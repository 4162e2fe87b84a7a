// A sample of gradients against PyTorch's, above all where conventions decide.
#include <doctest/doctest.h>

#include <complex>
#include <sstream>

#include "ndx/ndx.hpp"
#include "support/files.hpp"

namespace ndx::test {
namespace {

NDArray by_pytorch(const std::string& name) {
  const std::string text = read_file(NDX_PYTORCH_SAMPLE);
  std::istringstream numbers(text.substr(text.find('\n' + name + '\n') + name.size() + 2));
  std::vector<std::complex<double>> elements;
  for (double x = 0, y = 0; elements.size() < 9 && numbers >> x >> y;) elements.emplace_back(x, y);
  return array(elements, {3, 3});
}

#define CHECK_AS_PYTORCH(name, at, ...)                                           \
  CHECK_MESSAGE(allclose(grad([&](const NDArray& x) { return __VA_ARGS__; })(at), \
                         by_pytorch(name), 1e-10, 1e-11),                         \
                name)

TEST_CASE("gradients are PyTorch's") {
  const NDArray steps = arange(9.0).reshape({3, 3});
  const NDArray reals = sin(steps * steps) + 2 * eye(3);
  const NDArray complexes = reals + cos(steps) * std::complex(0.0, 1.0);
  const NDArray tied = array({{2.0, 2.0, 0.0}, {0.0, -1.0, 0.0}, {-1.0, 2.0, 3.0}});
  CHECK_AS_PYTORCH("abs of complex", complexes, sum(abs(x)));
  CHECK_AS_PYTORCH("analytic functions", complexes, sum(imag(exp(x) * log(x) + power(x, x))));
  CHECK_AS_PYTORCH("conj and angle", complexes, sum(real(conj(x) * x(0)) + angle(x)));
  CHECK_AS_PYTORCH("complex products", complexes, abs(sum(matmul(x, x.transpose()))));
  CHECK_AS_PYTORCH("complex determinant", complexes,
                   imag(linalg::det(x) + linalg::slogdet(x).sign));
  CHECK_AS_PYTORCH("complex solve", complexes, sum(abs(linalg::solve(x, x(0)))));
  const auto polar = [](const linalg::Svd& parts) { return matmul(parts.u, parts.vt); };
  CHECK_AS_PYTORCH("polar factor", complexes, sum(real(polar(linalg::svd(x)))));
  CHECK_AS_PYTORCH("eigenvectors", complexes, sum(power(abs(linalg::eig(x).vectors), 3)));
  CHECK_AS_PYTORCH("qr", reals, sum(abs(linalg::qr(x).q) + square(linalg::qr(x).r)));
  CHECK_AS_PYTORCH("cholesky", reals, sum(linalg::cholesky(matmul(x, x.transpose()))));
  CHECK_AS_PYTORCH("cross-entropy", reals, -mean(diagonal(log_softmax(tanh(matmul(x, x))))));
  CHECK_AS_PYTORCH("statistics", reals, sum(stddev(x, 0) * logsumexp(x, 1)) + quantile(x, 0.3));
  CHECK_AS_PYTORCH("ties of extremes", tied,
                   sum(max(x, 1)) + 3 * min(x) + sum(maximum(x, x(0)) * 0.25));
  CHECK_AS_PYTORCH("kinks", tied, sum(relu(x) + 2 * abs(x) + 4 * clip(x, -1, 2)));
  CHECK_AS_PYTORCH("zeros in products", tied,
                   sum(prod(x, 1)) + sum(cumprod(x, 0)) + sum(power(x, 0)));
  CHECK_AS_PYTORCH("norm of zeros", tied, linalg::norm(x - stop_gradient(x)) + sum(x));
  CHECK_AS_PYTORCH("ties in a sort", tied, sum(sort(x) * arange(3)));
  CHECK_AS_PYTORCH("second order", reals,
                   sum(square(grad([](const NDArray& v) { return sum(sin(matmul(v, v))); })(x))));
}

TEST_CASE("layers mean what PyTorch's do") {
  using namespace nn;
  const NDArray steps = arange(9.0).reshape({3, 3});
  const NDArray reals = sin(steps * steps) + 2 * eye(3);
  const NDArray tied = array({{2.0, 2.0, 0.0}, {0.0, -1.0, 0.0}, {-1.0, 2.0, 3.0}});
  CHECK_AS_PYTORCH("convolution", reals,
                   sum(sin(conv(x(new_axis), x(new_axis, new_axis, range(0, 2)),
                                {.stride = {1, 2}, .padding = 2, .dilation = {2, 1}}))));
  CHECK_AS_PYTORCH("ties in a pool", tied,
                   sum(exp(max_pool(x, {2, 2}, {.stride = 1, .padding = 1}))));
  CHECK_AS_PYTORCH(
      "last windows", reals,
      sum(sin(max_pool(x, {2, 2}, {.ceil_mode = true}) * avg_pool(x, {2, 2}, {.ceil_mode = true}) +
              avg_pool(x, {3, 3}, {.stride = 2, .padding = 1, .count_include_pad = false}) *
                  avg_pool(x, {2, 2}, {.padding = 1, .ceil_mode = true}))));
  CHECK_AS_PYTORCH("layers", reals,
                   sum(gelu(layer_norm(x, {.weight = x(0), .bias = x(1)})) * gelu(x, {true})));
  CHECK_AS_PYTORCH("short-time transform", reals,
                   sum(sin(istft(square(stft(x.flatten(), x.flatten()(range(3, 7)), {.hop = 2})),
                                 hamming(4, {.periodic = true}), {.hop = 2}))));
}

}  // namespace
}  // namespace ndx::test
