// Comparisons, and choosing by their results.
#include <limits>
#include <optional>

#include "base/elements.hpp"
#include "base/message.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/logic.hpp"
#include "ndx/reductions.hpp"
#include "ops/apply.hpp"

namespace ndx {
namespace {

using kernels::Operation;

/// The comparison's result when a is known to be below b, or above it.
bool outcome(Operation operation, bool a_is_below) {
  return operation == Operation::not_equal || (operation != Operation::equal && a_is_below);
}

DType dtype_of_operand(const Operand& x) {
  return x.array() != nullptr ? x.array()->dtype() : x.number().dtype();
}

/// Compares integers that no one dtype holds, which promotion would round or refuse.
std::optional<NDArray> compare_unlike_integers(std::string_view name, Operation operation,
                                               const Operand& a, const Operand& b) {
  if (!is_integer(dtype_of_operand(a)) || !is_integer(dtype_of_operand(b))) return std::nullopt;
  const Operand both[] = {a, b};
  const DType promoted = promote_operands(both);
  if (!is_integer(promoted)) {
    const bool a_is_signed = is_signed_integer(a.array()->dtype());
    const NDArray& signed_one = a_is_signed ? *a.array() : *b.array();
    const NDArray as_unsigned =
        apply(name, operation,
              {as_dtype(*a.array(), DType::uint64), as_dtype(*b.array(), DType::uint64)});
    return where(signed_one < 0, outcome(operation, a_is_signed), as_unsigned);
  }
  for (const Operand* x : {&a, &b}) {
    if (x->array() != nullptr || number_fits(x->number(), promoted)) continue;
    const NDArray result = result_for(name, both, DType::boolean);
    fill_elements(outcome(operation, (x->number().item<double>() < 0) == (x == &a)), result);
    return result;
  }
  return std::nullopt;
}

NDArray compare(std::string_view name, Operation operation, const Operand& a, const Operand& b) {
  if (auto result = compare_unlike_integers(name, operation, a, b)) return *result;
  return apply(name, operation, {a, b});
}

void compare(std::string_view name, Operation operation, const Operand& a, const Operand& b,
             Destination& out) {
  if (auto result = compare_unlike_integers(name, operation, a, b))
    return deliver(name, *result, out);
  apply(name, operation, {a, b}, out);
}

/// A bound beyond an integer dtype clips nothing, so the dtype's own limit stands in for it.
Operand bound_for(const Operand& x, const Operand& bound, bool is_low) {
  if (x.array() == nullptr || bound.array() != nullptr) return bound;
  const DType dtype = x.array()->dtype();
  if (number_fits(bound.number(), dtype) || (bound.number().item<double>() < 0) != is_low)
    return bound;
  return visit_dtype(dtype, [&]<class T>(T) {
    return Scalar(is_low ? std::numeric_limits<T>::lowest() : std::numeric_limits<T>::max());
  });
}

}  // namespace

#define NDX_DEFINE_COMPARISON(name, operation, left, right)        \
  NDArray name(const Operand& a, const Operand& b) {               \
    return compare(#name, Operation::operation, left, right);      \
  }                                                                \
  void name(const Operand& a, const Operand& b, Destination out) { \
    compare(#name, Operation::operation, left, right, out);        \
  }
NDX_DEFINE_COMPARISON(equal, equal, a, b)
NDX_DEFINE_COMPARISON(not_equal, not_equal, a, b)
NDX_DEFINE_COMPARISON(less, less, a, b)
NDX_DEFINE_COMPARISON(less_equal, less_equal, a, b)
NDX_DEFINE_COMPARISON(greater, less, b, a)
NDX_DEFINE_COMPARISON(greater_equal, less_equal, b, a)

NDArray where(const NDArray& condition, const Operand& a, const Operand& b) {
  const Operand operands[] = {condition, a, b};
  return Call(condition, a, b).run("where", operands);
}

void where(const NDArray& condition, const Operand& a, const Operand& b, Destination out) {
  const Operand operands[] = {condition, a, b};
  Call(condition, a, b).run("where", operands, out);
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
  const NDArray x = as_dtype(as_array(a, dtype), working_dtype(dtype));
  const NDArray y = as_dtype(as_array(b, dtype), working_dtype(dtype));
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
