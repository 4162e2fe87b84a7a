/// \file
/// The primitives for signals and images. Results repeat from run to run.
#pragma once

#include "ndx/abi/primitives.hpp"

namespace ndx::abi {

/// A discrete Fourier transform, without any division by its length.
enum class Transform : std::int32_t {
  forward,   ///< complex to complex, with `exp(-2 pi i j k / n)`
  backward,  ///< the same with the conjugate factors
  /// `forward` of real elements. The last of the axes keeps only its first `n / 2 + 1` results.
  real_forward,
  /// `backward` along the other axes, and then along the last from such a half to real results. It
  /// takes the first element of that half as real, and if n is even the last too.
  real_backward
};

/// Transforms the only input into the only output, which has its shape but for a halved axis. Both
/// have the precision of float32, or both of float64. The error grows with the logarithm of the
/// length. A NaN or an infinity may spoil the whole of its own transform, and no other.
struct Fft {
  Transform kind;  ///< which says the side that is real, if any
  std::uint64_t
      axes;      ///< bit k is set if axis k is transformed; at least one is, and none is empty
  double scale;  ///< multiplies every result
};

/// How a window moves along one axis of the images.
struct ConvAxis {
  Int stride;    ///< from one window to the next; at least 1
  Int dilation;  ///< from one tap to the next; at least 1
  Int padding;   ///< how far before the image the first window starts; it may be negative
};

/// Which of X, W and Y is the output. The other two are the inputs, in that order.
enum class ConvTarget : std::int32_t { images, filters, responses };

/// Relates images X (n, c, p...), filters W (f, c / groups, r...) and responses Y (n, f, t...),
/// with at least one axis of p, r and t. The channels and the filters are each cut into `groups`
/// runs, and a filter meets the channels of its own run. Along each axis, tap r of window t meets
/// position `p = t * stride + r * dilation - padding`.
///
/// Each element of the output is the sum of the products of the two inputs over all such meetings.
/// Nothing is conjugated, so the other two targets are the transposes of `responses`. A position
/// outside the image holds 0, whose terms may be left out.
///
/// The arrays share one of int64, float32, float64, complex64 and complex128. Integers wrap.
struct Conv {
  ConvTarget target;     ///< what is written
  Int groups;            ///< at least 1; it divides c and f
  const ConvAxis* axes;  ///< one for each axis of p
};

}  // namespace ndx::abi
