// Comparisons, and choosing by their results.
#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "base/elements.hpp"
#include "base/message.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/logic.hpp"
#include "ndx/reductions.hpp"
#include "ops/elementwise/apply.hpp"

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

/// Compares 64-bit integers, which are operand `place`, with doubles. The kernel does it, and lines
/// that hold a large integer are then done again exactly.
template <class Integer>
void compare_with_doubles(Operation operation, int place, const void* const* inputs, bool* results,
                          Index count) {
  constexpr Index line = 512;
  const kernels::Kernel widen = kernels::cast_kernel(dtype_of<Integer>, DType::float64);
  const kernels::Kernel kernel = kernels::find_kernel(operation, DType::float64);
  for (Index start = 0; start < count; start += line) {
    const Index length = std::min(line, count - start);
    const auto* integers = static_cast<const Integer*>(inputs[place]) + start;
    const auto* doubles = static_cast<const double*>(inputs[1 - place]) + start;
    double rounded[line];
    const void* lines[2] = {integers};
    widen(lines, rounded, length);
    lines[place] = rounded;
    lines[1 - place] = doubles;
    kernel(lines, results + start, length);

    constexpr std::uint64_t offset = std::uint64_t{std::is_signed_v<Integer>} << 52;
    std::uint64_t bits = 0;
#pragma omp simd reduction(| : bits)
    for (Index i = 0; i < length; ++i) bits |= static_cast<std::uint64_t>(integers[i]) + offset;
    for (Index i = 0; bits >> 53 != 0 && i < length; ++i) {
      const auto exact = static_cast<long double>(integers[i]);
      if (rounded[i] == doubles[i] && exact != doubles[i])
        results[start + i] = outcome(operation, (exact < doubles[i]) == (place == 0));
    }
  }
}

/// Compares operands that promotion would round or refuse; for all others it gives nothing.
std::optional<NDArray> compare_exactly(std::string_view name, Operation operation, const Operand& a,
                                       const Operand& b) {
  if (!may_tie_by_rounding(a, b)) return compare_unlike_integers(name, operation, a, b);
  const Operand both[] = {a, b};
  const int place = is_integer(dtype_of_operand(a)) ? 0 : 1;
  const DType integer = dtype_of_operand(both[place]);
  Input inputs[2];
  inputs[place] = input_of(name, both[place], integer, integer);
  inputs[1 - place] = input_of(name, both[1 - place], DType::float64, DType::float64);
  const auto loop = integer == DType::int64 ? compare_with_doubles<std::int64_t>
                                            : compare_with_doubles<std::uint64_t>;
  NDArray result = result_for(name, both, DType::boolean);
  map_elements(
      [&](const void* const* lines, void* output, Index count) {
        loop(operation, place, lines, static_cast<bool*>(output), count);
      },
      inputs, DType::boolean, result);
  return result;
}

NDArray compare(std::string_view name, Operation operation, const Operand& a, const Operand& b) {
  if (auto result = compare_exactly(name, operation, a, b)) return *result;
  return apply(name, operation, {a, b});
}

void compare(std::string_view name, Operation operation, const Operand& a, const Operand& b,
             Destination& out) {
  if (auto result = compare_exactly(name, operation, a, b)) return deliver(name, *result, out);
  apply(name, operation, {a, b}, out);
}

/// abs(a - b) as float64, for integers whose own conversion would round the difference away.
NDArray distance_of_integers(const Operand& a, const Operand& b) {
  const NDArray x = as_array(a, dtype_of_operand(a));
  const NDArray y = as_array(b, dtype_of_operand(b));
  const NDArray wrapped = as_dtype(x, DType::uint64) - as_dtype(y, DType::uint64);
  const NDArray rough = abs(as_dtype(x, DType::float64) - as_dtype(y, DType::float64));
  return where(rough < 0x1p62, abs(as_dtype(wrapped, DType::int64)), rough);
}

/// A bound beyond an integer dtype clips nothing, so the dtype's own limit stands in for it.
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

}  // namespace

bool may_tie_by_rounding(const Operand& a, const Operand& b) {
  if (is_floating(dtype_of_operand(a)) && is_integer(dtype_of_operand(b)))
    return may_tie_by_rounding(b, a);
  const DType integer = dtype_of_operand(a);
  if (!is_integer(integer) || itemsize(integer) < 8 || !is_floating(dtype_of_operand(b)))
    return false;
  if (a.array() != nullptr)
    return b.array() != nullptr || std::abs(b.number().item<double>()) >= first_inexact_integer;
  const auto number = a.number().item<double>();
  return std::abs(number) >= first_inexact_integer ||
         visit_dtype(dtype_of_operand(b),
                     [&]<class T>(T) { return convert<double>(convert<T>(number)) != number; });
}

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
