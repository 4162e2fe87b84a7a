// The totals that add up squares, in one pass.
#pragma once

#include "kernels/elements/totals.hpp"

namespace ndx::cuda::kernels {

/// The squared distances of real values from their mean, or else from 0.
///
/// It sums distances from a centre, and moves that to the mean whenever the count has doubled, so
/// that at most half of the sum ever cancels. Doubles are scaled so that the square of the largest
/// one so far is in range.
template <class T, bool is_centred>
struct Squares {
  static constexpr bool is_scaled = sizeof(T) == 8;

  /// To a smaller one.
  void change_scale(double wanted) {
    NDX_ROLLED
    while (scale > wanted) {
      constexpr double step = 0x1p-600;
      scale *= step;
      centre *= step;
      distances *= step;
      squares.scale(step);
      squares.scale(step);
    }
  }

  void move_centre(double to) {
    const double step = to - centre;
    const double shift = static_cast<double>(count) * step;
    squares.add(step * (shift - 2 * distances));
    distances -= shift;
    centre = to;
  }

  double mean() const { return centre + distances / static_cast<double>(count); }

  void add(T value, Int) {
    double x = value;
    if constexpr (is_scaled) {
      if (std::abs(x) * scale > 0x1p400) change_scale(std::abs(x) > 0x1p400 ? 0x1p-600 : 1);
      x *= scale;
    }
    if constexpr (is_centred) {
      if (count == 0) centre = x;
      x -= centre;
      distances += x;
    }
    squares.add(x * x);
    count += int{is_centred};
    if (is_centred && (count & (count - 1)) == 0) move_centre(mean());
  }

  void merge(Squares later) {
    if constexpr (is_scaled) {
      change_scale(later.scale);
      later.change_scale(scale);
    }
    if (is_centred && count == 0) centre = later.centre;
    if (is_centred && count > 0 && later.count > 0) {
      const double gap = later.centre - centre;
      const double all = distances + later.distances + gap * static_cast<double>(later.count);
      const double common = centre + all / static_cast<double>(count + later.count);
      move_centre(common);
      later.move_centre(common);
    }
    count += later.count;
    distances += later.distances;
    squares.merge(later.squares);
  }

  Unbounded sum() const {
    const double excess = count > 0 ? distances * (distances / static_cast<double>(count)) : 0;
    const double left = squares.value() - excess;
    return {left < 0 ? 0 : left, is_scaled ? -2 * std::ilogb(scale) : 0};
  }

  double scale = 0x1p600;
  Int count = 0;
  double centre = 0;
  double distances = 0;
  Tally<is_scaled> squares;
};

template <class T, bool is_centred>
struct Squares<Complex<T>, is_centred> {
  void add(Complex<T> z, Int) {
    real.add(z.real, 0);
    imag.add(z.imag, 0);
  }
  void merge(const Squares& later) {
    real.merge(later.real);
    imag.merge(later.imag);
  }
  Unbounded sum() const { return real.sum() + imag.sum(); }

  Squares<T, is_centred> real;
  Squares<T, is_centred> imag;
};

template <class T, bool is_centred, bool is_root>
struct MeanSquare {
  void add(T x, Int) { squares.add(x, 0); }
  void merge(const MeanSquare& later) { squares.merge(later.squares); }
  double value(double divisor) const {
    const Unbounded sum = squares.sum();
    if (!is_root) return Unbounded(sum.fraction / divisor, sum.exponent).value();
    const Int half = sum.exponent / 2;
    return Unbounded(std::sqrt(sum.in_units_of(2 * half) / divisor), half).value();
  }

  Squares<T, is_centred> squares;
};

template <class T>
using Variance = MeanSquare<T, true, false>;
template <class T>
using Deviation = MeanSquare<T, true, true>;
template <class T>
using Norm = MeanSquare<T, false, true>;

}  // namespace ndx::cuda::kernels
