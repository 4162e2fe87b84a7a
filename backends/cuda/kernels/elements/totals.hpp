// What reductions and scans keep of the elements so far. Each kind starts empty, takes elements by
// `add(value, position)` and the total of later ones by `merge`, and has a `value(divisor)`.
#pragma once

#include "kernels/elements/arithmetic.hpp"

namespace ndx::cuda::kernels {

/// The bytes that the host sets aside for one.
inline constexpr Int largest_total = 96;

/// A sum in double precision. For a result in that precision too, it carries the rounding errors.
template <bool is_compensated>
struct Tally {
  void add(double term) {
    const Twofold next = exact_sum(sum, term);
    sum = next.high;
    error += next.low;
  }
  void merge(const Tally& later) {
    add(later.sum);
    error += later.error;
  }
  void scale(double factor) {
    sum *= factor;
    error *= factor;
  }
  double value() const { return is_finite(sum) ? sum + error : sum; }

  double sum = 0;
  double error = 0;
};

template <>
struct Tally<false> {
  void add(double term) { sum += term; }
  void merge(const Tally& later) { sum += later.sum; }
  double value() const { return sum; }

  double sum = 0;
};

/// Of integers, modulo 2^64.
template <class T>
struct Sum {
  void add(T x, Int) { sum += static_cast<Word>(x); }
  void merge(const Sum& later) { sum += later.sum; }
  Word value(double) const { return sum; }

  Word sum = 0;
};

template <>
struct Sum<float> {
  void add(float x, Int) { sum.add(x); }
  void merge(const Sum& later) { sum.merge(later.sum); }
  double value(double divisor) const { return sum.value() / divisor; }

  Tally<false> sum;
};

/// Terms that could overflow on the way are added apart, in larger units.
template <>
struct Sum<double> {
  static constexpr double unit = 0x1p64;

  void add(double x, Int) { std::abs(x) < 0x1p900 ? ordinary.add(x) : huge.add(x / unit); }
  void merge(const Sum& later) {
    ordinary.merge(later.ordinary);
    huge.merge(later.huge);
  }
  double value(double divisor) const {
    if (huge.value() == 0) return ordinary.value() / divisor;
    return (huge.value() + ordinary.value() / unit) / divisor * unit;
  }

  Tally<true> ordinary;
  Tally<true> huge;
};

template <class T>
struct Sum<Complex<T>> {
  void add(Complex<T> z, Int) {
    real.add(z.real, 0);
    imag.add(z.imag, 0);
  }
  void merge(const Sum& later) {
    real.merge(later.real);
    imag.merge(later.imag);
  }
  complex128 value(double divisor) const { return {real.value(divisor), imag.value(divisor)}; }

  Sum<T> real;
  Sum<T> imag;
};

/// Rounds at each step as the CPU's running sums do, for a thread that takes a whole line.
template <class T>
struct PlainSum : Sum<T> {
  void add(T x, Int) {
    Sum<T>::add(x, 0);
    plain += x;
  }
  double value(double) const { return is_finite(plain) ? plain : Sum<T>::value(1); }

  double plain = 0;
};

template <class T>
struct Product {
  void add(T x, Int) { product *= static_cast<Word>(x); }
  void merge(const Product& later) { product *= later.product; }
  Word value(double) const { return product; }

  Word product = 1;
};

/// The running value is `significand * 2^exponent`.
template <class T>
requires Float<T> || ComplexElement<T>
struct Product<T> {
  using Wide = std::conditional_t<Float<T>, double, complex128>;

  static double size_of(double x) { return std::abs(x); }
  static double size_of(complex128 z) { return std::fmax(std::abs(z.real), std::abs(z.imag)); }
  static double shifted(double x, Int power) { return Unbounded(x, power).value(); }
  static complex128 shifted(complex128 z, Int power) {
    return {shifted(z.real, power), shifted(z.imag, power)};
  }
  static double times(double a, double b) { return a * b; }
  /// A factor of 1 is skipped, as it would turn an infinity into NaN.
  static complex128 times(complex128 a, complex128 b) {
    const complex128 one{1, 0};
    return op::equal(a, one) ? b : op::equal(b, one) ? a : schoolbook_product(a, b);
  }

  static NDX_OUTLINED Product rescaled(Wide a, Wide b, Int exponent) {
    const Int of_a = Unbounded(size_of(a)).exponent;
    const Int of_b = Unbounded(size_of(b)).exponent;
    return {times(shifted(a, -of_a), shifted(b, -of_b)), exponent + of_a + of_b};
  }

  void add(T x, Int) { merge({convert<Wide>(x), 0}); }
  void merge(const Product& later) {
    const Wide plain = times(significand, later.significand);
    const double size = size_of(plain);
    exponent += later.exponent;
    if ((size > 0x1p-500 && size < 0x1p500) || size_of(significand) == 0 ||
        !is_finite(significand) || !is_finite(later.significand)) {
      significand = plain;
    } else {
      *this = rescaled(significand, later.significand, exponent);
    }
  }
  Wide value(double) const { return exponent == 0 ? significand : shifted(significand, exponent); }

  Wide significand = convert<Wide>(1);
  Int exponent = 0;
};

/// Lets a type narrower than a word pass between threads.
template <class T>
struct alignas(sizeof(T) < 4 ? 4 : alignof(T)) Padded {
  T value;
};

template <class T, bool is_greatest>
struct Extreme {
  void add(T x, Int) {
    best.value = is_greatest ? op::maximum(best.value, x) : op::minimum(best.value, x);
  }
  void merge(const Extreme& later) { add(later.best.value, 0); }
  T value(double) const { return best.value; }

  Padded<T> best = {is_greatest ? lowest<T>() : highest<T>()};
};

/// Positions may come in any order, but one thread's ascend.
template <class T, bool is_greatest>
struct PlaceOfExtreme {
  static bool beats(T a, T b) {
    return !is_nan(b) && (is_nan(a) || (is_greatest ? op::less(b, a) : op::less(a, b)));
  }

  void add(T x, Int position) {
    if (beats(x, best) || place == highest<Int>()) *this = {position, x};
  }
  void merge(const PlaceOfExtreme& other) {
    if (beats(other.best, best) || (!beats(best, other.best) && other.place < place)) *this = other;
  }
  Int value(double) const { return place; }

  Int place = highest<Int>();
  T best = is_greatest ? lowest<T>() : highest<T>();
};

/// Of terms from 0 to 1. The ones are counted apart, so that the logarithm keeps a small rest.
template <class T>
struct LogOfSum {
  void add(T term, Int) {
    ones += int{term == 1};
    rest.add(term == 1 ? T{0} : term);
  }
  void merge(const LogOfSum& later) {
    ones += later.ones;
    rest.merge(later.rest);
  }
  double value(double) const {
    return ones == 0 ? std::log(rest.value()) : std::log1p(rest.value() + double(ones - 1));
  }

  Int ones = 0;
  Tally<sizeof(T) == 8> rest;
};

template <class T>
using Least = Extreme<T, false>;
template <class T>
using Greatest = Extreme<T, true>;
template <class T>
using PlaceOfLeast = PlaceOfExtreme<T, false>;
template <class T>
using PlaceOfGreatest = PlaceOfExtreme<T, true>;

}  // namespace ndx::cuda::kernels
