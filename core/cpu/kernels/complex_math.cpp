#include "cpu/kernels/complex_math.hpp"

#include <cmath>
#include <limits>
#include <numbers>

#include "cpu/kernels/scaled_product.hpp"

namespace ndx::kernels {

using Complex = std::complex<double>;

Complex complex_exp2(Complex z) { return std::exp(z * std::numbers::ln2); }

Complex complex_expm1(Complex z) {
  if (!(std::abs(z.real()) < 1)) return std::exp(z) - 1.0;
  const double half_sine = std::sin(z.imag() / 2);
  // The last term makes the real part +0 at either zero, as the array API standard has it.
  return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * half_sine * half_sine + 0.0,
          std::exp(z.real()) * std::sin(z.imag())};
}

Complex complex_log1p(Complex z) {
  if (!(std::abs(z) < 0.5)) return std::log(z + 1.0);
  return {std::log1p(z.real() * (2 + z.real()) + z.imag() * z.imag()) / 2,
          std::atan2(z.imag(), 1 + z.real())};
}

Complex complex_power(Complex base, Complex exponent) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  if (exponent == 0.0) return 1;
  if (base == 0.0) return exponent.real() > 0 ? Complex() : Complex(nan, nan);
  const double whole = std::abs(exponent.real());
  if (exponent.imag() != 0 || whole >= 100 || whole != std::floor(whole)) {
    return std::pow(base, exponent);
  }
  // Small whole powers multiply, so that i squared is exactly -1.
  const auto count = static_cast<unsigned>(whole);
  // The base's power of two is set aside if a step could leave the range.
  const double size = std::max(std::abs(base.real()), std::abs(base.imag()));
  const int shift =
      is_finite(base) && std::abs(std::logb(size)) * whole > 200 ? std::ilogb(size) : 0;
  base = ScaledProduct<Complex>{base, -shift}.value();
  Complex result = base;
  for (unsigned bit = std::bit_floor(count) / 2; bit > 0; bit /= 2) {
    result = complex_product(result, result);
    if ((count & bit) != 0) result = complex_product(result, base);
  }
  if (exponent.real() < 0) result = complex_quotient(Complex(1), result);
  return ScaledProduct<Complex>{result, shift * static_cast<Index>(exponent.real())}.value();
}

}  // namespace ndx::kernels
