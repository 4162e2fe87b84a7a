// exp and the hyperbolic functions on Highway vectors. Inlined, exp and tanh run at the speed of
// memory, which SLEEF's do not.
#if defined(NDX_KERNELS_EXPONENTIAL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NDX_KERNELS_EXPONENTIAL_INL
#undef NDX_KERNELS_EXPONENTIAL_INL
#else
#define NDX_KERNELS_EXPONENTIAL_INL
#endif

#include <limits>
#include <numbers>

#include "cpu/kernels/twofold-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE::vector {

/// The polynomials interpolate at Chebyshev nodes, highest power first: (exp(r) - 1 - r) / r^2 for
/// |r| <= 0.347, and (tanh(x) - x) / x^3 as a function of x^2 for |x| <= 0.75.
template <class T>
struct Exponential;

template <>
struct Exponential<float> {
  static constexpr float exp_terms[] = {0.00019891103F, 0.0013933751F, 0.0083333105F,
                                        0.041666463F,   0.16666667F,   0.5F};
  static constexpr float tanh_terms[] = {0.0019095024F, -0.007933808F, 0.021615319F,
                                         -0.053935852F, 0.13333179F,   -0.3333333F};
  static constexpr float normal_up_to = 86;
  static constexpr float saturated_from = 105;
};

template <>
struct Exponential<double> {
  static constexpr double exp_terms[] = {2.0914772832265786e-09,
                                         2.510533724466522e-08,
                                         2.755727343657044e-07,
                                         2.755725511097889e-06,
                                         2.480158732571076e-05,
                                         0.00019841269875048905,
                                         0.0013888888888883703,
                                         0.00833333333332607,
                                         0.04166666666666667,
                                         0.1666666666666667,
                                         0.5};
  static constexpr double tanh_terms[] = {
      -1.6408599646753428e-06, 1.0048053928103056e-05, -3.449472469994279e-05,
      9.424762976490192e-05,   -0.0002380940693697742, 0.0005897469986953259,
      -0.0014557818253310676,  0.0035921213885060418,  -0.008863234987439102,
      0.021869488509711037,    -0.05396825396758208,   0.13333333333332661,
      -0.3333333333333333};
  static constexpr double normal_up_to = 707;
  static constexpr double saturated_from = 746;
};

/// exp(x) as `significand` times 2 to a whole `power`.
template <class V>
struct SplitExponential {
  using T = hn::TFromV<V>;
  static constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  /// Adding this rounds to a whole number, and leaves that in the lowest bits.
  static constexpr T rounder = T{1.5} * static_cast<T>(1LL << fraction_bits);
  static constexpr T ln2 = std::numbers::ln2_v<T>;
  static constexpr auto ln2_rest =
      static_cast<T>(sizeof(T) == 4 ? -1.904654299957768e-9 : 2.3190468138462996e-17);

  HWY_INLINE explicit SplitExponential(V x) {
    const hn::DFromV<V> tag;
    biased_power = hn::MulAdd(x, hn::Set(tag, std::numbers::log2e_v<T>), hn::Set(tag, rounder));
    power = hn::Sub(biased_power, hn::Set(tag, rounder));
    const V rough = hn::NegMulAdd(power, hn::Set(tag, ln2), x);
    const V r = hn::NegMulAdd(power, hn::Set(tag, ln2_rest), rough);
    significand = hn::Add(hn::MulAdd(hn::Mul(r, r), polynomial(r, Exponential<T>::exp_terms), r),
                          hn::Set(tag, 1));
  }

  /// `value` times 2 to a power that has had `rounder` added, if that is a normal number.
  static HWY_INLINE V scaled(V value, V by_biased_power) {
    const hn::DFromV<V> tag;
    const hn::RebindToUnsigned<decltype(tag)> bits;
    return hn::BitCast(tag,
                       hn::Add(hn::BitCast(bits, value),
                               hn::ShiftLeft<fraction_bits>(hn::BitCast(bits, by_biased_power))));
  }

  HWY_INLINE V normal_value() const { return scaled(significand, biased_power); }

  /// In two steps, of which the second rounds into the subnormals or overflows as it should.
  HWY_INLINE V any_value() const {
    const hn::DFromV<V> tag;
    const V half = hn::MulAdd(power, hn::Set(tag, T{0.5}), hn::Set(tag, rounder));
    const V rest = hn::Sub(biased_power, hn::Sub(half, hn::Set(tag, rounder)));
    return hn::Mul(scaled(significand, half), scaled(hn::Set(tag, 1), rest));
  }

  V biased_power;
  V power;
  V significand;
};

/// The same with a normal twofold significand, for a result that is a normal number.
template <class V>
struct TwofoldExponential {
  using T = hn::TFromV<V>;
  using Split = SplitExponential<V>;

