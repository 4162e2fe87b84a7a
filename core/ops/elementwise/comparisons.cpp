// Comparisons, and choosing by their results.
#include <limits>
#include <optional>

#include "array/residence.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/logic.hpp"
#include "ndx/reductions.hpp"
#include "ops/copying.hpp"
#include "ops/elementwise/apply.hpp"

namespace ndx {
namespace {

/// abs(a - b) as float64, for integers whose own conversion would round the difference away.
NDArray distance_of_integers(const Operand& a, const Operand& b) {
  const NDArray x = as_array(a, dtype_of_operand(a));
  const NDArray y = as_array(b, dtype_of_operand(b));
  const NDArray wrapped = as_dtype(x, DType::uint64) - as_dtype(y, DType::uint64);
  const NDArray rough = abs(as_dtype(x, DType::float64) - as_dtype(y, DType::float64));
  return where(rough < 0x1p62, abs(as_dtype(wrapped, DType::int64)), rough);
}

}  // namespace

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
  return apply("clip", Operation::maximum, {x, bound_for(x, low, true)});
}

void clip(const Operand& x, const Operand& low, std::nullopt_t, Destination out) {
  apply("clip", Operation::maximum, {x, bound_for(x, low, true)}, out);
}

NDArray clip(const Operand& x, std::nullopt_t, const Operand& high) {
  return apply("clip", Operation::minimum, {x, bound_for(x, high, false)});
}

void clip(const Operand& x, std::nullopt_t, const Operand& high, Destination out) {
  apply("clip", Operation::minimum, {x, bound_for(x, high, false)}, out);
}

NDArray isclose(const Operand& a, const Operand& b, double rtol, double atol, bool equal_nan) {
  if (!(rtol >= 0 && atol >= 0)) {
    fail<ValueError>("isclose", "rtol is ", rtol, " and atol is ", atol,
                     "; both must be 0 or more");
  }
  const Operand operands[] = {a, b, 1.0};
  broadcast_operands("isclose", operands);
  const DType dtype = promote_operands(operands);
  const Beside beside_a(as_array(a, dtype));
  const Beside beside_b(as_array(b, dtype));
  const NDArray x = as_dtype(as_array(a, dtype), working_dtype(dtype));
  const NDArray y = as_dtype(as_array(b, dtype), working_dtype(dtype));
  // A wider tolerance drowns the rounding of 64-bit integers.
  if (rtol < 1e-9 && is_integer(dtype_of_operand(a)) && is_integer(dtype_of_operand(b))) {
    return distance_of_integers(a, b) <= abs(y) * rtol + atol;
  }
  NDArray close = ((abs(x - y) <= abs(y) * rtol + atol) & isfinite(y)) | (x == y);
  if (equal_nan) close |= isnan(x) & isnan(y);
  return close;
}

void isclose(const Operand& a, const Operand& b, double rtol, double atol, bool equal_nan,
             Destination out) {
  deliver("isclose", isclose(a, b, rtol, atol, equal_nan), out);
}

bool allclose(const Operand& a, const Operand& b, double rtol, double atol, bool equal_nan) {
  return all_of(isclose(a, b, rtol, atol, equal_nan)).item<bool>();
}

bool array_equal(const NDArray& a, const NDArray& b, bool equal_nan) {
  if (a.shape() != b.shape()) return false;
  return all_of(equal_nan ? (a == b) | (isnan(a) & isnan(b)) : a == b).item<bool>();
}

}  // namespace ndx
