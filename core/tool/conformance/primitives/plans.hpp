// How each primitive is tested in a dtype. The file of its group defines the function, so a
// primitive that joins NDX_PRIMITIVES does not link until it has cases.
#pragma once

#include "tool/conformance/catalogue.hpp"

namespace ndx::conformance {

/// For a dtype that the primitive does not take.
inline constexpr Plan no_plan{nullptr, 0, 0, 0};

/// For a primitive whose cases take their shapes from draw_shape.
constexpr Plan plan_of(void (*run)(Case&), abi::Int variants, int large_cases = 1) {
  return {run, static_cast<int>(variants), 21000, large_cases};
}

namespace primitive_plans {
#define NDX_X(id, name, ...) Plan name(DType);
NDX_PRIMITIVES(NDX_X)
#undef NDX_X
}  // namespace primitive_plans

}  // namespace ndx::conformance
