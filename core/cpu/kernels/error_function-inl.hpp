// erf and erfc on Highway vectors.
#if defined(NDX_KERNELS_ERROR_FUNCTION_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NDX_KERNELS_ERROR_FUNCTION_INL
#undef NDX_KERNELS_ERROR_FUNCTION_INL
#else
#define NDX_KERNELS_ERROR_FUNCTION_INL
#endif

#include "cpu/kernels/exponential-inl.hpp"
#include "cpu/kernels/twofold-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE::vector {

/// Least-squares fits. `near_terms` is erf(x) / x - 1 as a function of x^2, up to x = 0.875.
/// `far_terms` is log(erfc(x) / `far_scale`) as a function of x - 0.875, weighted by erfc(x).
/// `erfc_terms` is (erfc(x) exp(x^2) (1 + 1.5 x) - 1) / q as a function of q - 0.5, where q is
/// x / (x + `middle`).
template <class T>
struct ErrorFunction;

template <>
struct ErrorFunction<float> {
  static constexpr float near_terms[] = {8.69307769e-05F, -0.000821414171F, 0.0052068634F,
                                         -0.0268615242F,  0.112837277F,     -0.376126349F,
                                         0.128379166F};
  static constexpr float far_terms[] = {-2.20826641e-05F, 0.000310473726F, -0.00223963708F,
                                        0.0113755316F,    -0.0469126999F,  -0.82653898F,
                                        -2.43021989F,     2.53760994e-08F};
  static constexpr float far_scale = 0.215924934F;
  static constexpr float one_from = 4;
  static constexpr float erfc_terms[] = {0.117690474F, 0.0757140815F, -0.172858089F, -0.183766276F,
                                         0.181120515F, 0.313983977F,  -0.293770432F, -0.488800794F,
                                         1.07074964F,  -0.791808128F, 0.0431654118F};
  static constexpr float middle = 2;
  static constexpr float erfc_up_to = 9;
};

template <>
struct ErrorFunction<double> {
  static constexpr double near_terms[] = {
      -9.10907592270635e-10,  1.4317664506416106e-08,  -1.6326534674930923e-07,
      1.64606749166284e-06,   -1.4925665723568035e-05, 0.00012055336995525718,
      -0.0008548327209489227, 0.005223977629894127,    -0.026866170645726887,
      0.11283791670959352,    -0.37612638903183887,    0.1283791670955126};
  static constexpr double far_terms[] = {
      1.4284690788890827e-12, -4.1109313866825245e-11, 5.476201213658944e-10,
      -4.472749356955532e-09, 2.482498813873527e-08,   -9.607157098820809e-08,
      2.3778988400034e-07,    -1.3760671754038492e-07, -2.039076763013333e-06,
      1.2164445125486511e-05, -3.937571081814838e-05,  5.928788565427869e-05,
      0.00020078466349993001, -0.0021439970099104105,  0.011323339577288843,
      -0.04689605455131375,   -0.8265416933342299,     -2.430219722954832,
      4.2719006375780854e-18};
  static constexpr double far_scale = 0.21592493894014034;
  static constexpr double one_from = 6;
  static constexpr double erfc_terms[] = {
      -0.005854153025868528, -0.018777646480143035, 0.0022434282580667793, 0.04278794666787158,
      -0.007029886613234288, -0.07552246788565511,  0.04781167121312639,   0.11327043481063094,
      -0.1824883454186821,   -0.0625853716246694,   0.47090538598957776,   -0.5010699565547417,
      -0.33700586952340517,  1.9984911017701334,    -3.8493536208700116,   5.08175203097282,
      -5.223948670094199,    4.356699849860671,     -2.9549660077713544,   1.5575496960194146,
      -0.5139162127835789,   -0.08200759324914055};
  static constexpr double middle = 4;
  static constexpr double erfc_up_to = 26;
};

template <class V>
HWY_INLINE V erf(V signed_x) {
  using Constants = ErrorFunction<hn::TFromV<V>>;
  const V x = hn::Abs(signed_x);
  const V border = constant<V>(0.875);
  const V near = hn::MulAdd(polynomial(x * x, Constants::near_terms), x, x);
  const V beyond = hn::Min(x, constant<V>(Constants::one_from)) - border;
  const V decay = SplitExponential<V>(polynomial(beyond, Constants::far_terms)).normal_value();
  const V far = hn::NegMulAdd(decay, constant<V>(Constants::far_scale), constant<V>(1));
  return hn::CopySign(hn::IfThenElse(hn::Gt(x, border), far, near), signed_x);
}

namespace usual {

template <class V>
HWY_INLINE Attempt<V> erfc(V signed_x) {
  using Constants = ErrorFunction<hn::TFromV<V>>;
  const V one = constant<V>(1);
  const V limit = constant<V>(Constants::erfc_up_to);
  const V x = hn::IfThenElse(hn::Gt(hn::Abs(signed_x), limit), limit, hn::Abs(signed_x));
  const V q = x / (x + constant<V>(Constants::middle));
  const V excess = q * polynomial(q - constant<V>(0.5), Constants::erfc_terms);
  const TwofoldExponential<V> decay(exact_product(hn::Neg(x), x));
  const V line = hn::MulAdd(x, constant<V>(1.5), one);
  const Twofold<V> rough =
      quotient(decay.significand, Twofold<V>{line, hn::MulAdd(x, constant<V>(1.5), one - line)});
  const V value = (rough.high + hn::MulAdd(rough.rounded(), excess, rough.low)) * decay.scale(1);
  const auto vanishes = hn::Gt(signed_x, constant<V>(Constants::erfc_up_to + 2));
  return {hn::IfThenElse(hn::Lt(signed_x, constant<V>(0)), constant<V>(2) - value,
                         hn::IfThenZeroElse(vanishes, value)),
          hn::Or(hn::Not(hn::Gt(signed_x, limit)), vanishes)};
}

}  // namespace usual

}  // namespace ndx::kernels::HWY_NAMESPACE::vector
HWY_AFTER_NAMESPACE();

#endif
