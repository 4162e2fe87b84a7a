#pragma once

#include "ops/elementwise/formula.hpp"

namespace ndx {

/// Adds to a formula the elements of `x`, which are inexact, with a substitute for each NaN.
inline Formula::Term without_nan(Formula& formula, const NDArray& x, const Scalar& substitute) {
  const Formula::Term value = formula.read(x);
  return formula.apply(Operation::where,
                       {formula.apply(Operation::isnan, {value}), substitute, value});
}

}  // namespace ndx
