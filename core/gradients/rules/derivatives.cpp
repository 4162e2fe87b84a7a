// For a function that is analytic in a complex operand, the gradient by that is g times the
// conjugate of the derivative. docs/reference/gradients.md says what happens at ties and kinks.
#include "gradients/rules/derivatives.hpp"

#include <algorithm>
#include <complex>
#include <numbers>

#include "gradients/rules/helpers.hpp"

namespace ndx::gradients {
namespace {

using std::numbers::inv_sqrtpi;
using std::numbers::ln10;
using std::numbers::ln2;

constexpr std::complex<double> unit_i(0, 1);

/// A real constant stays a number, which takes no memory and no input of a fused loop.
std::optional<double> real_number(const Point& p, int k) {
  const std::optional<Scalar> number = p.number(k);
  if (!number || number->item<std::complex<double>>().imag() != 0) return std::nullopt;
  return number->item<std::complex<double>>().real();
}

NDArray times_other(const Point& p) {
  const std::optional<double> factor = real_number(p, 1 - p.k);
  return factor ? p.g * *factor : p.g * bar(p.other());
}

NDArray over_b(const Point& p) {
  const std::optional<double> divisor = real_number(p, 1);
  return divisor ? p.g / *divisor : p.g / bar(p.b());
}

NDArray of_sign(const Point& p) {
  if (!is_complex(p.dtype)) return zeros_like(p.g);
  const NDArray size = abs(p.a());
  return where(size == 0, 0, (p.g - p.y() * real(conj(p.y()) * p.g)) / unless_zero(size));
}

NDArray of_choice(const Point& p, const NDArray& wins) {
  return where(wins, p.g, where(p.a() == p.b(), p.g * 0.5, 0));
}

NDArray of_clip(const Point& p) {
  const NDArray is_high = (p.a() > p.c()) | (p.b() > p.c());
  if (p.k == 2) return where(is_high, p.g, 0);
  const NDArray is_low = p.a() < p.b();
  return where((p.k == 1 ? is_low : !is_low) & !is_high, p.g, 0);
}

NDArray where_finite(const NDArray& x, const NDArray& g) {
  if (!is_complex(x.dtype())) return where(isfinite(x), g, 0);
  return where_finite(real(x), real(g)) + where_finite(imag(x), imag(g)) * unit_i;
}

NDArray of_arctan2(const Point& p) {
  const NDArray radius = unless_zero(hypot(p.a(), p.b()));
  return (p.k == 0 ? p.g : -p.g) * (p.other() / radius) / radius;
}

NDArray of_angle(const Point& p) {
  if (!is_complex(p.dtype)) return zeros_like(p.g);
  return where(p.a() == 0, 0, p.g * unit_i / conj(unless_zero(p.a())));
}

/// x^0 is 1 even at 0, so its derivative is 0 there.
NDArray by_base(const Point& p) {
  if (const std::optional<double> exponent = real_number(p, 1))
    return *exponent == 0 ? zeros_like(p.g) : p.g * *exponent * bar(power(p.a(), *exponent - 1));
  const NDArray base = where((p.a() == 0) & (p.b() == 0), 1, p.a());
  return p.g * bar(p.b() * power(base, p.b() - 1));
}

#define NDX_IS(gradient) [](const Point& p) -> NDArray { return gradient; }
constexpr Derivative derivatives[] = {
    {Operation::add, {"", ""}, NDX_IS(p.g)},
    {Operation::subtract, {"", ""}, NDX_IS(p.k == 0 ? p.g : -p.g)},
    {Operation::multiply, {"b", "a"}, NDX_IS(times_other(p))},
    {Operation::divide, {"b", "by"}, NDX_IS(p.k == 0 ? over_b(p) : -over_b(p) * bar(p.y()))},
    {Operation::floor_divide, {"0", "0"}, nullptr},
    {Operation::remainder, {"", "ab"}, NDX_IS(p.k == 0 ? p.g : -p.g * floor_divide(p.a(), p.b()))},
    {Operation::fmod, {"", "aby"}, NDX_IS(p.k == 0 ? p.g : -p.g * round((p.a() - p.y()) / p.b()))},
    {Operation::copysign, {"ab", "0"}, NDX_IS(p.g* sign(p.a()) * copysign(1, p.b()))},
    {Operation::nextafter, {"", "0"}, NDX_IS(p.g)},
    {Operation::negative, {""}, NDX_IS(-p.g)},
    {Operation::positive, {""}, NDX_IS(p.g)},
    {Operation::abs, {"a"}, NDX_IS(p.g* sign(p.a()))},
    {Operation::sign, {"ay"}, NDX_IS(of_sign(p))},
    {Operation::square, {"a"}, NDX_IS(2 * p.g * bar(p.a()))},
    {Operation::reciprocal, {"y"}, NDX_IS(-p.g* bar(p.y()) * bar(p.y()))},
    {Operation::floor, {"0"}, nullptr},
    {Operation::ceil, {"0"}, nullptr},
    {Operation::trunc, {"0"}, nullptr},
    {Operation::conj, {""}, NDX_IS(bar(p.g))},
    {Operation::rint, {"0"}, nullptr},
    {Operation::round_to_places, {"0", "0"}, nullptr},
    {Operation::maximum,
     {"ab", "ab"},
     NDX_IS(of_choice(p, (p.own() > p.other()) | isnan(p.own())))},
    {Operation::minimum,
     {"ab", "ab"},
     NDX_IS(of_choice(p, (p.own() < p.other()) | isnan(p.own())))},
    {Operation::fmax, {"ab", "ab"}, NDX_IS(of_choice(p, (p.own() > p.other()) | isnan(p.other())))},
    {Operation::fmin, {"ab", "ab"}, NDX_IS(of_choice(p, (p.own() < p.other()) | isnan(p.other())))},
    {Operation::relu, {"y"}, NDX_IS(where(p.y() <= 0, 0, p.g))},
    {Operation::clip, {"abc", "abc", "abc"}, NDX_IS(of_clip(p))},
    {Operation::saturate, {"ay", "0", "0"}, NDX_IS(where(p.a() == p.y(), p.g, 0))},
    {Operation::nan_to_num, {"a"}, NDX_IS(where_finite(p.a(), p.g))},
    {Operation::where,
     {"0", "a", "a"},
     NDX_IS(p.k == 1 ? where(p.a(), p.g, 0) : where(p.a(), 0, p.g))},
    {Operation::convert, {""}, NDX_IS(p.g)},
    {Operation::sqrt, {"y"}, NDX_IS(p.g / (2 * bar(p.y())))},
    {Operation::cbrt, {"y"}, NDX_IS(p.g / (3 * square(p.y())))},
    {Operation::hypot, {"ay", "by"}, NDX_IS(p.g*(p.own() / unless_zero(p.y())))},
    {Operation::exp, {"y"}, NDX_IS(p.g* bar(p.y()))},
    {Operation::exp2, {"y"}, NDX_IS(p.g* ln2* bar(p.y()))},
    {Operation::expm1, {"a"}, NDX_IS(p.g* bar(exp(p.a())))},
    {Operation::log, {"a"}, NDX_IS(p.g / bar(p.a()))},
    {Operation::log2, {"a"}, NDX_IS(p.g / bar(p.a()) / ln2)},
    {Operation::log10, {"a"}, NDX_IS(p.g / bar(p.a()) / ln10)},
    {Operation::log1p, {"a"}, NDX_IS(p.g / bar(1 + p.a()))},
    {Operation::logaddexp,
     {"ab", "ab"},
     NDX_IS(p.g* sigmoid(where(isinf(p.a()) & (p.a() == p.b()), 0, p.own() - p.other())))},
    {Operation::sin, {"a"}, NDX_IS(p.g* bar(cos(p.a())))},
    {Operation::cos, {"a"}, NDX_IS(-p.g* bar(sin(p.a())))},
    {Operation::tan, {"y"}, NDX_IS(p.g* bar(1 + square(p.y())))},
    {Operation::arcsin, {"a"}, NDX_IS(p.g / bar(sqrt(1 - p.a()) * sqrt(1 + p.a())))},
    {Operation::arccos, {"a"}, NDX_IS(-p.g / bar(sqrt(1 - p.a()) * sqrt(1 + p.a())))},
    {Operation::arctan, {"a"}, NDX_IS(p.g / bar(1 + square(p.a())))},
    {Operation::arctan2, {"ab", "ab"}, NDX_IS(of_arctan2(p))},
    {Operation::angle, {"a"}, NDX_IS(of_angle(p))},
    {Operation::sinh, {"a"}, NDX_IS(p.g* bar(cosh(p.a())))},
    {Operation::cosh, {"a"}, NDX_IS(p.g* bar(sinh(p.a())))},
    {Operation::tanh, {"y"}, NDX_IS(p.g* bar(1 - square(p.y())))},
    {Operation::arcsinh,
     {"a"},
     NDX_IS(p.g / (is_complex(p.dtype) ? bar(sqrt(1 + square(p.a()))) : hypot(p.a(), 1)))},
    {Operation::arccosh, {"a"}, NDX_IS(p.g / bar(sqrt(p.a() - 1) * sqrt(p.a() + 1)))},
    {Operation::arctanh, {"a"}, NDX_IS(p.g / bar((1 - p.a()) * (1 + p.a())))},
    {Operation::erf, {"a"}, NDX_IS(2 * inv_sqrtpi * p.g * exp(-square(p.a())))},
    {Operation::erfc, {"a"}, NDX_IS(-2 * inv_sqrtpi * p.g * exp(-square(p.a())))},
    {Operation::sigmoid, {"y"}, NDX_IS(p.g* p.y() * (1 - p.y()))},
    {Operation::power,
     {"ab", "ay"},
     NDX_IS(p.k == 0 ? by_base(p) : p.g * bar(p.y() * log(unless_zero(p.a()))))},
};
#undef NDX_IS

constexpr const Derivative* find_derivative(Operation operation) {
  return std::ranges::find(derivatives, operation, &Derivative::operation);
}

constexpr bool has_every_derivative() {
  for (int id = 0; id < operation_count; ++id) {
    const OperationRow& row = operation_table[id];
    if (row.takes(DType::float64) && is_inexact(result_dtype(row.rule, DType::float64)) &&
        find_derivative(static_cast<Operation>(id)) == std::end(derivatives)) {
      return false;
    }
  }
  return true;
}
static_assert(has_every_derivative(), "an operation that gives floats needs a row here");

}  // namespace

const Derivative& derivative_of(Operation operation) { return *find_derivative(operation); }

}  // namespace ndx::gradients
