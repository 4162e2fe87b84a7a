// Comparisons, and choosing by their results.
#include <limits>
#include <optional>

#include "base/elements.hpp"
#include "base/scalar.hpp"
#include "ndx/logic.hpp"
#include "ops/elementwise/apply.hpp"
#include "ops/own_gradient.hpp"

namespace ndx {

namespace {

/// A bound of clip. One beyond an integer dtype clips nothing, so the dtype's own limit stands in.
Operand bound_for(const Operand& x, const Operand& bound, bool is_low) {
  if (x.array() == nullptr || bound.array() != nullptr) return bound;
  const DType dtype = x.array()->dtype();
  if (!is_integer(dtype) || !is_integer(bound.number().dtype()) ||
      number_fits(bound.number(), dtype) || (bound.number().item<double>() < 0) != is_low)
    return bound;
  return visit_dtype(dtype, [&]<class T>(T) {
    return Scalar(is_low ? std::numeric_limits<T>::lowest() : std::numeric_limits<T>::max());
  });
}

/// With one bound, clip is maximum or minimum, but those share a gradient at a tie.
bool has_gradient(const Operand& x, const Operand& bound) {
  const auto follows = [](const NDArray* a) { return a != nullptr && is_followed("clip", *a); };
  return follows(x.array()) || follows(bound.array());
}

}  // namespace

#define NDX_DEFINE_COMPARISON(name, operation, left, right)        \
  NDArray name(const Operand& a, const Operand& b) {               \
    return apply(#name, Operation::operation, {left, right});      \
  }                                                                \
  void name(const Operand& a, const Operand& b, Destination out) { \
    apply(#name, Operation::operation, {left, right}, out);        \
  }
NDX_DEFINE_COMPARISON(equal, equal, a, b)
NDX_DEFINE_COMPARISON(not_equal, not_equal, a, b)
NDX_DEFINE_COMPARISON(less, less, a, b)
NDX_DEFINE_COMPARISON(less_equal, less_equal, a, b)
NDX_DEFINE_COMPARISON(greater, less, b, a)
NDX_DEFINE_COMPARISON(greater_equal, less_equal, b, a)

NDArray where(const NDArray& condition, const Operand& a, const Operand& b) {
  return apply("where", Operation::where, {condition, a, b});
}

void where(const NDArray& condition, const Operand& a, const Operand& b, Destination out) {
  apply("where", Operation::where, {condition, a, b}, out);
}

NDArray clip(const Operand& x, const Operand& low, const Operand& high) {
  return apply("clip", Operation::clip, {x, bound_for(x, low, true), bound_for(x, high, false)});
}

void clip(const Operand& x, const Operand& low, const Operand& high, Destination out) {
  apply("clip", Operation::clip, {x, bound_for(x, low, true), bound_for(x, high, false)}, out);
}

NDArray clip(const Operand& x, const Operand& low, std::nullopt_t) {
  if (has_gradient(x, low)) return clip(x, low, infinity);
  return apply("clip", Operation::maximum, {x, bound_for(x, low, true)});
}

void clip(const Operand& x, const Operand& low, std::nullopt_t, Destination out) {
  if (has_gradient(x, low)) return clip(x, low, infinity, out);
  apply("clip", Operation::maximum, {x, bound_for(x, low, true)}, out);
}

NDArray clip(const Operand& x, std::nullopt_t, const Operand& high) {
  if (has_gradient(x, high)) return clip(x, -infinity, high);
  return apply("clip", Operation::minimum, {x, bound_for(x, high, false)});
}

void clip(const Operand& x, std::nullopt_t, const Operand& high, Destination out) {
  if (has_gradient(x, high)) return clip(x, -infinity, high, out);
  apply("clip", Operation::minimum, {x, bound_for(x, high, false)}, out);
}

}  // namespace ndx
