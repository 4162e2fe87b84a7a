// What the adapter does in place of a vendor where released libraries give wrong answers.
// docs/conformance.md lists the faults.
#pragma once

#include <algorithm>
#include <cmath>

#include "ndx/abi/blas.hpp"

namespace ndx::fortran::workarounds {

using abi::Int;

/// The sum of x y, with every product and sum in float64.
template <class Arguments>
double wide_dot(const Arguments& p) {
  const Int first_x = p.incx < 0 ? (1 - p.n) * p.incx : 0;
  const Int first_y = p.incy < 0 ? (1 - p.n) * p.incy : 0;
  constexpr Int abreast = 8;
  double sums[abreast] = {};
  Int i = 0;
  for (; p.incx == 1 && p.incy == 1 && i + abreast <= p.n; i += abreast) {
    for (Int k = 0; k < abreast; ++k) sums[k] += static_cast<double>(p.x[i + k]) * p.y[i + k];
  }
  double sum = 0;
  for (const double part : sums) sum += part;
  for (; i < p.n; ++i)
    sum += static_cast<double>(p.x[first_x + i * p.incx]) * p.y[first_y + i * p.incy];
  return sum;
}

/// A power of two by which to divide a and b so that their squares neither overflow nor underflow.
template <class T>
abi::Real<T> rotg_scale(T a, T b) {
  const abi::Real<T> largest = std::max({std::abs(std::real(a)), std::abs(std::imag(a)),
                                         std::abs(std::real(b)), std::abs(std::imag(b))});
  return std::isnormal(largest) ? std::ldexp(abi::Real<T>{1}, std::ilogb(largest)) : 1;
}

/// Gentleman's rotation without square roots, in the form that BLAS's rotmg gives it.
template <class T>
void rotmg(const abi::Rotmg<T>& p) {
  T d[2] = {static_cast<T>(*p.d1), static_cast<T>(*p.d2)};
  T x = static_cast<T>(*p.x1);
  const auto y = static_cast<T>(p.y1);
  T flag = -1;
  T h[2][2] = {};
  if (d[0] >= 0 && d[1] * y == 0) {
    p.parameters[0] = -2;
    return;
  }
  const bool keeps_order = std::abs(d[0] * x * x) > std::abs(d[1] * y * y);
  const T ratio = keeps_order ? y / x : x / y;
  const T weighted = keeps_order ? d[1] * y / (d[0] * x) : d[0] * x / (d[1] * y);
  const T growth = 1 + weighted * ratio;
  if (d[0] < 0 || (keeps_order ? growth <= 0 : d[1] < 0)) {
    d[0] = d[1] = x = 0;  // there is no such rotation
  } else {
    flag = keeps_order ? 0 : 1;
    h[0][keeps_order ? 0 : 1] = 1;
    h[0][keeps_order ? 1 : 0] = weighted;
    h[1][0] = keeps_order ? -ratio : -1;
    h[1][1] = keeps_order ? 1 : ratio;
    if (!keeps_order) std::swap(d[0], d[1]);
    x = (keeps_order ? x : y) * growth;
    for (T& weight : d) weight /= growth;
  }
  // Each weight is brought between 2^-24 and 2^24, at the cost of its row of H.
  for (int row = 0; row < 2; ++row) {
    while (d[row] != 0 && std::isfinite(d[row]) &&
           (std::abs(d[row]) <= T{0x1p-24} || std::abs(d[row]) >= T{0x1p24})) {
      const T step = std::abs(d[row]) > 1 ? T{0x1p12} : T{0x1p-12};
      flag = -1;
      d[row] /= step * step;
      for (T& element : h[row]) element *= step;
      if (row == 0) x *= step;
    }
  }
  const T parameters[] = {flag, h[0][0], h[1][0], h[0][1], h[1][1]};
  std::copy_n(parameters, 5, p.parameters);
  *p.d1 = d[0];
  *p.d2 = d[1];
  *p.x1 = x;
}

}  // namespace ndx::fortran::workarounds
