// A running product that cannot overflow or underflow before its value is asked for.
#pragma once

#include <algorithm>
#include <cmath>

#include "cpu/kernels/kinds.hpp"

namespace ndx::kernels {

/// mantissa * 2^exponent, for double or its complex type. It rounds as a plain product does.
template <class T>
struct ScaledProduct {
  void multiply(T factor) {
    const T plain = product_of(mantissa, factor);
    const double size = size_of(plain);
    const bool is_moderate = size > 0x1p-500 && size < 0x1p500;
    mantissa = is_moderate || mantissa == 0.0
                   ? plain
                   : product_of(normalised(mantissa), normalised(factor));
  }

  T value() const {
    if (exponent == 0) return mantissa;
    return shifted(mantissa, static_cast<int>(std::clamp<Index>(exponent, -4096, 4096)));
  }

  T mantissa = 1;
  Index exponent = 0;

private:
  static double size_of(T x) { return std::max(std::abs(std::real(x)), std::abs(std::imag(x))); }

  static T shifted(T x, int power) {
    if constexpr (ComplexElement<T>) {
      return {std::ldexp(x.real(), power), std::ldexp(x.imag(), power)};
    } else {
      return std::ldexp(x, power);
    }
  }

  T normalised(T x) {
    if (!is_finite(x)) return x;
    int power = 0;
    std::frexp(size_of(x), &power);
    exponent += power;
    return shifted(x, -power);
  }
};

}  // namespace ndx::kernels
