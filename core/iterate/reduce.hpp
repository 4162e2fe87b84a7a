// The planner of reductions.
#pragma once

#include "base/shapes.hpp"
#include "kernels/reducers.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

struct ReducerOptions {
  double divisor = 1;
  const NDArray* centres = nullptr;  // float64, of the output's shape
};

/// Reduces `input` over the `reduced` axes into `out`, which has those axes with size 1 and does
/// not overlap it. How the work is cut up depends on the layout alone, never on the number of
/// threads.
void reduce_elements(const kernels::Reducer&, const NDArray& input, const AxisSet& reduced,
                     const NDArray& out, const ReducerOptions& = {});

}  // namespace ndx
