// What the comparison with NumPy is too small to reach: long transforms, and filters that take the
// transformed way.
#include <ndx/ndx.hpp>
#include <numbers>

#include "support/errors.hpp"
#include "support/host_scope.hpp"
#include "support/plain.hpp"
#include "support/scoped_threads.hpp"
#include "support/seed.hpp"

namespace ndx::test {
namespace {

Exact frequency_of(const std::vector<Exact>& values, Index k) {
  const Index n = std::ssize(values);
  const auto root = [&](Index j) {
    return std::polar(1.0L, -2 * std::numbers::pi_v<long double> * (j * k % n) / n);
  };
  Exact total = 0, turn = 1;
  const Exact step = root(1);
  for (Index j = 0; j < n; ++j, turn *= step)
    total += values[j] * (j % 64 == 0 ? turn = root(j) : turn);
  return total;
}

TEST_CASE("long transforms of every kind of length agree with the definition") {
  const HostScope host;
  SEEDED_GENERATOR(generator);
  Random random(generator());
  for (const Index n :
       {1 << 12, 1 << 17, 59'049, 44'100, 30'030, 65'537, 2 * 10'007, 97 * 101, 7 * 2048}) {
    for (const DType dtype : {DType::float32, DType::float64}) {
      INFO(n, " of ", dtype);
      const double eps = dtype == DType::float32 ? 0x1p-23 : 0x1p-52;
      const NDArray x = random.normal({n}, 0, 1, dtype), z = x + flip(x) * std::complex(0.0, 0.5);
      const NDArray half = fft::rfft(x), whole = fft::fft(z);
      const Index k = static_cast<Index>(generator() % (n / 2));
      CHECK(std::abs(plain_values(half(k))[0] - frequency_of(plain_values(x), k)) <
            8 * eps * std::sqrt(n));
      CHECK(std::abs(plain_values(whole(n - 1 - k))[0] - frequency_of(plain_values(z), n - 1 - k)) <
            8 * eps * std::sqrt(n));
      CHECK(linalg::norm(fft::irfft(half, {n}) - x).item<double>() < 5 * eps * std::sqrt(n));
      CHECK(linalg::norm(fft::ifft(whole) - z).item<double>() < 5 * eps * std::sqrt(n));
      const ScopedThreads threads(3);
      CHECK(array_equal(fft::fft(z), whole));
      CHECK(allclose(fft::fft(stack({z, z, -z}, 1), {.axis = 0})(all, 2), -whole, 0,
                     16 * eps * std::sqrt(n)));
    }
  }
}

TEST_CASE("a NaN in one line of a batch stays there") {
  for (const Index n : {16, 15, 101}) {
    const NDArray x = ones({20, n});
    x(3, 2) = NAN;
    CHECK(holds(flatnonzero(any_of(isnan(fft::rfft(x)), 1)), {1}, {3}));
    CHECK(holds(flatnonzero(any_of(isnan(fft::irfft(x)), 1)), {1}, {3}));
  }
}

TEST_CASE("long filters keep integers exact and a NaN local") {
  const HostScope host;
  SEEDED_GENERATOR(generator);
  Random random(generator());
  for (const Index most : {Index{3}, Index{1} << 24, INT64_MAX}) {
    const NDArray a = random.integers({60'000}, -most, most),
                  b = random.integers({30'000}, -most, most);
    const Range some = range(none, none, 1000);
    CHECK(array_equal(correlate(a, b, ConvolveMode::valid)(some),
                      matmul(sliding_window_view(a, {30'000})(some), b)));
  }
  for (const auto& [shape, taps] :
       {std::pair<Shape, Shape>{{60'000}, {700}}, {{300, 280}, {41, 33}}}) {
    const NDArray a = random.integers(shape, -9, 10), b = random.integers(taps, 1, 10);
    const NDArray windows = sliding_window_view(a, taps), x = a.astype(DType::float64);
    const NDArray expected =
        tensordot(windows(range(none, none, 20)), b, static_cast<int>(taps.size()));
    CHECK(allclose(correlate(x, b, ConvolveMode::valid)(range(none, none, 20)), expected, 0, 1e-9));
    const NDArray clean = convolve(x, b);
    for (const double odd : {NAN, -INFINITY}) {
      x.ravel()(x.size() / 2 + 100) = odd;
      const NDArray result = convolve(x, b), reached = !isfinite(result);
      CHECK(array_equal(result[reached], full({b.size()}, odd), true));
      CHECK(allclose(result[!reached], clean[!reached], 0, 1e-9));
    }
  }
}

TEST_CASE("the middle of a transformed convolution has the first array's shape") {
  const HostScope host;
  const NDArray middle = convolve(ones({1, 1000}), ones({3, 1000}), ConvolveMode::same);
  CHECK(middle.shape() == Shape{1, 1000});
  CHECK(allclose(middle, 1000 - abs(arange(1000) - 500), 0, 1e-9));
  const NDArray tall = convolve(ones({3000, 1}), ones({30'000, 2}), ConvolveMode::same);
  CHECK((tall.shape() == Shape{3000, 1} && allclose(tall, 3000, 0, 1e-9)));
}

TEST_CASE("large numbers are not lost") {
  CHECK(holds(polyval(array({1, 0, 0}), 100'000), {}, {1e10}));
  const NDArray times = array<Index>({1'700'000'000'000'000'001, 1'700'000'001'000'000'127});
  CHECK(holds(histogram2d(times, arange(2), 2).counts, {2, 2}, {1, 0, 0, 1}));
  const NDArray years = arange(1990.0, 2025.0);
  CHECK(allclose(polyfit(years, square(years - 2000), 2, {.rcond = 1e-10}),
                 array({1.0, -4000.0, 4e6}), 1e-8, 0));
  CHECK(fft::irfftn(ones({2, 5}), {.s = {-1, -1}}).shape() == Shape{2, 5});
}

TEST_CASE("the short-time transform finds a tone, and is undone") {
  const NDArray tone = cos(arange(400.0) * (2 * std::numbers::pi * 5 / 32)),
                window = hanning(32, {.periodic = true});
  const NDArray spectra = stft(tone, window);
  CHECK(spectra.shape() == Shape{17, 51});
  CHECK(allclose(abs(spectra(range(3, 8), 20)), array({0, 4, 8, 4, 0}), 0, 1e-12));
  CHECK(allclose(istft(spectra, window, {.length = 400}), tone, 0, 1e-14));
  CHECK_ERROR(ValueError, istft(spectra, window, {.hop = 32}), "istft");
}

TEST_CASE("transforms and layers join a fused function") {
  const NDArray x = Random(1).normal({2, 3, 8, 8}), w = Random(2).normal({4, 3, 3, 3});
  const auto function = [&](const NDArray& v) {
    return nn::layer_norm(
               nn::max_pool(nn::gelu(nn::conv(fft::irfft(fft::rfft(v + 1) * 2), w)), 2)) +
           1;
  };
  CHECK(allclose(fuse(function)(x), function(x), 1e-12, 1e-12));
}

TEST_CASE("roots are those that made the polynomial") {
  CHECK(allclose(sort(roots(array({0, 1, -6, 11, -6, 0}))), array({0, 1, 2, 3}), 0, 1e-13));
}

TEST_CASE("bad arguments are named") {
  const NDArray x = zeros({1, 4, 5, 5});
  CHECK_ERROR(ValueError, fft::fft(x, {0}), "fft", "0");
  CHECK_ERROR(DTypeError, fft::rfft(fft::fft(x)), "rfft", "complex128");
  CHECK_ERROR(ShapeError, convolve(x, x(0)), "convolve", "(4, 5, 5)");
  CHECK_ERROR(ShapeError, nn::conv(x, zeros({2, 3, 3, 3})), "conv", "(2, 3, 3, 3)");
  CHECK_ERROR(Error, nn::conv(x, zeros({2, 4, 7, 3})), "conv", "7");
  CHECK_ERROR(ValueError, nn::conv(x, zeros({2, 4, 3, 3}), {.stride = 0}), "stride");
  CHECK_ERROR(ValueError, nn::max_pool(x, 2, {.padding = 2}), "padding");
  CHECK_ERROR(ValueError, interp(1, array({2, 1}), array({0, 0})), "interp", "xp");
}

}  // namespace
}  // namespace ndx::test
