// Vectors of nearly twice the precision, in which a function can be worked out and rounded once.
// All of this needs a fused multiply-add, and numbers well within the range.
#if defined(NDX_KERNELS_TWOFOLD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NDX_KERNELS_TWOFOLD_INL
#undef NDX_KERNELS_TWOFOLD_INL
#else
#define NDX_KERNELS_TWOFOLD_INL
#endif

#include <limits>

#include "cpu/kernels/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE::vector {

/// The sum of two parts, left unevaluated. It is normal if `low` is within about an ULP of `high`.
template <class V>
struct Twofold {
  V high;
  V low;

  HWY_INLINE V rounded() const { return high + low; }
};

template <class V>
HWY_INLINE V constant(double value) {
  return hn::Set(hn::DFromV<V>(), static_cast<hn::TFromV<V>>(value));
}

/// The first `used` of the terms, whose highest power comes first.
template <class V, class T, std::size_t count>
HWY_INLINE V polynomial(V x, const T (&terms)[count], std::size_t used = count) {
  const hn::DFromV<V> tag;
  V sum = hn::Set(tag, terms[0]);
  HWY_UNROLL(32)
  for (std::size_t i = 1; i < used; ++i) sum = hn::MulAdd(sum, x, hn::Set(tag, terms[i]));
  return sum;
}

/// Exact if `larger` is zero or indeed the larger in magnitude.
template <class V>
HWY_INLINE Twofold<V> ordered_sum(V larger, V smaller) {
  const V sum = larger + smaller;
  return {sum, (larger - sum) + smaller};
}

template <class V>
HWY_INLINE Twofold<V> exact_sum(V a, V b) {
  const V sum = a + b;
  const V from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

template <class V>
HWY_INLINE Twofold<V> exact_product(V a, V b) {
  const V product = a * b;
  return {product, hn::MulSub(a, b, product)};
}

template <class V>
HWY_INLINE Twofold<V> normal(Twofold<V> x) {
  return ordered_sum(x.high, x.low);
}

template <class V>
HWY_INLINE Twofold<V> sum(Twofold<V> a, V b) {
  const Twofold<V> highs = exact_sum(a.high, b);
  return {highs.high, highs.low + a.low};
}

template <class V>
HWY_INLINE Twofold<V> product(Twofold<V> a, V b) {
  const Twofold<V> highs = exact_product(a.high, b);
  return {highs.high, hn::MulAdd(a.low, b, highs.low)};
}

/// The divisor is normal.
template <class V>
HWY_INLINE Twofold<V> quotient(Twofold<V> a, Twofold<V> b) {
  const V inverse = constant<V>(1) / b.high;
  const V high = a.high * inverse;
  return {high, hn::NegMulAdd(high, b.low, hn::NegMulAdd(high, b.high, a.high) + a.low) * inverse};
}

template <class V>
HWY_INLINE Twofold<V> reciprocal(Twofold<V> x) {
  const V one = constant<V>(1);
  const V high = one / x.high;
  return {high, hn::NegMulAdd(high, x.low, hn::NegMulAdd(high, x.high, one)) * high};
}

/// Of a normal one, which may be zero.
template <class V>
HWY_INLINE Twofold<V> square_root(Twofold<V> x) {
  const V high = hn::Sqrt(x.high);
  const V least = constant<V>(std::numeric_limits<hn::TFromV<V>>::min());
  return {high,
          (hn::NegMulAdd(high, high, x.high) + x.low) / hn::MulAdd(high, constant<V>(2), least)};
}

/// Whether a magnitude leaves room for a low part, and for that of its reciprocal.
template <class V>
HWY_INLINE auto has_room(V magnitude) {
  constexpr double limit = sizeof(hn::TFromV<V>) == 4 ? 0x1p96 : 0x1p960;
  return hn::And(hn::Gt(magnitude, constant<V>(1 / limit)), hn::Lt(magnitude, constant<V>(limit)));
}

/// The first term of a series in place of `result`, where that is exact enough. `next_power` is
/// that of the second term.
template <int next_power, class V>
HWY_INLINE V linear_near_zero(V result, V x) {
  const V relative = next_power == 2 ? hn::Abs(x) : x * x;
  const V limit = constant<V>(std::numeric_limits<hn::TFromV<V>>::epsilon() / 4);
  return hn::IfThenElse(hn::Lt(relative, limit), x, result);
}

}  // namespace ndx::kernels::HWY_NAMESPACE::vector
HWY_AFTER_NAMESPACE();

#endif
