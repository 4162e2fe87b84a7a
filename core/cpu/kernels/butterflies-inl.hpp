// The Fourier transform of a bundle of lines, by decimation in frequency. It goes depth first, so
// that each part fits a cache at some depth, and the last stage writes in the natural order.
#if defined(NDX_BUTTERFLIES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NDX_BUTTERFLIES_INL
#undef NDX_BUTTERFLIES_INL
#else
#define NDX_BUTTERFLIES_INL
#endif

#include <numbers>

#include "cpu/kernels/fourier.hpp"
#include "cpu/kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE::fourier {

/// A complex number, or one in each lane.
template <class V>
struct Point {
  HWY_INLINE Point operator+(const Point& other) const { return {re + other.re, im + other.im}; }
  HWY_INLINE Point operator-(const Point& other) const { return {re - other.re, im - other.im}; }
  template <class Other>
  HWY_INLINE Point times(Other real, Other imag) const {
    return {re * real - im * imag, re * imag + im * real};
  }
  /// The sum with -i, or with i, times the other.
  HWY_INLINE Point plus_turned(const Point& other) const { return {re + other.im, im - other.re}; }
  HWY_INLINE Point minus_turned(const Point& other) const { return {re - other.im, im + other.re}; }

  V re, im;
};

/// The parts of its points lie in turn. With the parts exchanged, a forward transform is a backward
/// one.
template <class T>
struct Bundle {
  using V = lanes::Of<T>;
  HWY_INLINE Point<V> operator[](Index i) const { return {re[2 * i], im[2 * i]}; }
  HWY_INLINE void set(Index i, const Point<V>& point) const {
    re[2 * i] = point.re, im[2 * i] = point.im;
  }
  HWY_INLINE Bundle from(Index i) const { return {re + 2 * i, im + 2 * i}; }

  V *re, *im;
};

template <class V>
HWY_INLINE void transform_four(Point<V>& a, Point<V>& b, Point<V>& c, Point<V>& d) {
  const Point<V> sum = a + c, gap = a - c, other_sum = b + d, other_gap = b - d;
  a = sum + other_sum, b = gap.plus_turned(other_gap), c = sum - other_sum,
  d = gap.minus_turned(other_gap);
}

/// Transforms the points of `x` that lie `step` apart, and calls `put(j, result j)`. A radix of 0
/// stands for any odd one, which needs that much `room`.
template <int fixed, class T, class Put>
HWY_INLINE void butterfly(const FourierStage& stage, Bundle<T> x, Index step,
                          Point<lanes::Of<T>>* room, Put put) {
  using P = Point<lanes::Of<T>>;
  if constexpr (fixed == 2) {
    const P a = x[0], b = x[step];
    put(0, a + b), put(1, a - b);
  } else if constexpr (fixed == 4) {
    P a = x[0], b = x[step], c = x[2 * step], d = x[3 * step];
    transform_four(a, b, c, d);
    put(0, a), put(1, b), put(2, c), put(3, d);
  } else if constexpr (fixed == 8) {
    P a = x[0], b = x[2 * step], c = x[4 * step], d = x[6 * step];
    P e = x[step], f = x[3 * step], g = x[5 * step], h = x[7 * step];
    transform_four(a, b, c, d);
    transform_four(e, f, g, h);
    constexpr T root = std::numbers::sqrt2_v<T> / 2;
    f = {(f.re + f.im) * root, (f.im - f.re) * root};
    h = {(h.re + h.im) * root, (h.im - h.re) * root};
    put(0, a + e), put(4, a - e), put(1, b + f), put(5, b - f);
    put(2, c.plus_turned(g)), put(6, c.minus_turned(g)), put(3, d.plus_turned(h)),
        put(7, d.minus_turned(h));
  } else {
    const Index radix = fixed != 0 ? fixed : stage.radix, half = radix / 2;
    const T* const roots = static_cast<const T*>(stage.roots);
    P own[fixed + 1];
    P *const sums = fixed != 0 ? own : room, *const gaps = sums + half;
    const P first = x[0];
    P total = first;
    for (Index k = 0; k < half; ++k) {
      const P a = x[(k + 1) * step], b = x[(radix - 1 - k) * step];
      sums[k] = a + b, gaps[k] = a - b;
      total = total + sums[k];
    }
    put(0, total);
#pragma GCC unroll 3
    for (Index j = 1; j <= half; ++j) {
      P even{first.re + sums[0].re * roots[2 * j], first.im + sums[0].im * roots[2 * j]};
      P odd{gaps[0].re * roots[2 * j + 1], gaps[0].im * roots[2 * j + 1]};
      for (Index k = 1, power = j; k < half; ++k) {
        power += power + j < radix ? j : j - radix;
        even = {even.re + sums[k].re * roots[2 * power], even.im + sums[k].im * roots[2 * power]};
        odd = {odd.re + gaps[k].re * roots[2 * power + 1],
               odd.im + gaps[k].im * roots[2 * power + 1]};
      }
      put(j, even.minus_turned(odd)), put(radix - j, even.plus_turned(odd));
    }
  }
}

