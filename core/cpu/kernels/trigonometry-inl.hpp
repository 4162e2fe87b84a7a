// The circular functions and their inverses, for their usual arguments.
#if defined(NDX_KERNELS_TRIGONOMETRY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NDX_KERNELS_TRIGONOMETRY_INL
#undef NDX_KERNELS_TRIGONOMETRY_INL
#else
#define NDX_KERNELS_TRIGONOMETRY_INL
#endif

#include <numbers>

#include "cpu/kernels/exponential-inl.hpp"
#include "cpu/kernels/twofold-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE::vector {

/// Least-squares fits as functions of x^2: (sin(x) - x) / x^3 and (cos(x) - 1 + x^2 / 2) / x^4 to
/// just over pi / 4, and (atan(x) - x) / x^3 and (asin(x) - x) / x^3 to 0.5.
template <class T>
struct Circle;

template <>
struct Circle<float> {
  static constexpr float sin_terms[] = {2.79874848e-06F, -0.000198498208F, 0.00833337195F,
                                        -0.166666672F};
  static constexpr float cos_terms[] = {2.44302209e-05F, -0.0013887299F, 0.0416666456F};
  static constexpr float atan_terms[] = {-0.0512179621F, 0.101530984F, -0.141734555F, 0.199940845F,
                                         -0.3333323F};
  static constexpr float asin_terms[] = {0.0421625003F, 0.0241787955F, 0.0454714522F, 0.0749527663F,
                                         0.166667536F};
  static constexpr float right_angle[] = {1.57079637F, -4.37113883e-08F, -1.71512451e-15F};
  static constexpr float reduced_up_to = 0x1p16F;
};

template <>
struct Circle<double> {
  static constexpr double sin_terms[] = {1.5896187640408286e-10, -2.5050746425385666e-08,
                                         2.7557313606949655e-06, -0.00019841269829520535,
                                         0.008333333333321973,   -0.1666666666666663};
  static constexpr double cos_terms[] = {-1.1359080712550331e-11, 2.087571142445913e-09,
                                         -2.7557314256935547e-07, 2.480158728911521e-05,
                                         -0.0013888888888873457,  0.041666666666666595};
  static constexpr double atan_terms[] = {
      0.010101927317969262, -0.027412249848442764, 0.041849904597902145, -0.05121424455084457,
      0.05858156937432103,  -0.06663787631657701,  0.07692071418988398,  -0.09090896065646017,
      0.11111110651424826,  -0.1428571427616201,   0.19999999999899948,  -0.33333333333332965};
  static constexpr double asin_terms[] = {
      0.03185833708891584, -0.016145358394133603, 0.019478022070293,   0.006546235643823274,
      0.01216504090053214, 0.013885856581683516,  0.01735964424884176, 0.0223717618113127,
      0.03038195899692208, 0.04464285683105815,   0.07500000000335101, 0.16666666666665406};
  static constexpr double right_angle[] = {1.5707963267948966, 6.123233995736766e-17,
                                           -1.4973849048591698e-33};
  static constexpr double reduced_up_to = 0x1p36;
};

template <class V>
HWY_INLINE V sign_of(V x) {
  return hn::And(x, hn::SignBit(hn::DFromV<V>()));
}

/// The magnitude of an angle as a number of right angles, and the sine and cosine of the rest.
template <class V>
struct SplitAngle {
  using T = hn::TFromV<V>;
  using Constants = Circle<T>;

