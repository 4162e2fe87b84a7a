// The planner of reductions.
#pragma once

#include "base/shapes.hpp"
#include "cpu/iterate/map.hpp"
#include "cpu/kernels/reducers.hpp"
#include "ndx/ndarray.hpp"

namespace ndx::cpu {

/// What a reduction reads: an array, or a function of several that is worked out a tile at a time.
/// It refers to its arguments.
struct Elements {
  Elements(const NDArray& only)
      : shape(only.shape()), whole_dtype(only.dtype()), dtype(whole_dtype), leader(&only) {}
  /// The function reads each array in its own dtype, broadcast to `common`. Its `cost` is a
  /// weight, as for map_elements.
  Elements(const LineFunction& formula, std::span<const Input> arrays, const Shape& common,
           DType result, int cost = 1);

  /// The real (0) or imaginary (1) parts of complex elements.
  Elements part(int which) const;

  const Shape& shape;
  DType whole_dtype;
  DType dtype;
  Index part_offset = 0;  // in bytes
  const NDArray* leader;  // the largest array, whose layout the loop follows
  const LineFunction* function = nullptr;
  std::span<const Input> inputs;
  int weight = 1;
};

/// Reduces `input` over the `reduced` axes into `out`, which has those axes with size 1 and does
/// not overlap it. How the work is cut up depends on the layout alone, never on the number of
/// threads. Sums of floats are divided by `divisor`. Returns false if the reducer met its hazard.
bool reduce_elements(const kernels::Reducer&, const Elements& input, const AxisSet& reduced,
                     const NDArray& out, double divisor);

}  // namespace ndx::cpu
