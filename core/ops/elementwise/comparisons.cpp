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
#include "ops/elementwise/formula.hpp"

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
  const NDArray first = as_array(a, dtype);
  const NDArray second = as_array(b, dtype);
  const Beside beside_a(first);
  const Beside beside_b(second);
  // A wider tolerance drowns the rounding of 64-bit integers.
  if (rtol < 1e-9 && is_integer(dtype_of_operand(a)) && is_integer(dtype_of_operand(b)))
    return distance_of_integers(a, b) <= abs(as_dtype(second, dtype)) * rtol + atol;

  Formula f("isclose");
  const Formula::Term x = f.read_as(first, working_dtype(dtype));
  const Formula::Term y = f.read_as(second, working_dtype(dtype));
  const Formula::Term distance = f.apply(Operation::abs, {f.apply(Operation::subtract, {x, y})});
  const Formula::Term relative =
      f.apply(Operation::multiply, {f.apply(Operation::abs, {y}), Scalar(rtol)});
  const Formula::Term within =
      f.apply(Operation::less_equal, {distance, f.apply(Operation::add, {relative, Scalar(atol)})});
  const Formula::Term near =
      f.apply(Operation::logical_and, {within, f.apply(Operation::isfinite, {y})});
  const Formula::Term close =
      f.apply(Operation::logical_or, {near, f.apply(Operation::equal, {x, y})});
  if (equal_nan)
    f.apply(Operation::logical_or,
            {close, f.apply(Operation::logical_and,
                            {f.apply(Operation::isnan, {x}), f.apply(Operation::isnan, {y})})});
  NDArray result = result_for("isclose", f.operands(), DType::boolean);
  f.map_into(result);
  return result;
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