  HWY_INLINE explicit SplitAngle(V angle)
      : is_done(hn::Not(hn::Gt(hn::Abs(angle), constant<V>(Constants::reduced_up_to)))) {
    const V x = hn::Abs(angle);
    const V rounder = constant<V>(SplitExponential<V>::rounder);
    biased_count = hn::MulAdd(x, constant<V>(2 * std::numbers::inv_pi), rounder);
    const V count = biased_count - rounder;
    // Both subtractions are exact, since what is left is a multiple of the next part's last place.
    const V rough = hn::NegMulAdd(count, constant<V>(Constants::right_angle[0]), x);
    const Twofold<V> excess = exact_product(count, constant<V>(-Constants::right_angle[1]));
    const Twofold<V> rest = ordered_sum(rough, excess.high);
    const V r = rest.high;
    const V r_low =
        rest.low + hn::NegMulAdd(count, constant<V>(Constants::right_angle[2]), excess.low);

    const V square = r * r;
    const V half = r * constant<V>(0.5);
    const V one = constant<V>(1);
    cosine.high = hn::NegMulAdd(half, r, one);
    const V lost = hn::NegMulAdd(r, r_low, hn::NegMulAdd(half, r, one - cosine.high));
    cosine.low = hn::MulAdd(square * square, polynomial(square, Constants::cos_terms), lost);
    sine = {r,
            hn::MulAdd(square * r, polynomial(square, Constants::sin_terms), r_low * cosine.high)};
  }

  /// A bit of the count, as the sign of a zero.
  template <int bit>
  static HWY_INLINE V sign_from(V count) {
    const hn::DFromV<V> tag;
    const auto bits = hn::BitCast(hn::RebindToUnsigned<decltype(tag)>(), count);
    return hn::And(hn::BitCast(tag, hn::ShiftLeft<int{8 * sizeof(T)} - 1 - bit>(bits)),
                   hn::SignBit(tag));
  }

  HWY_INLINE V sine_sign(V angle) const {
    return hn::Xor(sign_from<1>(biased_count), sign_of(angle));
  }
  HWY_INLINE V cosine_sign() const { return sign_from<1>(biased_count + constant<V>(1)); }

  HWY_INLINE auto is_odd() const {
    const hn::DFromV<V> tag;
    const hn::RebindToUnsigned<decltype(tag)> bits;
    return hn::RebindMask(tag, hn::TestBit(hn::BitCast(bits, biased_count), hn::Set(bits, 1)));
  }

  hn::Mask<hn::DFromV<V>> is_done;
  V biased_count;
  Twofold<V> sine;
  Twofold<V> cosine;
};

/// `count` right angles plus an angle of at most that size, unless the count is zero.
template <class V>
HWY_INLINE V right_angles_plus(V count, Twofold<V> angle) {
  using Constants = Circle<hn::TFromV<V>>;
  const Twofold<V> base = exact_product(count, constant<V>(Constants::right_angle[0]));
  const Twofold<V> head = ordered_sum(base.high, angle.high);
  const V base_low = hn::MulAdd(count, constant<V>(Constants::right_angle[1]), base.low);
  return head.high + ((head.low + base_low) + angle.low);
}

/// asin(|x|) up to 0.5, and beyond that acos(|x|) / 2; each times `factor`, a power of two.
template <class V, class Mask>
HWY_INLINE Twofold<V> small_arc(V x, Mask is_far, V factor) {
  const V half = constant<V>(0.5);
  const V square = hn::IfThenElse(is_far, hn::NegMulAdd(hn::Abs(x), half, half), x * x);
  const Twofold<V> root = square_root(Twofold<V>{square, constant<V>(0)});
  const V high = hn::IfThenElse(is_far, root.high, hn::Abs(x)) * factor;
  const V low = hn::IfThenElseZero(is_far, root.low * hn::MulAdd(square, half, constant<V>(1)));
  const V series = polynomial(square, Circle<hn::TFromV<V>>::asin_terms);
  return {high, hn::MulAdd(high * square, series, low * factor)};
}

