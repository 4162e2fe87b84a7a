// Logarithms and the inverse hyperbolic functions, for their usual arguments.
#if defined(NDX_KERNELS_LOGARITHM_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NDX_KERNELS_LOGARITHM_INL
#undef NDX_KERNELS_LOGARITHM_INL
#else
#define NDX_KERNELS_LOGARITHM_INL
#endif

#include <bit>
#include <limits>
#include <numbers>

#include "cpu/kernels/twofold-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE::vector {

/// `terms` is a least-squares fit of ((2 atanh(u / 2) - u) / u^3 - 1 / 12) / u^2, as a function of
/// u^2 <= 0.118. The others are high and low parts; any exponent times ln2[0] is exact.
template <class T>
struct Logarithm;

template <>
struct Logarithm<float> {
  static constexpr float terms[] = {0.000457633083F, 0.00223020045F, 0.0125000495F};
  static constexpr float twelfth[] = {0.0833333358F, -2.48352694e-09F};
  static constexpr float ln2[] = {0.693145752F, 1.42860677e-06F};
  static constexpr float log2e[] = {1.44269502F, 1.92596303e-08F};
  static constexpr float log10e[] = {0.434294492F, -1.010305e-08F};
};

template <>
struct Logarithm<double> {
  static constexpr double terms[] = {
      1.007385329284044e-06,  4.045398089415482e-06, 1.8782709725667743e-05, 8.877823967394201e-05,
      0.00043402778380302967, 0.0022321428570338682, 0.012500000000000754};
  static constexpr double twelfth[] = {0.08333333333333333, 4.625929269271485e-18};
  static constexpr double ln2[] = {0.6931471805598903, 5.497923018708371e-14};
  static constexpr double log2e[] = {1.4426950408889634, 2.0355273740931033e-17};
  static constexpr double log10e[] = {0.4342944819032518, 1.098319650216765e-17};
};

/// log(x) as `exponent` log(2) + 2 atanh(u / 2), for a positive normal x.
template <class V>
struct SplitLogarithm {
  using T = hn::TFromV<V>;
  using Constants = Logarithm<T>;

  HWY_INLINE explicit SplitLogarithm(V x) {
    using Bits = hwy::MakeUnsigned<T>;
    constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
    constexpr Bits unit = Bits{1} << fraction_bits;
    constexpr auto least = std::bit_cast<Bits>(std::numbers::sqrt2_v<T> / 2);
    const hn::DFromV<V> tag;
    const hn::RebindToUnsigned<decltype(tag)> bits;
    const auto moved = hn::BitCast(bits, x) + hn::Set(bits, std::bit_cast<Bits>(T{1}) - least);
    const V field = hn::BitCast(tag, hn::ShiftRight<fraction_bits>(moved));
    exponent = hn::Or(field, constant<V>(unit)) -
               constant<V>(unit + std::numeric_limits<T>::max_exponent - 1);
    const auto significand = hn::And(moved, hn::Set(bits, unit - 1)) + hn::Set(bits, least);
    const V one = constant<V>(1);
    const V f = hn::BitCast(tag, significand) - one;
    const V half = f * constant<V>(0.5);
    const V inverse = one / (one + half);
    u.high = f * inverse;
    u.low = hn::NegMulAdd(u.high, half, f - u.high) * inverse;
  }

  /// Good to some four bits more than a V holds, and not normal.
  HWY_INLINE Twofold<V> value() const {
    const V square = u.high * u.high;
    const V series = hn::MulAdd(polynomial(square, Constants::terms), square,
                                constant<V>(Constants::twelfth[0]));
    const Twofold<V> head = leading_terms();
    return {head.high, hn::MulAdd(square * u.high, series, head.low + u.low)};
  }

