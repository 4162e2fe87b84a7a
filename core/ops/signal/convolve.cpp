// convolve and correlate, by the cheaper of the conv primitive and transforms.
#include <cmath>

#include "array/residence.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/fft.hpp"
#include "ndx/logic.hpp"
#include "ndx/reductions.hpp"
#include "ndx/signal.hpp"
#include "ndx/views.hpp"
#include "ops/copying.hpp"
#include "ops/signal/primitives.hpp"
#include "primitives/lengths.hpp"

namespace ndx {
namespace {

/// A part of the full convolution of a larger array with the taps. They have at least one axis.
struct Convolution {
  std::string_view operation;
  NDArray x, taps;
  Shape start, shape;
};

NDArray by_windows(const Convolution& c) {
  std::vector<abi::ConvAxis> axes(c.x.rank());
  for (int axis = 0; axis < c.x.rank(); ++axis)
    axes[axis] = {1, 1, c.taps.shape()[axis] - 1 - c.start[axis]};
  const NDArray result =
      run_conv(c.operation, {abi::ConvTarget::responses, 1, axes.data()}, c.x(new_axis, new_axis),
               flip(c.taps)(new_axis, new_axis), joined({1, 1}, c.shape));
  return with_layout(result, c.shape, dense_strides(c.shape, Order::c));
}

/// For taps that are not finite, and so must not meet the zeros of any padding.
NDArray tap_by_tap(const Convolution& c) {
  NDArray result = zeros(c.shape, c.x.dtype());
  for (Index i = 0; i < c.taps.size(); ++i) {
    NDArray to = result, from = c.x, tap = c.taps;
    for (Index axis = c.x.rank(), rest = i; axis-- > 0; rest /= c.taps.shape()[axis]) {
      const Index place = rest % c.taps.shape()[axis], shift = c.start[axis] - place;
      const Index first = std::clamp<Index>(-shift, 0, c.shape[axis]),
                  end = std::clamp(c.x.shape()[axis] - shift, first, c.shape[axis]);
      to = narrow(to, static_cast<int>(axis), first, end - first);
      from = narrow(from, static_cast<int>(axis), end > first ? first + shift : 0, end - first);
      tap = narrow(tap, static_cast<int>(axis), place, 1);
    }
    to += from * tap;
  }
  return result;
}

/// The lengths of the transforms. The axis on which the array is longest beside the taps may be cut
/// into blocks that overlap, whose short transforms stay in the cache.
struct Spectral {
  explicit Spectral(const Convolution& c) : lengths(c.shape) {
    double gain = 4, points = 1;
    for (int axis = 0; axis < c.x.rank(); ++axis) {
      const Index n = c.x.shape()[axis], k = c.taps.shape()[axis];
      lengths[axis] = n;
      if (k == 1) continue;
      axes.push_back(axis);
      // What wraps around must miss the part that is wanted.
      lengths[axis] =
          fast_length(std::max({n, k, n + k - 1 - c.start[axis], c.start[axis] + c.shape[axis]}));
      const double own = static_cast<double>(c.shape[axis]) / static_cast<double>(block_for(k));
      if (own > gain && lengths[axis] > 4096) gain = own, cut = axis;
    }
    if (cut >= 0) {
      lengths[cut] = block_for(c.taps.shape()[cut]);
      step = lengths[cut] - c.taps.shape()[cut] + 1;
      blocks = divide_up(c.shape[cut], step);
    }
    for (const int axis : axes) points *= static_cast<double>(lengths[axis]);
    cost = 150'000 + static_cast<double>(element_count(lengths)) *
                         (static_cast<double>(blocks) + 0.5) * (30 + 6 * std::log2(points));
  }

  static Index block_for(Index taps) {
    return static_cast<Index>(
        std::bit_ceil(static_cast<std::uint64_t>(std::max<Index>(6 * taps, 256))));
  }