namespace usual {

template <class V>
HWY_INLINE Attempt<V> sin(V x) {
  const SplitAngle<V> angle(x);
  const V value = hn::IfThenElse(angle.is_odd(), angle.cosine.rounded(), angle.sine.rounded());
  return {hn::Xor(value, angle.sine_sign(x)), angle.is_done};
}

template <class V>
HWY_INLINE Attempt<V> cos(V x) {
  const SplitAngle<V> angle(x);
  const V value = hn::IfThenElse(angle.is_odd(), angle.sine.rounded(), angle.cosine.rounded());
  return {hn::Xor(value, angle.cosine_sign()), angle.is_done};
}

template <class V>
HWY_INLINE Attempt<V> tan(V x) {
  const SplitAngle<V> angle(x);
  const auto is_odd = angle.is_odd();
  const Twofold<V> above = {hn::IfThenElse(is_odd, angle.cosine.high, angle.sine.high),
                            hn::IfThenElse(is_odd, angle.cosine.low, angle.sine.low)};
  const Twofold<V> below = {hn::IfThenElse(is_odd, angle.sine.high, angle.cosine.high),
                            hn::IfThenElse(is_odd, angle.sine.low, angle.cosine.low)};
  const V sign = hn::Xor(SplitAngle<V>::template sign_from<0>(angle.biased_count), sign_of(x));
  return {hn::Xor(quotient(normal(above), normal(below)).rounded(), sign), angle.is_done};
}

template <class V>
HWY_INLINE Attempt<V> asin(V x) {
  const V one = constant<V>(1);
  const auto is_far = hn::Gt(hn::Abs(x), constant<V>(0.5));
  const Twofold<V> arc = small_arc(x, is_far, hn::IfThenElse(is_far, constant<V>(-2), one));
  return {hn::CopySign(right_angles_plus(hn::IfThenElseZero(is_far, one), arc), x),
          hn::Not(hn::Gt(hn::Abs(x), one))};
}

template <class V>
HWY_INLINE Attempt<V> acos(V x) {
  const V one = constant<V>(1);
  const auto is_far = hn::Gt(hn::Abs(x), constant<V>(0.5));
  const V factor = hn::Xor(hn::IfThenElse(is_far, constant<V>(2), hn::Neg(one)), sign_of(x));
  const V count = one - hn::IfThenElseZero(is_far, hn::CopySign(one, x));
  return {right_angles_plus(count, small_arc(x, is_far, factor)), hn::Not(hn::Gt(hn::Abs(x), one))};
}

/// The point is turned back by the nearest of 0, 45 and 90 degrees, to a slope of at most 0.5.
template <class V>
HWY_INLINE Attempt<V> atan2(V signed_y, V signed_x) {
  const V y = hn::Abs(signed_y);
  const V x = hn::Abs(signed_x);
  const V one = constant<V>(1);
  // These are 1 and 0, 1 and 1, or 0 and 1.
  const V along = hn::IfThenZeroElse(hn::Gt(y, x + x), one);
  const V across = hn::IfThenZeroElse(hn::Ge(x, y + y), one);
  const V rise = hn::Xor(hn::MulSub(y, along, x * across), sign_of(signed_x));
  const Twofold<V> run = exact_sum(x * along, y * across);
  const Twofold<V> slope = quotient(Twofold<V>{rise, constant<V>(-0.0)}, run);
  const V square = slope.high * slope.high;
  const V low =
      hn::MulAdd(square * slope.high, polynomial(square, Circle<hn::TFromV<V>>::atan_terms),
                 hn::NegMulAdd(slope.low, square, slope.low));
  const V from_vertical = hn::NegMulAdd(across, constant<V>(0.5), one) * along;
  const V count = one - hn::Xor(from_vertical, sign_of(signed_x));
  const auto is_slope_kept =
      hn::Or(has_room(hn::Min(hn::Abs(slope.high), hn::Abs(rise))), hn::Eq(rise, constant<V>(0)));
  return {hn::CopySign(right_angles_plus(count, Twofold<V>{slope.high, low}), signed_y),
          hn::And(has_room(run.high), is_slope_kept)};
}

template <class V>
HWY_INLINE Attempt<V> atan(V x) {
  return atan2(x, constant<V>(1));
}

}  // namespace usual

}  // namespace ndx::kernels::HWY_NAMESPACE::vector
HWY_AFTER_NAMESPACE();

#endif
