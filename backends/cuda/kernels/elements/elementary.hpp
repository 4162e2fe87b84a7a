// The exponential, the logarithm and the angle functions, to a few bits more than a double has.
#pragma once

#include <numbers>

#include "kernels/elements/twofold.hpp"

namespace ndx::cuda::kernels {

constexpr Twofold log_of_two() { return {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}; }
constexpr Twofold one_third() { return {0x1.5555555555555p-2, 0x1.5555555555555p-56}; }
constexpr Twofold one_fifth() { return {0x1.999999999999ap-3, -0x1.999999999999ap-57}; }
constexpr Twofold quarter_turn() { return {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54}; }

constexpr double inverse_factorial(int n) {
  double factorial = 1;
  for (int k = 2; k <= n; ++k) factorial *= k;
  return 1 / factorial;
}
constexpr double inverse(int n) { return 1.0 / n; }

/// term(first) + term(first + step) x + ..., up to term(last).
template <double (*term)(int), int first, int last, int step, class T>
T series(T x) {
  constexpr auto coefficient = static_cast<T>(term(first));
  if constexpr (first == last) {
    return coefficient;
  } else {
    return std::fma(x, series<term, first + step, last, step>(x), coefficient);
  }
}

/// exp(x) as (1 + excess) * 2^power, for |x| < 2000.
struct Exponential {
  explicit Exponential(Twofold x) {
    const double k = std::rint(x.high * std::numbers::log2e_v<double>);
    const Twofold r =
        exact_sum(std::fma(-k, log_of_two().high, x.high), std::fma(-k, log_of_two().low, x.low));
    const Twofold square = exact_product(r.high, r.high);
    const double tail = square.high * r.high * series<inverse_factorial, 3, 14, 1>(r.high);
    const Twofold head = ordered_sum(r.high, square.high / 2);
    const double slope = 1 + head.high + tail;
    excess = ordered_sum(head.high, std::fma(r.low, slope, head.low + square.low / 2) + tail);
    power = static_cast<int>(k);
  }

  Twofold significand() const { return excess + 1; }
  double value(int shift = 0) const { return std::ldexp(significand().high, power + shift); }
  /// For a power of at most 1000.
  Twofold less_one() const {
    const double scale = std::ldexp(1.0, power);
    return scaled(excess, scale) + exact_sum(scale, -1);
  }

  Twofold excess;
  int power;
};

/// Of a positive and finite number, by the series of atanh.
NDX_OUTLINED Twofold logarithm(Twofold x) {
  int power = 0;
  double m = std::frexp(x.high, &power);
  if (m < std::numbers::sqrt2_v<double> / 2) {
    m *= 2;
    --power;
  }
  const Twofold above = exact_sum(m - 1, std::ldexp(x.low, -power));
  const Twofold s = above / (above + 2);
  const Twofold square = s * s;
  const double tail = square.high * series<inverse, 7, 27, 2>(square.high);
  const Twofold half = s + s * square * (one_third() + square * (one_fifth() + tail));
  return log_of_two() * power + scaled(half, 2);
}

/// An angle as whole quarter turns and a rest of at most half of one.
struct Turns {
  int quarters;
  Twofold rest;
};

/// By Payne and Hanek's method: x times the 192 bits of 2 / pi that matter at its scale.
NDX_OUTLINED Turns turns_of_huge(double x) {
  static constexpr Word digits[] = {
      0x0000000000000000, 0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041,
      0xFE5163ABDEBBC561, 0xB7246E3A424DD2E0, 0x06492EEA09D1921C, 0xFE1DEB1CB129A73E,
      0xE88235F52EBB4484, 0xE99C7026B45F7E41, 0x3991D639835339F4, 0x9C845F8BBDF9283B,
      0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7, 0x4F463F669E5FEA2D,
      0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB};
  int power = 0;
  const auto whole = static_cast<Word>(std::frexp(x, &power) * 0x1p53);
  const int first = power - 53 + 62;  // which leaves two bits before the point
  Word product[3];
  Word carry = 0;
  for (int k = 2; k >= 0; --k) {
    const Word* from = digits + first / 64 + k;
    const Word window = from[0] << first % 64 | from[1] >> 1 >> (63 - first % 64);
    product[k] = whole * window + carry;
    carry = high_product(whole, window) + Word{product[k] < carry};
  }
  const Int top = static_cast<Int>(product[0] << 2) >> 2;
  const Word pieces[] = {product[0], product[1] >> 32, product[1], product[2] >> 32};
  double unit = 0x1p-30;
  Twofold rest = static_cast<double>(top >> 32) * unit;
  for (const Word piece : pieces) {
    unit *= 0x1p-32;
    rest = rest + static_cast<uint32>(piece) * unit;
  }
  return {static_cast<int>((product[0] + (Word{1} << 61)) >> 62), rest * quarter_turn()};
}

struct Circle {
  Twofold cosine;
  Twofold sine;
};

/// For a finite angle.
NDX_OUTLINED Circle on_circle(double angle) {
  const double x = std::abs(angle);
  Turns turns;
  if (x < 0x1p30) {
    const double k = std::rint(x * (2 / std::numbers::pi_v<double>));
    turns = {static_cast<int>(k), std::fma(-k, quarter_turn().high, x) -
                                      exact_product(k, quarter_turn().low) +
                                      k * 0x1.f1976b7ed8fbcp-110};
  } else {
    turns = turns_of_huge(x);
  }
  const Twofold r = turns.rest;
  const Twofold square = r * r;
  const double u = square.high;
  const Twofold sixth = scaled(one_third(), 0.5);
  const Twofold sine = r + r * square * (u * series<inverse_factorial, 5, 19, 2>(-u) - sixth);
  const Twofold cosine = 1 - scaled(square, 0.5) + u * u * series<inverse_factorial, 4, 18, 2>(-u);
  const Circle odd = (turns.quarters & 1) != 0 ? Circle{-sine, cosine} : Circle{cosine, sine};
  const double side = (turns.quarters & 2) != 0 ? -1 : 1;
  return {scaled(odd.cosine, side), scaled(odd.sine, angle < 0 ? -side : side)};
}

/// As atan2: the library's, put right by the angle that is left between it and the point.
NDX_OUTLINED double angle_of(Twofold y, Twofold x) {
  const double rough = std::atan2(y.high, x.high);
  if (!is_finite(x.high) || !is_finite(y.high) || x.high == 0 || y.high == 0) return rough;
  if (std::abs(rough) < 0x1p-40) return y.high / x.high;
  const double size = std::fmax(std::abs(x.high), std::abs(y.high));
  const double scale = size > 0x1p400 ? 0x1p-600 : size < 0x1p-400 ? 0x1p600 : 1;
  x = scaled(x, scale);
  y = scaled(y, scale);
  const Circle point = on_circle(rough);
  return rough + (y * point.cosine - x * point.sine).high /
                     (x.high * point.cosine.high + y.high * point.sine.high);
}

}  // namespace ndx::cuda::kernels
