// The geometry of a conv task whose arrays are contiguous.
#pragma once

#include <algorithm>

#include "array/access.hpp"
#include "base/shapes.hpp"
#include "ndx/abi/primitives/signal.hpp"

namespace ndx::cpu {

/// A row runs along the last axis. Rows are counted in C order through the other axes of a channel.
struct Windows {
  Windows(const abi::Conv& conv, const NDArray& its_images, const NDArray& its_filters,
          const NDArray& its_responses)
      : images(its_images),
        filters(its_filters),
        responses(its_responses),
        axes(conv.axes),
        groups(conv.groups) {}

  /// The row of a channel that this row of taps meets for that row of windows, or -1 for padding.
  Index row_met(Index window_row, Index tap_row) const {
    Index row = 0, step = 1;
    for (int axis = images.rank() - 2; axis >= 2; --axis) {
      const Index windows = responses.shape()[axis], size = filters.shape()[axis];
      const Index window = axis > 2 ? window_row % windows : window_row,
                  tap = axis > 2 ? tap_row % size : tap_row;
      const abi::ConvAxis& along = axes[axis - 2];
      const Index position = window * along.stride + tap * along.dilation - along.padding;
      if (position < 0 || position >= images.shape()[axis]) return -1;
      row += position * step;
      step *= images.shape()[axis];
      if (axis > 2) window_row /= windows, tap_row /= size;
    }
    return row;
  }

  static Index plane_of(const NDArray& x) {
    return element_count(sub_shape(x.shape(), 2, x.rank()));
  }

  const NDArray &images, &filters, &responses;
  const abi::ConvAxis* axes;
  Index groups;
  abi::ConvAxis last = axes[images.rank() - 3];
  Index batch = images.shape()[0];
  /// In each group.
  Index channels = filters.shape()[1], filter_count = filters.shape()[0] / groups;
  /// The elements of one channel.
  Index image_plane = plane_of(images), filter_plane = plane_of(filters),
        response_plane = plane_of(responses);
  /// The lengths of rows.
  Index width = images.shape()[-1], taps = filters.shape()[-1], windows = responses.shape()[-1];
};

/// Slides the filters along the rows. For float32 or float64 responses, with a last stride of 1.
void respond_directly(const Windows&);

/// Copies the windows into the columns of matrices, which it multiplies.
void multiply_columns(std::string_view operation, abi::ConvTarget, const Windows&);

}  // namespace ndx::cpu
