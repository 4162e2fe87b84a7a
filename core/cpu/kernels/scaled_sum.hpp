// A running sum that cannot overflow before its value is asked for.
#pragma once

#include "cpu/kernels/kinds.hpp"

namespace ndx::kernels {

/// What the addition of `a` and `b`, which gave `sum`, rounded away; NaN if that is not finite.
[[gnu::always_inline]] inline double rounding_error(double a, double b, double sum) {
  const double taken = sum - a;
  return (a - (sum - taken)) + (b - taken);
}

/// It holds the sum in units of 2^64, with the rounding error carried along.
class ScaledSum {
public:
  void add(double term) {
    const double scaled = term / unit;
    const double sum = sum_ + scaled;
    error_ += rounding_error(sum_, scaled, sum);
    sum_ = sum;
  }

  double value(double divisor = 1) const {
    return (sum_ + (is_nan(error_) ? 0 : error_)) / divisor * unit;
  }

private:
  static constexpr double unit = 0x1p64;
  double sum_ = 0;
  double error_ = 0;
};

}  // namespace ndx::kernels
