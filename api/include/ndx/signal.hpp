/// \file
/// Convolution, windows and the short-time transform. docs/reference/signals.md is the guide.
#pragma once

#include <optional>

#include "ndx/ndarray.hpp"

namespace ndx {

/// Which part of a convolution to give.
enum class ConvolveMode {
  full,   ///< Wherever the two overlap.
  same,   ///< The middle of that, in the shape of the first.
  valid,  ///< Wherever one lies within the other.
};

/// The convolution of two arrays of one rank, as `scipy.signal.convolve`, in their common dtype.
/// Integers are exact, or wrap. A NaN or an infinity reaches only the results that it is a term of.
NDX_API NDArray convolve(const NDArray& a, const NDArray& b, ConvolveMode = ConvolveMode::full);
/// The same with `b` reversed and conjugated, as `scipy.signal.correlate`.
NDX_API NDArray correlate(const NDArray& a, const NDArray& b, ConvolveMode = ConvolveMode::full);

/// Options of the windows.
struct WindowOptions {
  /// Whether it is one period, as stft wants: a symmetric window of one more point, less the last.
  bool periodic = false;
  DType dtype = DType::float64;  ///< A floating one.
};

/// NumPy's windows of `n` points.
/// \{
NDX_API NDArray hanning(Index n, const WindowOptions& = {});
NDX_API NDArray hamming(Index n, const WindowOptions& = {});
NDX_API NDArray blackman(Index n, const WindowOptions& = {});
NDX_API NDArray bartlett(Index n, const WindowOptions& = {});
NDX_API NDArray kaiser(Index n, double beta, const WindowOptions& = {});
/// \}

/// Options of stft and istft.
struct StftOptions {
  std::optional<Index> hop = {};  ///< From frame to frame; by default a quarter of the window.
  /// Whether frame k is centred on sample `k * hop`, the signal being reflected at its ends.
  bool center = true;
  /// Only for istft: the length to which the signal is cut, or padded with zeros.
  std::optional<Index> length = {};
};

/// The rfft of each windowed frame along the last axis of a real signal, as `torch.stft`. The
/// result is (..., frequencies, frames), in the signal's precision.
NDX_API NDArray stft(const NDArray& signal, const NDArray& window, const StftOptions& = {});
/// The signal whose stft is nearest to the given one. A ValueError if the windows leave a gap.
NDX_API NDArray istft(const NDArray& spectra, const NDArray& window, const StftOptions& = {});

}  // namespace ndx
