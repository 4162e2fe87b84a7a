// Element-wise functions.
#include "functions/families.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"

namespace ndx::python {
namespace {

/// A function and its out form.
template <class... Operands>
struct Forms {
  const char* name;
  const char* doc;
  NDArray (*make)(const Operands&...);
  void (*write)(const Operands&..., Destination);
};

#define NDX_ROW(name, doc) \
  { #name, doc, ndx::name, ndx::name }

constexpr Forms<NDArray> unary_functions[] = {
    NDX_ROW(negative, "-x."),
    NDX_ROW(positive, "+x: a copy."),
    NDX_ROW(abs, "The magnitude, which is real."),
    NDX_ROW(sign, "-1, 0, 1 or NaN; x / abs(x) for a complex number."),
    NDX_ROW(square, "x * x."),
    NDX_ROW(reciprocal, "1 / x in the dtype of x."),
    NDX_ROW(floor, "Rounds down."),
    NDX_ROW(ceil, "Rounds up."),
    NDX_ROW(trunc, "Rounds towards 0."),
    NDX_ROW(angle, "The argument of a complex number, in radians."),
    NDX_ROW(sqrt, "The square root."),
    NDX_ROW(cbrt, "The cube root."),
    NDX_ROW(exp, "e to the power x."),
    NDX_ROW(exp2, "2 to the power x."),
    NDX_ROW(expm1, "exp(x) - 1, accurate near 0."),
    NDX_ROW(log, "The natural logarithm."),
    NDX_ROW(log2, "The logarithm to base 2."),
    NDX_ROW(log10, "The logarithm to base 10."),
    NDX_ROW(log1p, "log(1 + x), accurate near 0."),
    NDX_ROW(sin, "The sine."),
    NDX_ROW(cos, "The cosine."),
    NDX_ROW(tan, "The tangent."),
    NDX_ROW(arcsin, "The inverse sine."),
    NDX_ROW(arccos, "The inverse cosine."),
    NDX_ROW(arctan, "The inverse tangent."),
    NDX_ROW(sinh, "The hyperbolic sine."),
    NDX_ROW(cosh, "The hyperbolic cosine."),
    NDX_ROW(tanh, "The hyperbolic tangent."),
    NDX_ROW(arcsinh, "The inverse hyperbolic sine."),
    NDX_ROW(arccosh, "The inverse hyperbolic cosine."),
    NDX_ROW(arctanh, "The inverse hyperbolic tangent."),
    NDX_ROW(erf, "The error function."),
    NDX_ROW(erfc, "1 - erf(x), accurate for large x."),
    NDX_ROW(sigmoid, "1 / (1 + exp(-x))."),
    NDX_ROW(relu, "maximum(x, 0)."),
    NDX_ROW(logical_not, "Whether x is zero."),
    NDX_ROW(invert, "~x."),
    NDX_ROW(isnan, "Whether x, or a part of it, is NaN."),
    NDX_ROW(isinf, "Whether x, or a part of it, is infinite."),
    NDX_ROW(isfinite, "Whether x is neither NaN nor infinite."),
    NDX_ROW(isposinf, "Whether x is +inf."),
    NDX_ROW(isneginf, "Whether x is -inf."),
    NDX_ROW(signbit, "Whether the sign bit is set."),
    NDX_ROW(nan_to_num, "NaN as 0, and infinities as the largest finite values."),
};

/// Of integers, these give integers.
constexpr Forms<Operand, Operand> closed_functions[] = {
    NDX_ROW(add, "x1 + x2."),
    NDX_ROW(subtract, "x1 - x2."),
    NDX_ROW(multiply, "x1 * x2."),
    NDX_ROW(floor_divide, "x1 // x2."),
    NDX_ROW(remainder, "x1 % x2, with the sign of x2."),
    NDX_ROW(fmod, "The remainder with the sign of x1."),
    NDX_ROW(power, "x1 ** x2."),
    NDX_ROW(maximum, "The larger; NaN if either is."),
    NDX_ROW(minimum, "The smaller; NaN if either is."),
    NDX_ROW(fmax, "The larger, ignoring a NaN."),
    NDX_ROW(fmin, "The smaller, ignoring a NaN."),
    NDX_ROW(bitwise_and, "x1 & x2."),
    NDX_ROW(bitwise_or, "x1 | x2."),
    NDX_ROW(bitwise_xor, "x1 ^ x2."),
    NDX_ROW(left_shift, "x1 << x2."),
    NDX_ROW(right_shift, "x1 >> x2."),
};

constexpr Forms<Operand, Operand> other_binary_functions[] = {
    NDX_ROW(divide, "x1 / x2."),
    NDX_ROW(copysign, "The magnitude of x1 with the sign of x2."),
    NDX_ROW(nextafter, "The next value after x1, towards x2."),
    NDX_ROW(hypot, "sqrt(x1 * x1 + x2 * x2) without overflow."),
    NDX_ROW(logaddexp, "log(exp(x1) + exp(x2)) without overflow."),
    NDX_ROW(arctan2, "The angle of the point (x2, x1)."),
    NDX_ROW(equal, "x1 == x2."),
    NDX_ROW(not_equal, "x1 != x2."),
    NDX_ROW(less, "x1 < x2."),
    NDX_ROW(less_equal, "x1 <= x2."),
    NDX_ROW(greater, "x1 > x2."),
    NDX_ROW(greater_equal, "x1 >= x2."),
    NDX_ROW(logical_and, "Whether both are non-zero."),
    NDX_ROW(logical_or, "Whether either is non-zero."),
    NDX_ROW(logical_xor, "Whether just one is non-zero."),
};

constexpr Forms<NDArray> conjugate = NDX_ROW(conj, "The complex conjugate.");

#undef NDX_ROW

const Definition& define_unary(const Scope& m, const Forms<NDArray>& f) {
  return m.def(text(f.name, "(x, out=None)"), f.doc, [&f](In x, const Out& out) {
    return with_out(
        out, [&] { return f.make(x); }, [&](In target) { f.write(x, target); });
  });
}

void define_binary(const Scope& m, const Forms<Operand, Operand>& f, bool is_closed) {
  m.def(text(f.name, "(x1, x2, out=None)"), f.doc,
        [&f, is_closed](const Value& a, const Value& b, const Out& out) {
          if (is_closed) require_no_huge(f.name, a, b);
          return with_out(
              out, [&] { return f.make(a, b); }, [&](In target) { f.write(a, b, target); });
        });
}

using Limit = const std::optional<Value>&;

/// Calls the form of clip that has these bounds.
auto clipped(const Value& x, Limit low, Limit high, const auto&... out) {
  if (low && high) return clip(x, *low, *high, out...);
  if (low) return clip(x, *low, none, out...);
  if (high) return clip(x, none, *high, out...);
  return positive(array_of(x), out...);
}

}  // namespace

void define_elementwise(const Scope& m) {
  for (const auto& f : unary_functions) define_unary(m, f);
  as_method(define_unary(m, conjugate));
  for (const auto& f : closed_functions) define_binary(m, f, true);
  for (const auto& f : other_binary_functions) define_binary(m, f, false);

  m.quick("real(x)", "The real part, as a view.", [](In x) { return real(x); });
  m.def("imag(x)", "The imaginary part: a view, or read-only zeros.", [](In x) { return imag(x); });
  as_method(m.def("round(x, decimals=0, out=None)", "Rounds to that many places; ties go to even.",
                  [](In x, int decimals, const Out& out) {
                    return with_out(
                        out, [&] { return round(x, decimals); },
                        [&](In target) { round(x, decimals, target); });
                  }));
  as_method(m.def("clip(x, min=None, max=None, out=None)", "minimum(maximum(x, min), max).",
                  [](const Value& x, Limit low, Limit high, const Out& out) {
                    return with_out(
                        out, [&] { return clipped(x, low, high); },
                        [&](In target) { clipped(x, low, high, target); });
                  }));
  m.def("_where(condition, x1, x2)", "See where.",
        [](const Value& condition, const Value& a, const Value& b) {
          require_no_huge("where", a, b);
          return where(array_of(condition), a, b);
        });
  m.def("isclose(a, b, rtol=1e-5, atol=1e-8, equal_nan=False)",
        "Whether abs(a - b) <= atol + rtol * abs(b).",
        [](const Value& a, const Value& b, double rtol, double atol, bool equal_nan) {
          return isclose(a, b, rtol, atol, equal_nan);
        });
  m.def("allclose(a, b, rtol=1e-5, atol=1e-8, equal_nan=False)",
        "Whether isclose holds everywhere.",
        [](const Value& a, const Value& b, double rtol, double atol, bool equal_nan) {
          return allclose(a, b, rtol, atol, equal_nan);
        });
  m.def("array_equal(a, b, equal_nan=False)", "Whether the shapes and all the values are equal.",
        [](In a, In b, bool equal_nan) { return array_equal(a, b, equal_nan); });
  m.def("softmax(x, axis=-1)", "exp(x) / sum(exp(x)) along an axis, without overflow.",
        [](In x, int axis) { return softmax(x, axis); });
  m.def("log_softmax(x, axis=-1)", "log(softmax(x)), without underflow.",
        [](In x, int axis) { return log_softmax(x, axis); });
}

}  // namespace ndx::python