/// Leaves the beginnings of `radix` shorter transforms one after another.
template <int fixed, class T>
HWY_NOINLINE void split(const FourierStage& stage, Bundle<T> x) {
  using P = Point<lanes::Of<T>>;
  P room[fixed != 0 ? 1 : largest_radix];
  const Index span = stage.span, others = (fixed != 0 ? fixed : stage.radix) - 1;
  butterfly<fixed>(stage, x, span, room, [&](Index j, const P& y) HWY_ATTR { x.set(j * span, y); });
  const T* twiddles = static_cast<const T*>(stage.twiddles);
  for (Index i = 1; i < span; ++i) {
    twiddles += 2 * others;
    const Bundle<T> at = x.from(i);
    butterfly<fixed>(stage, at, span, room, [&](Index j, const P& y) HWY_ATTR {
      at.set(j * span, j == 0 ? y : y.times(twiddles[2 * j - 2], twiddles[2 * j - 1]));
    });
  }
}

/// The last stage of `count` transforms, whose results interleave in steps of `step`.
template <int fixed, class T>
HWY_NOINLINE void finish(const FourierStage& stage, Bundle<T> x, Bundle<T> out, Index step,
                         Index count) {
  using P = Point<lanes::Of<T>>;
  P room[fixed != 0 ? 1 : largest_radix];
  const Index radix = stage.radix, apart = step * count;
  for (Index k = 0; k < count; ++k, x = x.from(radix), out = out.from(step))
    butterfly<fixed>(stage, x, 1, room,
                     [&](Index j, const P& y) HWY_ATTR { out.set(j * apart, y); });
}

#define NDX_BY_RADIX(radix, call, ...)  \
  (radix) == 4   ? call<4>(__VA_ARGS__) \
  : (radix) == 8 ? call<8>(__VA_ARGS__) \
  : (radix) == 2 ? call<2>(__VA_ARGS__) \
  : (radix) == 3 ? call<3>(__VA_ARGS__) \
  : (radix) == 5 ? call<5>(__VA_ARGS__) \
  : (radix) == 7 ? call<7>(__VA_ARGS__) \
                 : call<0>(__VA_ARGS__)

/// From `x`, which it spoils, to every `step`-th point of `out`.
template <class T>
void transform(const FourierStage* stage, Bundle<T> x, Bundle<T> out, Index step) {
  if (stage->span == 1) return NDX_BY_RADIX(stage->radix, finish, *stage, x, out, step, 1);
  NDX_BY_RADIX(stage->radix, split, *stage, x);
  if (stage[1].span == 1)
    return NDX_BY_RADIX(stage[1].radix, finish, stage[1], x, out, step, stage->radix);
  for (Index j = 0; j < stage->radix; ++j)
    transform(stage + 1, x.from(j * stage->span), out.from(j * step), step * stage->radix);
}

#undef NDX_BY_RADIX

}  // namespace ndx::kernels::HWY_NAMESPACE::fourier
HWY_AFTER_NAMESPACE();

#endif
