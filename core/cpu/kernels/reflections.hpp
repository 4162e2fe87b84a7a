// The inner loop of random orthogonal matrices. Its bits are the same for every instruction set.
#pragma once

#include "ndx/shape.hpp"

namespace ndx::kernels {

inline constexpr Index panel_width = 16;

/// Applies the reflections I - v v' before `end`, last first, to `length` rows of panel_width
/// columns. Reflector j is row j of `reflectors`, from its diagonal on.
void reflect_panel(const double* reflectors, Index end, Index length, double* panel);

}  // namespace ndx::kernels