  Shape lengths;
  std::vector<int> axes;
  int cut = -1;
  Index step = 0, blocks = 1;
  double cost = 0;  ///< in real multiplications of the conv primitive
};

NDArray by_transforms(Convolution c, const Spectral& plan) {
  fft::NdOptions options;
  std::vector<int> axes;
  for (const int axis : plan.axes)
    options.s.push_back(plan.lengths[axis]), axes.push_back(axis - c.x.rank());
  options.axes = axes;
  const int cut = plan.cut;
  if (cut >= 0) {
    Shape before = filled_shape(c.x.rank(), 0), after = before;
    before[cut] = c.taps.shape()[cut] - 1 - c.start[cut];
    for (const int axis : plan.axes)
      after[axis] = plan.lengths[axis] - before[axis] - c.x.shape()[axis];
    after[cut] += (plan.blocks - 1) * plan.step;
    const NDArray padded = extended(c.operation, c.x, before, after);
    c.x = make_view(padded, with_inserted(plan.lengths, 0, plan.blocks),
                    with_inserted(padded.strides(), 0, plan.step * padded.strides()[cut]));
    c.start[cut] = c.taps.shape()[cut] - 1;
  }
  const bool is_real = !is_complex(c.x.dtype());
  const auto forward = is_real ? fft::rfftn : fft::fftn,
             backward = is_real ? fft::irfftn : fft::ifftn;
  NDArray whole = backward(forward(c.x, options) * forward(c.taps, options), options);
  for (int axis = 0; axis < c.taps.rank(); ++axis)
    whole = narrow(whole, axis + whole.rank() - c.taps.rank(), c.start[axis],
                   axis == cut ? plan.step : c.shape[axis]);
  if (cut < 0) return whole.copy();
  NDArray result = allocate(c.operation, c.shape, whole.dtype());
  const Index complete = c.shape[cut] / plan.step, left = c.shape[cut] % plan.step;
  const NDArray blocks = narrow(whole, 0, 0, complete);
  copy_into(blocks,
            make_view(result, blocks.shape(),
                      with_inserted(result.strides(), 0, plan.step * result.strides()[cut])));
  if (left > 0)
    copy_into(narrow(whole(complete), cut, 0, left),
              narrow(result, cut, complete * plan.step, left));
  return result;
}

/// NaN if there is one.
double largest_magnitude(const NDArray& x) {
  if (is_complex(x.dtype())) return max(abs(x)).item<double>();
  const auto least = min(x).item<double>(), most = max(x).item<double>();
  return least != least ? least : std::max(-least, most);
}

double direct_cost(const Convolution& c) {
  // Complex numbers and integers have no kernel of their own, and go through products of matrices.
  return static_cast<double>(element_count(c.shape)) * static_cast<double>(c.taps.size()) *
         (is_floating(c.x.dtype()) ? 1 : 16);
}

/// A transform spreads a NaN, and its sums are larger than any result.
bool are_safe_to_transform(const Convolution& c) {
  const double limit = transform_precision(c.x.dtype()) == DType::float32 ? 0x1p126 : 0x1p1022;
  const double of_x = largest_magnitude(c.x) * static_cast<double>(c.x.size()),
               of_taps = largest_magnitude(c.taps) * static_cast<double>(c.taps.size());
  return of_x < limit && of_taps < limit && of_x * of_taps < limit;
}

NDArray of_inexact(const Convolution& c) {
  if (direct_cost(c) > 150'000) {
    const Spectral plan(c);
    if (!plan.axes.empty() && plan.cost < direct_cost(c) && are_safe_to_transform(c))
      return by_transforms(c, plan);
  }
  return all_of(isfinite(c.taps)) ? by_windows(c) : tap_by_tap(c);
}

NDArray of_integers(Convolution);

/// Takes the high and the low bits of one operand apart, so that smaller numbers are transformed.
NDArray in_halves(Convolution c, NDArray Convolution::*operand, double magnitude) {
  const NDArray whole = as_dtype(c.*operand, DType::int64);
  const int bits = (std::ilogb(magnitude) + 1) / 2;
  c.*operand = whole >> bits;
  const NDArray high = of_integers(c);
  c.*operand = whole & ((Index{1} << bits) - 1);
  return (high << bits) + of_integers(c);
}

/// Floats serve where they are exact, or for transforms near enough to be rounded.
NDArray of_integers(Convolution c) {
  const double of_x = largest_magnitude(c.x), of_taps = largest_magnitude(c.taps),
               product = of_x * of_taps, terms = static_cast<double>(c.taps.size());
  const DType exact = product * terms < 0x1p24   ? DType::float32
                      : product * terms < 0x1p53 ? DType::float64
                                                 : DType::int64;
  const Spectral plan(c);
  const bool is_cheaper =
      !plan.axes.empty() && plan.cost * (exact == DType::int64 ? 1 : 16) < direct_cost(c);
  // Percival's bound on the error is the product of the two norms and some 2^9 roundings.
  const double limit = 0x1p42 / std::sqrt(terms * static_cast<double>(c.x.size()));
  const bool is_transformed = is_cheaper && product < limit;
  if (is_cheaper && !is_transformed && limit > 0x1p8) {
    const auto limbs = [&](double size) {
      return std::ceil(2 * std::log2(size + 2) / std::log2(limit));
    };
    if (plan.cost * (exact == DType::int64 ? 2 : 32) * limbs(of_x) * limbs(of_taps) <
        direct_cost(c))
      return in_halves(c, of_x > of_taps ? &Convolution::x : &Convolution::taps,
                       std::max(of_x, of_taps));
  }
  c.x = as_dtype(c.x, is_transformed ? DType::float64 : exact);
  c.taps = as_dtype(c.taps, c.x.dtype());
  return as_dtype(is_transformed ? round(by_transforms(c, plan)) : by_windows(c), DType::int64);
}

NDArray convolution(std::string_view operation, const NDArray& a, const NDArray& b,
                    ConvolveMode mode) {
  if (a.rank() != b.rank() || a.size() == 0 || b.size() == 0) {
    fail<ShapeError>(operation, "the shapes are ", a.shape(), " and ", b.shape(),
                     "; they need the same rank, and at least one element each");
  }
  if (a.rank() == 0) return a * b;
  const DType dtype = promote_types(a.dtype(), b.dtype()), working = working_dtype(dtype);
  const bool is_a_larger = a.size() >= b.size();
  Convolution c{operation,
                as_dtype(is_a_larger ? a : b, working),
                as_dtype(is_a_larger ? b : a, working),
                {},
                {}};
  for (int axis = 0; axis < a.rank(); ++axis) {
    const Index n = c.x.shape()[axis], k = c.taps.shape()[axis];
    if (mode == ConvolveMode::valid && n < k) {
      fail<ShapeError>(operation, "neither of the shapes ", a.shape(), " and ", b.shape(),
                       " lies within the other, so nothing is valid; use another mode");
    }
    c.start.push_back(mode == ConvolveMode::full    ? 0
                      : mode == ConvolveMode::valid ? k - 1
                                                    : (b.shape()[axis] - 1) / 2);
    c.shape.push_back(mode == ConvolveMode::full    ? checked_add(operation, n, k - 1)
                      : mode == ConvolveMode::valid ? n - k + 1
                                                    : a.shape()[axis]);
  }
  const Beside beside(c.x);
  return as_dtype(is_inexact(dtype) ? of_inexact(c) : of_integers(c), dtype);
}

}  // namespace

NDArray convolve(const NDArray& a, const NDArray& b, ConvolveMode mode) {
  return convolution("convolve", a, b, mode);
}

NDArray correlate(const NDArray& a, const NDArray& b, ConvolveMode mode) {
  return convolution("correlate", a, flip(is_complex(b.dtype()) ? conj(b) : b), mode);
}

}  // namespace ndx
