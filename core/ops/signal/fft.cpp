#include "ndx/fft.hpp"

#include <cmath>

#include "base/message.hpp"
#include "base/shapes.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/arranging.hpp"
#include "ndx/creation.hpp"
#include "ndx/views.hpp"
#include "ops/copying.hpp"
#include "ops/signal/primitives.hpp"
#include "primitives/lengths.hpp"

namespace ndx::fft {
namespace {

using abi::Transform;

/// The axes are resolved, and `lengths` has one for each, or -1. `is_inverse` decides the scale.
NDArray transform(std::string_view operation, Transform kind, bool is_inverse, Norm norm,
                  const NDArray& x, const Shape& axes, const Shape& lengths) {
  if (kind == Transform::real_forward && is_complex(x.dtype()))
    fail<DTypeError>(operation, "the array is ", x.dtype(),
                     "; use the transform without the r, or take real() first");
  const DType real = transform_precision(x.dtype()),
              dtype = kind == Transform::real_forward ? real : complex_dtype(real);
  const bool is_real = kind == Transform::real_forward || kind == Transform::real_backward;
  if (axes.empty() && is_real)
    fail<ValueError>(operation, "there is no axis to transform; give at least one");
  if (axes.empty()) return copy_as(x, dtype);
  const auto halved = static_cast<int>(axes[-1]);
  Shape shape = x.shape(), added = filled_shape(x.rank(), 0);
  std::uint64_t set = 0;
  double points = 1;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    const auto axis = static_cast<int>(axes[k]);
    const bool is_half = kind == Transform::real_backward && axis == halved;
    const Index n = lengths[k] != -1 ? lengths[k] : is_half ? 2 * (shape[axis] - 1) : shape[axis];
    if (n < 1) {
      fail<ValueError>(operation, "the transform along axis ", axis, " of shape ", x.shape(),
                       " would have ", n, " points; give a length of at least 1");
    }
    added[axis] = (is_half ? n / 2 + 1 : n) - shape[axis];
    shape[axis] = kind == Transform::real_forward && axis == halved ? n / 2 + 1 : n;
    set |= std::uint64_t{1} << axis;
    points *= static_cast<double>(n);
  }
  const double scale = norm == Norm::ortho                      ? 1 / std::sqrt(points)
                       : is_inverse == (norm == Norm::backward) ? 1 / points
                                                                : 1;
  const NDArray given = extended(operation, as_dtype(x, dtype), filled_shape(x.rank(), 0), added);
  // The primitive halves the last of its axes.
  const int last = static_cast<int>(std::bit_width(set)) - 1;
  if (!is_real || halved == last) return run_fft(operation, {kind, set, scale}, given, shape);
  std::swap(shape[halved], shape[last]);
  return swapaxes(run_fft(operation, {kind, set, scale}, swapaxes(given, halved, last), shape),
                  halved, last);
}

NDArray along_one(std::string_view operation, Transform kind, bool is_inverse, const NDArray& x,
                  const Options& options) {
  if (options.n && *options.n < 1)
    fail<ValueError>(operation, "n is ", *options.n, "; it must be at least 1");
  return transform(operation, kind, is_inverse, options.norm, x,
                   resolve_axis(operation, options.axis, x.rank()), options.n.value_or(-1));
}

/// Unless the options say otherwise, it takes the last `usual` axes.
NDArray along_several(std::string_view operation, Transform kind, const NDArray& x,
                      const NdOptions& options, int usual) {
  std::vector<int> last;
  for (int axis = -(options.s.empty() ? usual : rank_of(options.s)); axis < 0; ++axis)
    last.push_back(axis);
  const Shape axes = resolve_axes(operation, options.axes.value_or(last), x.rank());
  if (!options.s.empty() && options.s.size() != axes.size())
    fail<ValueError>(operation, "s is ", options.s, " and the axes are ", axes,
                     "; give one length for each axis");
  Shape lengths = options.s.empty() ? filled_shape(rank_of(axes), -1) : options.s;
  if (!options.s.empty() && lengths[-1] == -1) lengths[-1] = x.shape()[axes[-1]];
  return transform(operation, kind, kind == Transform::backward || kind == Transform::real_backward,
                   options.norm, x, axes, lengths);
}

NDArray frequencies(std::string_view operation, Index n, double d, Index count) {
  if (n < 1 || d == 0)
    fail<ValueError>(operation, "n is ", n, " and d is ", d,
                     "; n must be at least 1, and d other than 0");
  const NDArray steps = arange(count, DType::float64);
  if (count == n && operation == "fftfreq") steps(range((n + 1) / 2, none)) -= n;
  return steps * (1 / (static_cast<double>(n) * d));
}

NDArray shifted(std::string_view operation, const NDArray& x, const Axes& axes, int direction) {
  Shape shifts = resolve_axes(operation, axes, x.rank());
  const std::vector<int> listed(shifts.begin(), shifts.end());
  for (Index& shift : shifts) shift = direction * (x.shape()[shift] / 2);
  return listed.empty() ? x.copy() : roll(x, shifts, listed);
}

}  // namespace

#define NDX_DEFINE_TRANSFORMS(name, kind, is_inverse)                       \
  NDArray name(const NDArray& x, const Options& options) {                  \
    return along_one(#name, Transform::kind, is_inverse, x, options);       \
  }                                                                         \
  NDArray name##2(const NDArray& x, const NdOptions& options) {             \
    return along_several(#name "2", Transform::kind, x, options, 2);        \
  }                                                                         \
  NDArray name##n(const NDArray& x, const NdOptions& options) {             \
    return along_several(#name "n", Transform::kind, x, options, x.rank()); \
  }
NDX_DEFINE_TRANSFORMS(fft, forward, false)
NDX_DEFINE_TRANSFORMS(ifft, backward, true)
NDX_DEFINE_TRANSFORMS(rfft, real_forward, false)
NDX_DEFINE_TRANSFORMS(irfft, real_backward, true)
#undef NDX_DEFINE_TRANSFORMS

NDArray hfft(const NDArray& x, const Options& options) {
  return along_one("hfft", Transform::real_backward, false, is_complex(x.dtype()) ? conj(x) : x,
                   options);
}

NDArray ihfft(const NDArray& x, const Options& options) {
  return conj(along_one("ihfft", Transform::real_forward, true, x, options));
}

NDArray fftfreq(Index n, double d) { return frequencies("fftfreq", n, d, n); }
NDArray rfftfreq(Index n, double d) { return frequencies("rfftfreq", n, d, n / 2 + 1); }

NDArray fftshift(const NDArray& x, const Axes& axes) { return shifted("fftshift", x, axes, 1); }
NDArray ifftshift(const NDArray& x, const Axes& axes) { return shifted("ifftshift", x, axes, -1); }

Index next_fast_len(Index n) {
  if (n < 0 || n > Index{1} << 59)
    fail<ValueError>("next_fast_len", "n is ", n, "; it must be from 0 to 2^59");
  return n == 0 ? 0 : smooth_length(n);
}

}  // namespace ndx::fft
