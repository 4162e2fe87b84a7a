// ndx::nn.
#include <numbers>

#include "array/residence.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/fuse.hpp"
#include "ndx/indexing.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"
#include "ndx/nn.hpp"
#include "ndx/reductions.hpp"
#include "ndx/views.hpp"
#include "ops/operands.hpp"
#include "ops/own_gradient.hpp"
#include "ops/signal/primitives.hpp"

namespace ndx::nn {
namespace {

Shape for_each_axis(std::string_view operation, std::string_view name, const Shape& given,
                    int count, Index least) {
  constexpr Index most = Index{1} << 30;
  if ((given.size() != 1 && rank_of(given) != count) ||
      std::ranges::any_of(given, [&](Index n) { return n < least || n > most; })) {
    fail<ValueError>(operation, name, " is ", given, "; give one number from ", least,
                     " to 2^30, or one for each of the ", count, " axes of positions");
  }
  return rank_of(given) == count ? given : filled_shape(count, given[0]);
}

/// The windows along the last axes of some images.
struct Sliding {
  Sliding(std::string_view operation, const NDArray& images, const Shape& its_sizes,
          const Shape& strides, const Shape& paddings, const Shape& dilations,
          bool rounds_up = false)
      : sizes(its_sizes), first_axis(images.rank() - rank_of(sizes)) {
    const int count = rank_of(sizes);
    const Shape stride = for_each_axis(operation, "stride", strides, count, 1),
                padding = for_each_axis(operation, "padding", paddings, count, 0);
    const Shape dilation = for_each_axis(operation, "dilation", dilations, count, 1);
    for (int k = 0; k < count; ++k) {
      axes.push_back({stride[k], dilation[k], padding[k]});
      const Index n = images.shape()[first_axis + k],
                  room = n + 2 * padding[k] -
                         checked_multiply(operation, sizes[k] - 1, dilation[k]) - 1 +
                         (rounds_up ? stride[k] - 1 : 0);
      if (room < 0 || sizes[k] == 0 || n == 0) {
        fail<ShapeError>(operation, "a window of ", sizes, " with dilation ", dilation,
                         " does not fit images of shape ", images.shape(), " with padding ",
                         padding, "; use a smaller window or more padding");
      }
      // The last window must start before the padding on its side.
      counts.push_back(room / stride[k] +
                       (rounds_up && room / stride[k] * stride[k] >= n + padding[k] ? 0 : 1));
    }
  }

  Index extent(int k) const { return (sizes[k] - 1) * axes[k].dilation + 1; }

  /// The images with just the padding that the windows reach.
  NDArray padded(std::string_view operation, const NDArray& images, const Scalar& value) const {
    Shape before = filled_shape(images.rank(), 0), after = before;
    for (int k = 0; k < rank_of(sizes); ++k) {
      before[first_axis + k] = axes[k].padding;
      after[first_axis + k] = (counts[k] - 1) * axes[k].stride + extent(k) - axes[k].padding -
                              images.shape()[first_axis + k];
    }
    return extended(operation, images, before, after, value);
  }

  /// A view of those, with a last axis for the taps along axis k.
  NDArray taps(const NDArray& x, int k) const {
    Shape shape = x.shape(), strides = x.strides();
    shape.push_back(sizes[k]), strides.push_back(strides[first_axis + k] * axes[k].dilation);
    shape[first_axis + k] = counts[k], strides[first_axis + k] *= axes[k].stride;
    return make_view(x, shape, strides);
  }