  HWY_INLINE explicit TwofoldExponential(Twofold<V> x) {
    constexpr auto& terms = Exponential<T>::exp_terms;
    const V rounder = constant<V>(Split::rounder);
    biased_power = hn::MulAdd(x.high, constant<V>(std::numbers::log2e), rounder);
    const V power = biased_power - rounder;
    const V r = hn::NegMulAdd(power, constant<V>(Split::ln2), x.high);
    const V r_low = hn::NegMulAdd(power, constant<V>(Split::ln2_rest), x.low);
    const Twofold<V> line = ordered_sum(constant<V>(1), r);
    const V half = r * constant<V>(0.5);
    const V high = hn::MulAdd(half, r, line.high);
    const V lost = hn::MulAdd(half, r, line.high - high) + line.low;
    const V low = hn::MulAdd(r * r * r, polynomial(r, terms, std::size(terms) - 1), lost);
    significand = ordered_sum(high, hn::MulAdd(r_low, high + low, low));
  }

  /// The power of two, or its reciprocal, times `factor`.
  /// \{
  HWY_INLINE V scale(double factor) const {
    return Split::scaled(constant<V>(factor), biased_power);
  }
  HWY_INLINE V inverse_scale(double factor) const {
    return Split::scaled(constant<V>(factor), constant<V>(2 * Split::rounder) - biased_power);
  }
  /// \}

  V biased_power;
  Twofold<V> significand;
};

template <class V>
HWY_INLINE V exp(V x) {
  using Constants = Exponential<hn::TFromV<V>>;
  const hn::DFromV<V> tag;
  if (HWY_LIKELY(hn::AllTrue(tag, hn::Lt(hn::Abs(x), hn::Set(tag, Constants::normal_up_to))))) {
    return SplitExponential<V>(x).normal_value();
  }
  const V limit = hn::Set(tag, Constants::saturated_from);
  return hn::IfThenElse(hn::IsNaN(x), x,
                        SplitExponential<V>(hn::Clamp(x, hn::Neg(limit), limit)).any_value());
}

template <class V>
HWY_INLINE V tanh(V x) {
  using T = hn::TFromV<V>;
  const hn::DFromV<V> tag;
  const V one = hn::Set(tag, 1);
  const V magnitude = hn::Abs(x);
  const V square = hn::Mul(x, x);
  const V near_zero = hn::MulAdd(hn::Mul(square, polynomial(square, Exponential<T>::tanh_terms)),
                                 magnitude, magnitude);
  const V doubled = hn::Min(hn::Add(magnitude, magnitude), hn::Set(tag, 60));
  const V far = hn::Sub(
      one, hn::Div(hn::Set(tag, 2), hn::Add(SplitExponential<V>(doubled).normal_value(), one)));
  return hn::CopySign(hn::IfThenElse(hn::Gt(magnitude, hn::Set(tag, T{0.75})), far, near_zero), x);
}

/// (exp(|x|) + sign exp(-|x|)) / 2.
template <class V>
HWY_INLINE Attempt<V> hyperbolic(V x, double sign) {
  const TwofoldExponential<V> rising(Twofold<V>{hn::Abs(x), constant<V>(0)});
  const Twofold<V> falling = reciprocal(rising.significand);
  const V up = rising.scale(0.5);
  const V down = rising.inverse_scale(sign / 2);
  const Twofold<V> head = ordered_sum(rising.significand.high * up, falling.high * down);
  const V low = hn::MulAdd(rising.significand.low, up, hn::MulAdd(falling.low, down, head.low));
  return {head.high + low,
          hn::Not(hn::Gt(hn::Abs(x), constant<V>(Exponential<hn::TFromV<V>>::normal_up_to)))};
}

/// Functions without branches, which leave the lanes with rare arguments undone.
namespace usual {

template <class V>
HWY_INLINE Attempt<V> expm1(V x) {
  const V least = constant<V>(-40);
  const TwofoldExponential<V> power(
      Twofold<V>{hn::IfThenElse(hn::Lt(x, least), least, x), constant<V>(0)});
  const V scale = power.scale(1);
  const Twofold<V> head = exact_sum(power.significand.high * scale, constant<V>(-1));
  return {hn::CopySign(head.high + hn::MulAdd(power.significand.low, scale, head.low), x),
          hn::Not(hn::Gt(x, constant<V>(Exponential<hn::TFromV<V>>::normal_up_to)))};
}

template <class V>
HWY_INLINE Attempt<V> sinh(V x) {
  const Attempt<V> size = hyperbolic(x, -1);
  return {linear_near_zero<3>(hn::CopySign(size.value, x), x), size.is_done};
}

template <class V>
HWY_INLINE Attempt<V> cosh(V x) {
  return hyperbolic(x, 1);
}

}  // namespace usual

}  // namespace ndx::kernels::HWY_NAMESPACE::vector
HWY_AFTER_NAMESPACE();

#endif