  /// Good to some ten bits more, and normal.
  HWY_INLINE Twofold<V> finer_value() const {
    const Twofold<V> square = exact_product(u.high, u.high);
    const Twofold<V> cube = product(square, u.high);
    const Twofold<V> third = product(cube, constant<V>(Constants::twelfth[0]));
    const V series = hn::MulAdd(polynomial(square.high, Constants::terms), square.high,
                                constant<V>(Constants::twelfth[1]));
    constexpr T slope[] = {0.0625, 0.25, 1};
    const V rest = hn::MulAdd(u.low, polynomial(square.high, slope), third.low);
    const Twofold<V> head = leading_terms();
    const Twofold<V> body = ordered_sum(head.high, third.high);
    return ordered_sum(body.high, hn::MulAdd(cube.high, series, rest + head.low + body.low));
  }

  HWY_INLINE Twofold<V> leading_terms() const {
    const Twofold<V> head = ordered_sum(exponent * constant<V>(Constants::ln2[0]), u.high);
    return {head.high, hn::MulAdd(exponent, constant<V>(Constants::ln2[1]), head.low)};
  }

  V exponent;
  Twofold<V> u;
};

template <class V>
HWY_INLINE auto is_positive_normal(V x) {
  using Limits = std::numeric_limits<hn::TFromV<V>>;
  return hn::And(hn::Ge(x, constant<V>(Limits::min())), hn::Le(x, constant<V>(Limits::max())));
}

template <class V>
HWY_INLINE V log_of_twofold(Twofold<V> x) {
  const Twofold<V> rough = SplitLogarithm<V>(x.high).value();
  return rough.high + (rough.low + x.low / x.high);
}

template <class V, class T>
HWY_INLINE Attempt<V> log_times(V x, const T (&factor)[2]) {
  const Twofold<V> natural = SplitLogarithm<V>(x).value();
  const V high = constant<V>(factor[0]);
  const V rest = hn::MulAdd(natural.rounded(), constant<V>(factor[1]), natural.low * high);
  return {hn::MulAdd(natural.high, high, rest), is_positive_normal(x)};
}

namespace usual {

template <class V>
HWY_INLINE Attempt<V> log(V x) {
  return {SplitLogarithm<V>(x).value().rounded(), is_positive_normal(x)};
}

template <class V>
HWY_INLINE Attempt<V> log2(V x) {
  return log_times(x, Logarithm<hn::TFromV<V>>::log2e);
}

template <class V>
HWY_INLINE Attempt<V> log10(V x) {
  return log_times(x, Logarithm<hn::TFromV<V>>::log10e);
}

/// NaN gives NaN, although it does not count as done.
template <class V>
HWY_INLINE Attempt<V> log1p(V x) {
  const Twofold<V> argument = exact_sum(constant<V>(1), x);
  const V limit = constant<V>(std::numeric_limits<hn::TFromV<V>>::epsilon() * 64);
  const V two_terms = hn::NegMulAdd(x * constant<V>(0.5), x, x);
  return {hn::IfThenElse(hn::Lt(hn::Abs(x), limit), two_terms, log_of_twofold(argument)),
          has_room(argument.high)};
}

template <class V>
HWY_INLINE Attempt<V> asinh(V x) {
  const Twofold<V> under_root = sum(exact_product(x, x), constant<V>(1));
  const V far = log_of_twofold(sum(square_root(under_root), hn::Abs(x)));
  return {linear_near_zero<3>(hn::CopySign(far, x), x), has_room(under_root.high)};
}

template <class V>
HWY_INLINE Attempt<V> acosh(V x) {
  const Twofold<V> square = exact_product(x, x);
  const Twofold<V> root = square_root(normal(sum(square, constant<V>(-1))));
  return {log_of_twofold(sum(root, x)), hn::And(hn::Ge(x, constant<V>(1)), has_room(square.high))};
}

template <class V>
HWY_INLINE Attempt<V> atanh(V x) {
  const V one = constant<V>(1);
  const V magnitude = hn::Abs(x);
  const Twofold<V> ratio =
      quotient(ordered_sum(one, magnitude), ordered_sum(one, hn::Neg(magnitude)));
  const V far = log_of_twofold(ratio) * constant<V>(0.5);
  return {linear_near_zero<3>(hn::CopySign(far, x), x), hn::Lt(magnitude, one)};
}

}  // namespace usual

}  // namespace ndx::kernels::HWY_NAMESPACE::vector
HWY_AFTER_NAMESPACE();

#endif