  Shape sizes;
  int first_axis;
  std::vector<abi::ConvAxis> axes;
  Shape counts;
};

Sliding pooling(std::string_view operation, const NDArray& images, const Shape& window,
                const PoolOptions& options) {
  require_real(operation, images.dtype());
  const int count = window.size() == 1 ? images.rank() - 2 : rank_of(window);
  if (count < 1 || count > images.rank()) {
    fail<ShapeError>(operation, "the images have shape ", images.shape(), " and the window is ",
                     window,
                     "; give (batch, channels, positions...), or a size for each axis to pool");
  }
  const Shape sizes = for_each_axis(operation, "window", window, count, 1);
  Sliding sliding(operation, images, sizes, options.stride.empty() ? sizes : options.stride,
                  options.padding, options.dilation, options.ceil_mode);
  for (int k = 0; k < count; ++k) {
    if (sliding.axes[k].padding > sizes[k] / 2)
      fail<ValueError>(operation, "padding is ", options.padding,
                       "; it must be at most half of the window ", sizes);
  }
  return sliding;
}

/// Up to this many taps are taken one after another, each for all windows at once.
constexpr Index few_taps = 8;

/// Of the last axis. Where a gradient follows, it is picked, so that a tie goes to the first.
NDArray greatest(const NDArray& taps, bool is_picked) {
  if (taps.size(-1) > few_taps)
    return is_picked ? take_along_axis(taps, argmax(taps, -1, {.keepdims = true}))(ellipsis, 0)
                     : max(taps, -1);
  NDArray best = taps(ellipsis, 0);
  for (Index tap = 1; tap < taps.size(-1); ++tap) {
    const NDArray next = taps(ellipsis, tap);
    best = is_picked ? where((next > best) | isnan(next), next, best) : maximum(best, next);
  }
  return best;
}

Scalar least_of(DType dtype) {
  if (is_inexact(dtype)) return -infinity;
  return is_signed_integer(dtype) ? std::numeric_limits<Index>::min() >> (64 - 8 * itemsize(dtype))
                                  : 0;
}

/// The floating dtype of a result, which is computed in its working dtype.
DType layer_dtype(std::string_view operation, const NDArray& x) {
  require_real(operation, x.dtype());
  return is_inexact(x.dtype()) ? x.dtype() : DType::float64;
}

}  // namespace

NDArray conv(const NDArray& images, const NDArray& filters, const ConvOptions& options) {
  const int rank = filters.rank();
  const Index groups = options.groups;
  if (rank < 3 || (images.rank() != rank && images.rank() != rank - 1)) {
    fail<ShapeError>("conv", "the images have shape ", images.shape(), " and the filters ",
                     filters.shape(),
                     "; give (batch, channels, positions...) and (filters, channels, taps...)");
  }
  if (images.rank() < rank) return conv(images(new_axis), filters, options)(0);
  if (groups < 1 || filters.size(0) % groups != 0 || images.size(1) % groups != 0 ||
      images.size(1) / groups != filters.size(1)) {
    fail<ShapeError>(
        "conv", "images of shape ", images.shape(), " and filters of shape ", filters.shape(),
        " do not fit groups = ", groups,
        "; it must divide the filters, and each needs a channel for each of a group's");
  }
  if (options.bias && options.bias->shape() != Shape(filters.size(0)))
    fail<ShapeError>("conv", "the bias has shape ", options.bias->shape(),
                     "; give one number for each of the ", filters.size(0), " filters");
  const Sliding sliding("conv", images, sub_shape(filters.shape(), 2, rank), options.stride,
                        options.padding, options.dilation);
  DType dtype = promote_types(images.dtype(), filters.dtype());
  if (options.bias) dtype = promote_types(dtype, options.bias->dtype());
  const DType working = is_inexact(dtype) ? working_dtype(dtype) : DType::int64;
  NDArray result = run_conv("conv", {abi::ConvTarget::responses, groups, sliding.axes.data()},
                            as_dtype(images, working), as_dtype(filters, working),
                            joined({images.size(0), filters.size(0)}, sliding.counts));
  if (options.bias)
    result += as_dtype(*options.bias, working)
                  .reshape(joined(filters.size(0), filled_shape(rank - 2, 1)));
  return as_dtype(result, dtype);
}

NDArray max_pool(const NDArray& images, const Shape& window, const PoolOptions& options) {
  const Sliding sliding = pooling("max_pool", images, window, options);
  const bool is_picked = is_followed("max_pool", images);
  return fuse([&] {
    NDArray x = sliding.padded("max_pool", images, least_of(images.dtype()));
    // The first of a tie is in the first row that has one. Without a gradient, whole rows go first.
    const int count = rank_of(sliding.sizes);
    for (int k = 0; k < count; ++k)
      x = greatest(sliding.taps(x, is_picked ? count - 1 - k : k), is_picked);
    return x.is_view() ? x.copy() : x;
  })();
}

NDArray avg_pool(const NDArray& images, const Shape& window, const PoolOptions& options) {
  if (std::ranges::any_of(options.dilation, [](Index n) { return n != 1; }))
    fail<ValueError>("avg_pool", "dilation is ", options.dilation, "; only max_pool has one");
  const Sliding sliding = pooling("avg_pool", images, window, options);
  const DType dtype = layer_dtype("avg_pool", images), working = working_dtype(dtype);
  const Beside beside(images);
  return fuse([&] {
    NDArray x = sliding.padded("avg_pool", as_dtype(images, working), 0);
    std::optional<NDArray> varying;
    double divisor = 1;
    for (int k = 0; k < rank_of(sliding.sizes); ++k) {
      const NDArray taps = sliding.taps(x, k);
      const Index size = sliding.sizes[k], stride = sliding.axes[k].stride,
                  padding = sliding.axes[k].padding;
      x = size > few_taps ? sum(taps, -1) : taps(ellipsis, 0);
      for (Index tap = 1; size <= few_taps && tap < size; ++tap) x = x + taps(ellipsis, tap);
      const Index low = options.count_include_pad ? -padding : 0,
                  high = images.shape()[sliding.first_axis + k] - low;
      if (low <= -padding && (sliding.counts[k] - 1) * stride - padding + size <= high) {
        divisor *= static_cast<double>(size);
        continue;
      }
      const NDArray starts =
          arange(sliding.counts[k])
                  .reshape(
                      joined(sliding.counts[k], filled_shape(rank_of(sliding.sizes) - 1 - k, 1))) *
              stride -
          padding;
      const NDArray counted =
          as_dtype(minimum(starts + size, high) - maximum(starts, low), working);
      varying = varying ? *varying * counted : counted;
    }
    return as_dtype(varying ? x / (*varying * divisor) : x / divisor, dtype);
  })();
}

NDArray gelu(const NDArray& given, GeluOptions options) {
  const DType dtype = layer_dtype("gelu", given);
  return fuse([&] {
    const NDArray x = as_dtype(given, working_dtype(dtype));
    // Both forms keep their digits far below 0, where 1 + erf and 1 + tanh would cancel.
    constexpr double root = std::numbers::sqrt2, slope = 2 * root * std::numbers::inv_sqrtpi;
    return as_dtype(options.approximate ? x * sigmoid(x * (x * x * (0.044715 * slope) + slope))
                                        : x * 0.5 * erfc(x * (-1 / root)),
                    dtype);
  })();
}

NDArray layer_norm(const NDArray& given, const LayerNormOptions& options) {
  DType dtype = layer_dtype("layer_norm", given);
  resolve_axes("layer_norm", options.axes, given.rank());
  for (const std::optional<NDArray>& part : {options.weight, options.bias}) {
    if (!part) continue;
    if (!broadcasts_to(part->shape(), given.shape()))
      fail<ShapeError>("layer_norm", "a weight or bias of shape ", part->shape(),
                       " does not broadcast to ", given.shape(),
                       "; give it the shape of the normalised axes");
    dtype = promote_types(dtype, layer_dtype("layer_norm", *part));
  }
  if (!(options.eps >= 0))
    fail<ValueError>("layer_norm", "eps is ", options.eps, "; it must be at least 0");
  return fuse([&] {
    const NDArray x = as_dtype(given, working_dtype(dtype));
    const NDArray scale = 1 / sqrt(var(x, options.axes, {.keepdims = true}) + options.eps);
    NDArray result = (x - mean(x, options.axes, {.keepdims = true})) * scale;
    if (options.weight) result = result * *options.weight;
    if (options.bias) result = result + *options.bias;
    return as_dtype(result, dtype);
  })();
}

}  // namespace ndx::nn
