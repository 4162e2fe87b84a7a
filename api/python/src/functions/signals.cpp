// The submodules fft and nn, convolution and windows.
#include "functions/devices.hpp"
#include "functions/families.hpp"
#include "ndx/fft.hpp"
#include "ndx/nn.hpp"
#include "ndx/signal.hpp"

namespace ndx::python {

NDX_CHOICE(fft::Norm, {"backward", backward}, {"ortho", ortho}, {"forward", forward});
NDX_CHOICE(ConvolveMode, {"full", full}, {"same", same}, {"valid", valid});

namespace {

using MaybeIndex = std::optional<Index>;
using MaybeShape = const std::optional<Shape>&;
using MaybeNorm = std::optional<fft::Norm>;

void define_fft(const Scope& m) {
  const auto along_one = [&](const char* name, const char* doc,
                             NDArray (*transform)(In, const fft::Options&)) {
    m.def(text(name, "(x, n=None, axis=-1, norm='backward')"), doc,
          [transform](In x, MaybeIndex n, int axis, MaybeNorm norm) {
            return transform(x, {n, axis, norm.value_or(fft::Norm::backward)});
          });
  };
  along_one("fft", "The discrete Fourier transform along an axis.", fft::fft);
  along_one("ifft", "Its inverse.", fft::ifft);
  along_one("rfft", "The first n // 2 + 1 frequencies of real values.", fft::rfft);
  along_one("irfft", "The n real values that have those frequencies.", fft::irfft);
  along_one("hfft", "The real spectrum of a Hermitian signal, of which half is given.", fft::hfft);
  along_one("ihfft", "The inverse of hfft.", fft::ihfft);
  const auto along_several = [&](const char* name,
                                 NDArray (*transform)(In, const fft::NdOptions&)) {
    const std::string_view plain(name, std::string_view(name).size() - 1);
    const char* axes = std::string_view(name).ends_with('2') ? "the last two." : "all.";
    m.def(
        text(name, "(x, s=None, axes=None, norm='backward')"),
        text(plain, " along several axes, by default ", axes).c_str(),
        [transform](In x, MaybeShape sizes, const std::optional<Axes>& given, MaybeNorm norm) {
          return transform(x, {sizes.value_or(Shape()), given, norm.value_or(fft::Norm::backward)});
        });
  };
  along_several("fft2", fft::fft2);
  along_several("ifft2", fft::ifft2);
  along_several("rfft2", fft::rfft2);
  along_several("irfft2", fft::irfft2);
  along_several("fftn", fft::fftn);
  along_several("ifftn", fft::ifftn);
  along_several("rfftn", fft::rfftn);
  along_several("irfftn", fft::irfftn);
  const auto frequencies = [&](const char* name, const char* doc, NDArray (*make)(Index, double)) {
    m.def(text(name, "(n, d=1.0, dtype=None, device=None)"), doc,
          [name, make](Index n, double d, MaybeDType dtype, Device device) {
            if (dtype && !is_floating(*dtype))
              fail<DTypeError>(name, "the dtype is ", *dtype, "; give a floating one");
            return made_on(device, [&] { return with_dtype(make(n, d), dtype); });
          });
  };
  frequencies("fftfreq", "The frequencies of fft, for n samples that lie d apart.", fft::fftfreq);
  frequencies("rfftfreq", "The frequencies of rfft.", fft::rfftfreq);
  m.def("fftshift(x, axes=None)", "Rolls frequency 0 to the middle.",
        [](In x, const Axes& axes) { return fft::fftshift(x, axes); });
  m.def("ifftshift(x, axes=None)", "The inverse of fftshift.",
        [](In x, const Axes& axes) { return fft::ifftshift(x, axes); });
  m.quick("next_fast_len(n)", "The least length from n on that has no prime factor above 5.",
          [](Index n) { return fft::next_fast_len(n); });
}

void define_filters(const Scope& m) {
  m.def("convolve(a, b, mode='full')", "The convolution of arrays of one rank, as SciPy's.",
        [](In a, In b, ConvolveMode mode) { return convolve(a, b, mode); });
  // NumPy and SciPy differ in the default, so there is none.
  m.def("correlate(a, b, mode)", "convolve with b reversed and conjugated, as SciPy's.",
        [](In a, In b, ConvolveMode mode) { return correlate(a, b, mode); });
  const auto window = [&](const char* name, const char* doc,
                          NDArray (*make)(Index, const WindowOptions&)) {
    m.def(text(name, "(n, periodic=False, dtype='float64')"), doc,
          [make](Index n, bool periodic, DType dtype) {
            return make(n, {periodic, dtype});
          });
  };
  window("hanning", "Hann's window of n points.", hanning);
  window("hamming", "Hamming's window.", hamming);
  window("blackman", "Blackman's window.", blackman);
  window("bartlett", "The triangular window.", bartlett);
  m.def("kaiser(n, beta, periodic=False, dtype='float64')", "Kaiser's window.",
        [](Index n, double beta, bool periodic, DType dtype) {
          return kaiser(n, beta, {periodic, dtype});
        });
  m.def("stft(signal, window, hop=None, center=True)",
        "The rfft of each windowed frame, as (..., frequencies, frames).",
        [](In signal, In shape, MaybeIndex hop, bool center) {
          return stft(signal, shape, {.hop = hop, .center = center});
        });
  m.def("istft(spectra, window, hop=None, center=True, length=None)",
        "The signal whose stft is nearest.",
        [](In spectra, In shape, MaybeIndex hop, bool center, MaybeIndex length) {
          return istft(spectra, shape, {hop, center, length});
        });
}

void define_layers(const Scope& m) {
  m.def(
      "conv(images, filters, bias=None, stride=1, padding=0, dilation=1, groups=1)",
      "The responses of (batch, channels, positions...) to (filters, channels // groups, taps...).",
      [](In images, In filters, MaybeArray bias, const Shape& stride, const Shape& padding,
         const Shape& dilation, Index groups) {
        return nn::conv(images, filters, {stride, padding, dilation, groups, bias});
      });
  m.def("max_pool(images, window, stride=None, padding=0, dilation=1, ceil_mode=False)",
        "The greatest element of each window.",
        [](In images, const Shape& window, MaybeShape stride, const Shape& padding,
           const Shape& dilation, bool ceil_mode) {
          return nn::max_pool(images, window,
                              {stride.value_or(Shape()), padding, dilation, ceil_mode});
        });
  m.def("avg_pool(images, window, stride=None, padding=0, ceil_mode=False, count_include_pad=True)",
        "The mean of each window.",
        [](In images, const Shape& window, MaybeShape stride, const Shape& padding, bool ceil_mode,
           bool count_include_pad) {
          return nn::avg_pool(images, window,
                              {stride.value_or(Shape()), padding, 1, ceil_mode, count_include_pad});
        });
  m.def("gelu(x, approximate=False)", "x times the normal distribution function at x.",
        [](In x, bool approximate) { return nn::gelu(x, {approximate}); });
  m.def("layer_norm(x, axes=-1, weight=None, bias=None, eps=1e-5)",
        "The distances from the mean over the axes, in standard deviations.",
        [](In x, const Axes& axes, MaybeArray weight, MaybeArray bias, double eps) {
          return nn::layer_norm(x, {axes, weight, bias, eps});
        });
}

}  // namespace

void define_signals(const Scope& m) {
  define_fft(m.submodule("_fft", "The compiled part of ndx.fft."));
  define_filters(m);
  define_layers(m.submodule("_nn", "The compiled part of ndx.nn."));
}

}  // namespace ndx::python
