/// \file
/// The layers of neural networks, with the layouts and meanings of `torch.nn.functional`. Images
/// are (batch, channels, positions...). Wherever an option has a number for each axis of positions,
/// a single one stands for all.
#pragma once

#include <optional>

#include "ndx/ndarray.hpp"

namespace ndx::nn {

/// Options of conv.
struct ConvOptions {
  Shape stride = 1;                  ///< From one window to the next.
  Shape padding = 0;                 ///< The zeros on each side.
  Shape dilation = 1;                ///< From one tap to the next.
  Index groups = 1;                  ///< Each run of filters meets only its own run of channels.
  std::optional<NDArray> bias = {};  ///< One number for each filter.
};

/// The responses of the images to filters (filters, channels / groups, taps...), which are not
/// reversed. The filters' rank says how many axes of positions there are, and the images may lack
/// the axis of the batch.
NDX_API NDArray conv(const NDArray& images, const NDArray& filters, const ConvOptions& = {});

/// Options of max_pool and avg_pool.
struct PoolOptions {
  Shape stride = {};              ///< By default the window's size.
  Shape padding = 0;              ///< On each side; at most half of the window.
  Shape dilation = 1;             ///< Only for max_pool.
  bool ceil_mode = false;         ///< Whether a last window may reach beyond the padding.
  bool count_include_pad = true;  ///< Only for avg_pool: whether the padding counts as zeros.
};

/// The greatest or the mean element of each window. A window of several sizes pools as many of the
/// last axes, and one of a single size all but the first two. The gradient of a tie goes to the
/// first.
/// \{
NDX_API NDArray max_pool(const NDArray& images, const Shape& window, const PoolOptions& = {});
NDX_API NDArray avg_pool(const NDArray& images, const Shape& window, const PoolOptions& = {});
/// \}

/// Options of gelu.
struct GeluOptions {
  bool approximate = false;  ///< Whether to use the formula with tanh.
};

/// x times the standard normal distribution function at x.
NDX_API NDArray gelu(const NDArray& x, GeluOptions = {});

/// Options of layer_norm.
struct LayerNormOptions {
  Axes axes = -1;                      ///< Over which each mean and variance is taken.
  std::optional<NDArray> weight = {};  ///< Multiplies the result, to which it broadcasts.
  std::optional<NDArray> bias = {};    ///< Is added to that.
  double eps = 1e-5;                   ///< Is added to the variance.
};

/// The distances from the mean, in standard deviations.
NDX_API NDArray layer_norm(const NDArray& x, const LayerNormOptions& = {});

}  // namespace ndx::nn
