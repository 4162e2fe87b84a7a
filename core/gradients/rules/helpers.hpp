// Small steps that several rules share.
#pragma once

#include <vector>

#include "base/elements.hpp"
#include "base/shapes.hpp"
#include "gradients/step.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"
#include "ndx/reductions.hpp"
#include "ndx/views.hpp"
#include "ops/copying.hpp"

namespace ndx::gradients {

inline constexpr ReduceOptions keep{.keepdims = true};

/// conj, without a copy of real elements.
inline NDArray bar(NDArray x) { return is_complex(x.dtype()) ? conj(x) : std::move(x); }

/// A divisor for a quotient whose dividend is 0 where this is.
inline NDArray unless_zero(const NDArray& x) { return where(x == 0, 1, x); }

inline std::vector<int> listed(const AxisSet& axes, int rank) {
  std::vector<int> list;
  for (int axis = 0; axis < rank; ++axis) {
    if (axes.contains(axis)) list.push_back(axis);
  }
  return list;
}

}  // namespace ndx::gradients
