// Powers and hypot, for their usual arguments. The exponent alone picks the method for a power, so
// a result is the same whether or not its neighbours share that exponent.
#if defined(NDX_KERNELS_POWER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NDX_KERNELS_POWER_INL
#undef NDX_KERNELS_POWER_INL
#else
#define NDX_KERNELS_POWER_INL
#endif

#include <bit>
#include <cstdlib>

#include "cpu/kernels/exponential-inl.hpp"
#include "cpu/kernels/logarithm-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE::vector {

/// Whole exponents below this in magnitude are done by multiplying.
inline constexpr unsigned multiplied_below = 32;

template <class V>
HWY_INLINE auto is_multiplied(V exponent) {
  const V size = hn::Abs(exponent);
  return hn::And(hn::Eq(hn::Round(size), size), hn::Lt(size, constant<V>(multiplied_below)));
}

template <class V>
HWY_INLINE Twofold<V> squared(Twofold<V> x) {
  const Twofold<V> highs = exact_product(x.high, x.high);
  return {highs.high, hn::MulAdd(x.high + x.high, x.low, highs.low)};
}

template <class V>
HWY_INLINE Attempt<V> rounded_power(Twofold<V> power, V base) {
  const auto is_exact = hn::Not(hn::Gt(hn::Abs(base), constant<V>(0)));  // zero or NaN
  return {hn::IfThenElse(is_exact, power.high, power.rounded()),
          hn::Or(is_exact, has_room(hn::Abs(power.high)))};
}

namespace usual {

/// For an exponent that is_multiplied.
template <class V>
HWY_INLINE Attempt<V> whole_power(V base, int exponent) {
  const auto count = static_cast<unsigned>(std::abs(exponent));
  Twofold<V> power = {count == 0 ? constant<V>(1) : base, constant<V>(0)};
  for (unsigned bit = std::bit_floor(count) / 2; bit != 0; bit /= 2) {
    power = squared(power);
    if ((count & bit) != 0) power = product(power, base);
  }
  return rounded_power(exponent < 0 ? reciprocal(power) : power, base);
}

/// The same steps, with an exponent for each lane.
template <class V>
HWY_INLINE Attempt<V> whole_powers(V base, V exponent) {
  const V one = constant<V>(1);
  V left = hn::Abs(exponent);
  Twofold<V> power = {one, constant<V>(0)};
  for (unsigned bit = multiplied_below / 2; bit != 0; bit /= 2) {
    const auto is_set = hn::Ge(left, constant<V>(bit));
    left = left - hn::IfThenElseZero(is_set, constant<V>(bit));
    power = product(squared(power), hn::IfThenElse(is_set, base, one));
  }
  const Twofold<V> inverse = reciprocal(power);
  const auto is_inverted = hn::Lt(exponent, constant<V>(0));
  return rounded_power(Twofold<V>{hn::IfThenElse(is_inverted, inverse.high, power.high),
                                  hn::IfThenElse(is_inverted, inverse.low, power.low)},
                       base);
}

/// The power 0.5, which unlike sqrt is positive for -0 and -infinity.
template <class V>
HWY_INLINE V half_power(V base) {
  const V infinite = constant<V>(infinity);
  return hn::IfThenElse(hn::Eq(hn::Abs(base), infinite), infinite, hn::Abs(hn::Sqrt(base)));
}

/// Leaves the exponents of the three above.
template <class V>
HWY_INLINE Attempt<V> pow(V base, V exponent) {
  const V size = hn::Abs(base);
  const V zero = constant<V>(0);
  const Twofold<V> logarithm = product(SplitLogarithm<V>(size).finer_value(), exponent);
  const TwofoldExponential<V> power(logarithm);
  const V reach = hn::Abs(logarithm.high);
  // Where both are larger, the logarithm's error would show.
  const auto is_accurate = hn::Lt(hn::Min(reach, hn::Abs(exponent)), constant<V>(200));
  const auto is_normal = hn::Lt(reach, constant<V>(Exponential<hn::TFromV<V>>::normal_up_to));
  const auto is_usual = hn::And(is_positive_normal(size), hn::And(is_accurate, is_normal));
  const auto vanishes = hn::And(hn::Eq(base, zero), hn::Gt(exponent, zero));
  const V value = hn::IfThenZeroElse(vanishes, power.significand.high * power.scale(1));

  const V half = exponent * constant<V>(0.5);
  const V if_whole =
      hn::IfThenElse(hn::Eq(hn::Round(half), half), value, hn::CopySign(value, base));
  const V if_not = hn::IfThenElse(hn::Lt(base, zero), hn::NaN(hn::DFromV<V>()), value);
  const auto has_own_method = hn::Or(is_multiplied(exponent), hn::Eq(exponent, constant<V>(0.5)));
  return {hn::IfThenElse(hn::Eq(hn::Round(exponent), exponent), if_whole, if_not),
          hn::AndNot(has_own_method, hn::Or(is_usual, vanishes))};
}

template <class V>
HWY_INLINE Twofold<V> sum_of_squares(V a, V b) {
  const Twofold<V> second = exact_product(b, b);
  const Twofold<V> most = sum(exact_product(a, a), second.high);
  return {most.high, most.low + second.low};
}

template <class V>
HWY_INLINE Attempt<V> hypot(V a, V b) {
  const Twofold<V> square = sum_of_squares(a, b);
  return {square_root(square).rounded(),
          hn::Or(has_room(square.high), hn::Eq(hn::Or(a, b), constant<V>(0)))};
}

}  // namespace usual

}  // namespace ndx::kernels::HWY_NAMESPACE::vector
HWY_AFTER_NAMESPACE();

#endif
