// Windows, and the short-time transform.
#include <cmath>
#include <numbers>

#include "array/residence.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/arranging.hpp"
#include "ndx/creation.hpp"
#include "ndx/fft.hpp"
#include "ndx/fuse.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"
#include "ndx/products.hpp"
#include "ndx/reductions.hpp"
#include "ndx/signal.hpp"
#include "ndx/views.hpp"
#include "ops/operands.hpp"
#include "ops/signal/primitives.hpp"

namespace ndx {
namespace {

/// `shape` is given the places, from -1 at one end to 1 at the other.
template <class Formula>
NDArray window_of(std::string_view operation, Index n, const WindowOptions& options,
                  Formula shape) {
  if (n < 0) fail<ValueError>(operation, "n is ", n, "; it must be at least 0");
  if (!is_floating(options.dtype))
    fail<DTypeError>(operation, "cannot make ", options.dtype, "; use a floating dtype");
  if (n <= 1) return ones({n}, options.dtype);
  const auto span = static_cast<double>(options.periodic ? n : n - 1);
  return fuse([&] {
    return as_dtype(shape((2 * arange(n, DType::float64) - span) / span), options.dtype);
  })();
}

NDArray cosine(const NDArray& place, int half_turns) {
  return cos(place * (half_turns * std::numbers::pi));
}

/// The Bessel function I0 by its series, with enough terms for arguments up to `most`.
NDArray bessel_i0(const NDArray& squared, double most) {
  NDArray sum = ones_like(squared);
  for (auto k = static_cast<int>(most / 2 + 4.5 * std::sqrt(most)) + 8; k > 0; --k)
    sum = 1 + sum * squared * (0.25 / k / k);
  return sum;
}

struct Framing {
  Framing(std::string_view operation, const NDArray& window, const StftOptions& options)
      : n(window.size()),
        hop(options.hop.value_or(std::max<Index>(n / 4, 1))),
        margin(options.center ? n / 2 : 0) {
    if (window.rank() != 1 || n == 0)
      fail<ShapeError>(operation, "the window has shape ", window.shape(),
                       "; give a vector that is not empty");
    require_real(operation, window.dtype());
    if (hop < 1) fail<ValueError>(operation, "hop is ", hop, "; it must be at least 1");
  }

  Index n, hop, margin;
};

/// Adds up frames (..., count, n) that start `hop` apart.
NDArray overlap_and_add(const NDArray& frames, Index hop) {
  const Index count = frames.size(-2), n = frames.size(-1), hops = divide_up(n, hop);
  const Shape batch = sub_shape(frames.shape(), 0, frames.rank() - 2);
  const NDArray sums = zeros(joined(batch, {count + hops - 1, hop}), frames.dtype());
  for (Index k = 0; k < hops; ++k) {
    const Index width = std::min(hop, n - k * hop);
    sums(ellipsis, range(k, k + count), range(0, width)) +=
        frames(ellipsis, range(k * hop, k * hop + width));
  }
  return sums.reshape(joined(batch, (count + hops - 1) * hop))(ellipsis,
                                                               range(0, (count - 1) * hop + n));
}

}  // namespace

NDArray hanning(Index n, const WindowOptions& options) {
  return window_of("hanning", n, options,
                   [](const NDArray& x) { return 0.5 + 0.5 * cosine(x, 1); });
}

NDArray hamming(Index n, const WindowOptions& options) {
  return window_of("hamming", n, options,
                   [](const NDArray& x) { return 0.54 + 0.46 * cosine(x, 1); });
}

NDArray blackman(Index n, const WindowOptions& options) {
  // The second cosine follows from the first.
  return window_of("blackman", n, options, [](const NDArray& x) {
    const NDArray first = cosine(x, 1);
    return (1 + first) * (0.34 + 0.16 * first);
  });
}

NDArray bartlett(Index n, const WindowOptions& options) {
  return window_of("bartlett", n, options, [](const NDArray& x) { return 1 - abs(x); });
}

NDArray kaiser(Index n, double beta, const WindowOptions& options) {
  if (!(std::abs(beta) <= 700))
    fail<ValueError>("kaiser", "beta is ", beta, "; it must be at most 700 in magnitude");
  return window_of("kaiser", n, options, [beta = std::abs(beta)](const NDArray& x) {
    const auto peak = bessel_i0(scalar(beta * beta), beta).item<double>();
    return bessel_i0((1 - x) * (1 + x) * (beta * beta), beta) / peak;
  });
}

NDArray stft(const NDArray& signal, const NDArray& window, const StftOptions& options) {
  const Framing framing("stft", window, options);
  require_real("stft", signal.dtype());
  if (signal.rank() == 0 || signal.size(-1) + 2 * framing.margin < framing.n ||
      signal.size(-1) <= framing.margin) {
    fail<ShapeError>("stft", "a signal of shape ", signal.shape(), " is too short for a window of ",
                     framing.n, " points; use a shorter window");
  }
  const DType real = transform_precision(signal.dtype());
  std::vector<std::pair<Index, Index>> margins(signal.rank());
  margins.back() = {framing.margin, framing.margin};
  const NDArray padded = options.center ? pad(as_dtype(signal, real), margins, PadMode::reflect)
                                        : as_dtype(signal, real);
  const NDArray frames =
      sliding_window_view(padded, {framing.n}, -1)(ellipsis, range(0, none, framing.hop), all);
  const NDArray windowed = allocate("stft", frames.shape(), real);
  multiply(frames, as_dtype(window, real), windowed);
  return matrix_transpose(fft::rfft(windowed));
}

NDArray istft(const NDArray& spectra, const NDArray& window, const StftOptions& options) {
  const Framing framing("istft", window, options);
  if (spectra.rank() < 2 || spectra.size(-2) != framing.n / 2 + 1 || spectra.size(-1) == 0) {
    fail<ShapeError>("istft", "the spectra have shape ", spectra.shape(), "; a window of ",
                     framing.n, " points needs (..., ", framing.n / 2 + 1, ", frames)");
  }
  if (options.length.value_or(0) < 0)
    fail<ValueError>("istft", "length is ", *options.length, "; it must be at least 0");
  if (framing.hop > framing.n)
    fail<ValueError>("istft", "a hop of ", framing.hop, " leaves gaps between windows of ",
                     framing.n, " points; use a shorter one");
  const Beside beside(spectra);
  const NDArray weights = as_dtype(window, transform_precision(spectra.dtype()));
  const NDArray sums = overlap_and_add(
      fft::irfft(matrix_transpose(spectra), {.n = framing.n}) * weights, framing.hop);
  const Index length = options.length.value_or(sums.size(-1) - 2 * framing.margin);
  const Range kept = range(framing.margin, framing.margin + length);
  const NDArray cover = overlap_and_add(
      broadcast_to(square(weights), {spectra.size(-1), framing.n}), framing.hop)(kept);
  if (any_of(cover < 1e-11)) {
    fail<ValueError>("istft", "with a hop of ", framing.hop,
                     " some samples lie under no window; use a shorter hop, center, or a window "
                     "whose ends are not 0");
  }
  Shape after = filled_shape(sums.rank(), 0);
  after[-1] = length - cover.size();
  return extended("istft", sums(ellipsis, kept) / cover, filled_shape(sums.rank(), 0), after);
}

}  // namespace ndx
