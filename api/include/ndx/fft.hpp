/// \file
/// Discrete Fourier transforms of any length, as `numpy.fft`. docs/reference/signals.md is the
/// guide.
///
/// float32, complex64 and the half types are transformed in single precision, and all else in
/// double.
#pragma once

#include <optional>

#include "ndx/ndarray.hpp"

namespace ndx::fft {

/// Which direction is divided by the length; with `ortho`, both are by its root.
enum class Norm { backward, ortho, forward };

/// For a transform along one axis.
struct Options {
  /// The length of the transform, to which the input is cut or padded with zeros. Where the result
  /// is real, it is the result's, and by default even.
  std::optional<Index> n = {};
  int axis = -1;               ///< Along which it runs.
  Norm norm = Norm::backward;  ///< How it is scaled.
};

/// For one along several.
struct NdOptions {
  Shape s = {};  ///< As `n`, for each axis; -1 keeps the input's size.
  /// By default the last ones: as many as `s` has, or else two, or for the n-forms all.
  std::optional<Axes> axes = {};
  Norm norm = Norm::backward;  ///< How it is scaled.
};

/// The transform, and its inverse.
/// \{
NDX_API NDArray fft(const NDArray&, const Options& = {});
NDX_API NDArray ifft(const NDArray&, const Options& = {});
NDX_API NDArray fft2(const NDArray&, const NdOptions& = {});
NDX_API NDArray ifft2(const NDArray&, const NdOptions& = {});
NDX_API NDArray fftn(const NDArray&, const NdOptions& = {});
NDX_API NDArray ifftn(const NDArray&, const NdOptions& = {});
/// \}

/// The same between real values and the first `n / 2 + 1` frequencies along the last of the axes.
/// \{
NDX_API NDArray rfft(const NDArray&, const Options& = {});
NDX_API NDArray irfft(const NDArray&, const Options& = {});
NDX_API NDArray rfft2(const NDArray&, const NdOptions& = {});
NDX_API NDArray irfft2(const NDArray&, const NdOptions& = {});
NDX_API NDArray rfftn(const NDArray&, const NdOptions& = {});
NDX_API NDArray irfftn(const NDArray&, const NdOptions& = {});
/// \}

/// The real spectrum of a Hermitian signal, of which half is given, and the inverse.
/// \{
NDX_API NDArray hfft(const NDArray&, const Options& = {});
NDX_API NDArray ihfft(const NDArray&, const Options& = {});
/// \}

/// The frequencies of the results of fft and of rfft, for `n` samples that lie `d` apart.
/// \{
NDX_API NDArray fftfreq(Index n, double d = 1);
NDX_API NDArray rfftfreq(Index n, double d = 1);
/// \}

/// Rolls frequency 0 to the middle, and back.
/// \{
NDX_API NDArray fftshift(const NDArray&, const Axes& = all);
NDX_API NDArray ifftshift(const NDArray&, const Axes& = all);
/// \}

/// The least length from `n` on that has no prime factor above 5. Those are the fastest.
NDX_API Index next_fast_len(Index n);

}  // namespace ndx::fft
