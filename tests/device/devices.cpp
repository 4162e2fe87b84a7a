#include "device/devices.hpp"

#include <cstdlib>

namespace ndx::test {
namespace {

// The suite's main() reads it.
[[maybe_unused]] const int chosen = setenv("NDX_TEST_DEVICE", both_devices[0], 1);

template <class Write>
NDArray written(const NDArray& a, Write write) {
  NDArray b = a.copy();
  write(b);
  return b;
}

}  // namespace

#define SAMPLE(...)                                                       \
  {                                                                       \
#__VA_ARGS__, [](const NDArray& a) -> NDArray { return __VA_ARGS__; } \
  }
#define WRITE(...)                                                                              \
  {                                                                                             \
#__VA_ARGS__, [](const NDArray& a) { return written(a, [&](NDArray& b) { __VA_ARGS__; }); } \
  }

const std::vector<Sample>& samples() {
  static const std::vector<Sample> every = {
      SAMPLE(a + 1),
      SAMPLE(a * a.transpose()),
      SAMPLE(exp(a)),
      SAMPLE(where(a > 1, a, -1)),
      SAMPLE(clip(a, 0, 2)),
      SAMPLE(round(a, 1)),
      SAMPLE(round(a.astype(DType::int32) * 17, -1)),
      SAMPLE(isclose(a, 1)),
      SAMPLE(power(a.astype(DType::int64), 2)),
      SAMPLE(imag(a)),
      SAMPLE(convert_data_ex(a * 1e300, DType::float32)),
      SAMPLE(fuse([](auto x) { return x * x + 1; })(a)),
      SAMPLE(fuse([](auto x) { return sum(x * x, 0); })(a)),
      SAMPLE(fuse([](auto x) { return round(x, 1) + x; })(a)),
      SAMPLE(vectorize([](double x) { return x + 1; })(a)),
      SAMPLE(a.copy(Order::f)),
      SAMPLE(a.astype(DType::float16)),
      SAMPLE(a.transpose().flatten()),
      SAMPLE(zeros_like(a)),
      SAMPLE(full_like(a, 2)),
      SAMPLE(sum(a, 0)),
      SAMPLE(prod(a)),
      SAMPLE(mean(a, 1)),
      SAMPLE(stddev(a * 1e200)),
      SAMPLE(argmax(a, 1)),
      SAMPLE(count_nonzero(a)),
      SAMPLE(any_of(a)),
      SAMPLE(logsumexp(a, 0)),
      SAMPLE(nanvar(a)),
      SAMPLE(nanargmin(a)),
      SAMPLE(softmax(a)),
      SAMPLE(log_softmax(a, 0)),
      SAMPLE(cumsum(a, 0)),
      SAMPLE(nancumprod(a)),
      SAMPLE(diff(a, 2)),
      SAMPLE(average({a, a * 3})),
      SAMPLE(take(a, array({3, 0}).to_host(), 1)),
      SAMPLE(NDArray(a[a > 1])),
      SAMPLE(take_along_axis(a, argsort(a))),
      SAMPLE(nonzero(a > 1)[1]),
      SAMPLE(argwhere(a > 1)),
      SAMPLE(pull_rows(a, 1, {2, 2})),
      SAMPLE(unravel_index(argmax(a), a.shape())[0]),
      SAMPLE(concat({a, a}, 1)),
      SAMPLE(stack({a, a})),
      SAMPLE(append_bias({a(0)})),
      SAMPLE(repeat(a, 2, 0)),
      SAMPLE(repeat(a, array({1, 0, 2, 1}).to_host(), 1)),
      SAMPLE(tile(a, {2, 1})),
      SAMPLE(roll(a, 3)),
      SAMPLE(pad(a, 1)),
      SAMPLE(pad(a, 5, PadMode::reflect)),
      SAMPLE(diag(a(0))),
      SAMPLE(tril(a)),
      SAMPLE(meshgrid({a(0), a(1)})[0]),
      SAMPLE(sort(a, 0)),
      SAMPLE(argsort(a)),
      SAMPLE(top_k(a, 2).values),
      SAMPLE(searchsorted(sort(a(0)), a)),
      SAMPLE(isin(a, a(0))),
      SAMPLE(unique(a)),
      SAMPLE(unique_all(a).inverse_indices),
      SAMPLE(median(a, 1)),
      SAMPLE(nanquantile(a, 0.3)),
      SAMPLE(histogram(a, 3).counts),
      SAMPLE(histogram(a, 3).edges),
      SAMPLE(bincount(argmax(a, 0))),
      SAMPLE(cov(a)),
      SAMPLE(corrcoef(a)),
      SAMPLE(Random(1).permutation(a)),
      SAMPLE(Random(1).choice(a, {3})),
      SAMPLE(matmul(a, a)),
      SAMPLE(matmul(a.astype(DType::int32), a(0).astype(DType::int32))),
      SAMPLE(dot(a(0), a(1))),
      SAMPLE(kron(a, a)),
      SAMPLE(einsum("ij,jk,kl->il", {a, a, a})),
      SAMPLE(trace(a)),
      SAMPLE(linalg::solve(a, a(0))),
      SAMPLE(linalg::solve_triangular(a, a, Uplo::lower)),
      SAMPLE(linalg::inv(a)),
      SAMPLE(linalg::det(a)),
      SAMPLE(linalg::slogdet(a).logabsdet),
      SAMPLE(linalg::matrix_power(a, 0)),
      SAMPLE(linalg::lu(a).p),
      SAMPLE(linalg::lu(a).l),
      SAMPLE(linalg::qr(a).r),
      SAMPLE(linalg::cholesky(a)),
      SAMPLE(linalg::svdvals(a)),
      SAMPLE(linalg::eigvalsh(a)),
      SAMPLE(abs(linalg::eigvals(a))),
      SAMPLE(linalg::lstsq(a, a(0)).x),
      SAMPLE(linalg::pinv(a)),
      SAMPLE(linalg::matrix_rank(a)),
      SAMPLE(linalg::cond(a)),
      SAMPLE(linalg::norm(a)),
      SAMPLE(linalg::norm(a, 1)),
      SAMPLE(sparse::matmul(sparse::Csr(a), a)),
      SAMPLE(abs(fft::fft2(a))),
      SAMPLE(fft::irfft(fft::rfft(a, {5}))),
      SAMPLE(convolve(a, a, ConvolveMode::same)),
      SAMPLE(istft(stft(a.flatten(), a(0)), a(0))),
      SAMPLE(nn::conv(a.reshape({1, 2, 8}), a.reshape({4, 2, 2}))),
      SAMPLE(nn::max_pool(a, {2, 2})),
      SAMPLE(nn::layer_norm(a)),
      SAMPLE(interp(a, sort(a(0)), a(1))),
      SAMPLE(gradient(a(0))),
      SAMPLE(polyfit(a(0), a(1), 2)),
      SAMPLE(setxor1d(a, a(0))),
      SAMPLE(lexsort({a(0), a(1)})),
      SAMPLE(histogram2d(a(0), a(1), 2).counts),
      WRITE(b += b.transpose()),
      WRITE(b(all, 1) = 7),
      WRITE(b(range(1, 4)) = b(range(0, 3))),
      WRITE(b[a > 1] = 0),
      WRITE(b[array({1, 1}).to_host()] = a(range(0, 2))),
      WRITE(scatter_update(ScatterOp::add, b, array({1, 1}).to_host(), a(range(0, 2)), 1)),
      WRITE(sum(a, 0, b(all, 2))),
      WRITE(matmul(b, a, b)),
      WRITE(sort_in_place(b)),
      WRITE(Random(1).fill_normal(b(all, 0))),
      WRITE(Random(1).shuffle(b)),
      WRITE(accumulate(b, {a, a})),
  };
  return every;
}

NDArray sample_matrix() {
  return array({{9., 1., 2., .5}, {1., 8., .25, 3.}, {2., .25, 7., 1.5}, {.5, 3., 1.5, 6.}})
      .to_host();
}

}  // namespace ndx::test
