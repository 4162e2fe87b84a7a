// Transforms, filters, layers, and calculus on samples.
#include "gradients/table.hpp"

namespace ndx::test {

std::vector<Row> signal_rows() {
  const Argument images{Values::real, {2, 4, 5, 4}}, taps{Values::any, {2, 2}},
      real_line{Values::real, {4}}, triples{Values::any, {2, 3}}, samples{Values::real, {2, 16}};
  // clang-format off
  return {
      ROW("fft::fft", ON(grid), several(fft::fft(a), fft::fft(a, {5, 0, fft::Norm::ortho}))),
      ROW("fft::ifft", ON(grid), several(fft::ifft(a), fft::ifft(a, {3}))),
      ROW("fft::fft2", ON(block), fft::fft2(a)),
      ROW("fft::ifft2", ON(block), fft::ifft2(a)),
      ROW("fft::fftn", ON(block), fft::fftn(a, {.s = {2, 5}})),
      ROW("fft::ifftn", ON(block), fft::ifftn(a)),
      ROW("fft::rfft", ON(real_grid), several(fft::rfft(a), fft::rfft(a, {.axis = 0}))),
      ROW("fft::irfft", ON(grid), several(fft::irfft(a), fft::irfft(a, {7}), fft::irfft(a, {3}))),
      ROW("fft::rfft2", ON(real_block), fft::rfft2(a)),
      ROW("fft::irfft2", ON(block), fft::irfft2(a)),
      ROW("fft::rfftn", ON(real_block), fft::rfftn(a, {.s = {3, 5}})),
      ROW("fft::irfftn", ON(block), fft::irfftn(a, {.s = {2, 3, 5}})),
      ROW("fft::hfft", ON(grid), fft::hfft(a)),
      ROW("fft::ihfft", ON(real_grid), fft::ihfft(a)),
      ROW("fft::fftshift", ON(grid), fft::fftshift(a)),
      ROW("fft::ifftshift", ON(grid), fft::ifftshift(a)),
      ROW("convolve", ON(grid, taps), several(convolve(a, b), convolve(a, b, ConvolveMode::same),
          convolve(b, a, ConvolveMode::valid))),
      ROW("correlate", ON(grid, taps), correlate(a, b)),
      ROW("stft", ON(samples, real_line), stft(a, b)),
      ROW("istft", ON(block), istft(a, hamming(4))),
      ROW("nn::conv", ON(images, Argument{Values::real, {4, 2, 2, 3}}, real_line),
          nn::conv(a, b, {.stride = {2, 1}, .padding = 1, .dilation = {2, 1}, .groups = 2,
                          .bias = c})),
      ROW("nn::conv of a line", ON(block, Argument{Values::any, {2, 3, 2}}), nn::conv(a, b)),
      ROW("nn::max_pool", ON(images), several(nn::max_pool(a, 2),
          nn::max_pool(a, 3, {.stride = 2, .padding = 1, .ceil_mode = true}))),
      ROW("nn::avg_pool", ON(images), several(nn::avg_pool(a, 2),
          nn::avg_pool(a, 3, {.stride = 2, .padding = 1, .count_include_pad = false}))),
      ROW("nn::gelu", ON(real_grid), several(nn::gelu(a), nn::gelu(a, {.approximate = true}))),
      ROW("nn::layer_norm", ON(real_grid, real_line, real_line),
          nn::layer_norm(a, {.weight = b, .bias = c})),
      ROW("interp", ON(real_grid, real_line, line), interp(a, sort(b), c)),
      ROW("gradient", ON(grid, real_line), several(gradient(a, {.axis = 0}),
          gradient(a, {.x = arange(4) + tanh(b) / 4, .axis = 1, .edge_order = 2}))),
      ROW("trapezoid", ON(grid, real_line), several(trapezoid(a), trapezoid(a, {.x = b}))),
      ROW("unwrap", ON(real_grid), unwrap(a, {.period = 1})),
      ROW("polyfit", ON(real_line, real_line), polyfit(arange(4) + tanh(a) / 4, b, 2)),
      ROW("polyval", ON(line, grid), polyval(a, b)),
      ROW("polyder", ON(line), polyder(a)),
      ROW("polyint", ON(line), polyint(a)),
      ROW("roots", ON(line), sum(exp(roots(concat({ones({1}), a}))))),
      ROW("vander", ON(line), vander(a, 3)),
      ROW("cross", ON(triples, triples), cross(a, b)),
      ROW("ptp", ON(real_grid), ptp(a, 0)),
      ROW("deg2rad", ON(real_grid), deg2rad(a)),
      ROW("rad2deg", ON(real_grid), rad2deg(a)),
      ROW("sinc", ON(real_grid), sinc(a)),
      ROW("heaviside", ON(real_grid), heaviside(a, 0.5) * a),
      ROW("histogram2d", ON(real_line), histogram2d(arange(4), arange(4), 2, {.weights = a}).counts),
      ROW("union1d", ON(real_grid, real_line), union1d(a, b)),
      ROW("intersect1d", ON(real_grid), intersect1d(a, a(0))),
      ROW("setdiff1d", ON(real_grid, real_line), setdiff1d(a, b)),
      ROW("setxor1d", ON(real_grid, real_line), setxor1d(a, b)),
      ROW("NDArray::begin", ON(grid), sin(*a.begin())),
  };
  // clang-format on
}

}  // namespace ndx::test
