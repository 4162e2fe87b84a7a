// Complex exp, log and sqrt on vectors of real and of imaginary parts.
#if defined(NDX_KERNELS_COMPLEX_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NDX_KERNELS_COMPLEX_INL
#undef NDX_KERNELS_COMPLEX_INL
#else
#define NDX_KERNELS_COMPLEX_INL
#endif

#include <algorithm>
#include <complex>

#include "cpu/kernels/power-inl.hpp"
#include "cpu/kernels/trigonometry-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE::vector {

template <class V>
struct ComplexAttempt {
  V real;
  V imag;
  hn::Mask<hn::DFromV<V>> is_done;
};

/// Two normal twofolds' product, rounded.
template <class V>
HWY_INLINE V rounded_product(Twofold<V> a, Twofold<V> b) {
  return hn::MulAdd(a.high, b.high, hn::MulAdd(a.high, b.low, a.low * b.high));
}

/// Whether a part is zero or has room.
template <class V>
HWY_INLINE auto is_plain(V part) {
  return hn::Or(has_room(hn::Abs(part)), hn::Eq(part, constant<V>(0)));
}

namespace usual {

template <class V>
HWY_INLINE ComplexAttempt<V> complex_exp(V x, V y) {
  const TwofoldExponential<V> length(Twofold<V>{x, constant<V>(0)});
  const SplitAngle<V> angle(y);
  const V sine = rounded_product(length.significand, normal(angle.sine)) * length.scale(1);
  const V cosine = rounded_product(length.significand, normal(angle.cosine)) * length.scale(1);
  const auto is_normal = hn::Lt(hn::Abs(x), constant<V>(Exponential<hn::TFromV<V>>::normal_up_to));
  return {hn::Xor(hn::IfThenElse(angle.is_odd(), sine, cosine), angle.cosine_sign()),
          hn::Xor(hn::IfThenElse(angle.is_odd(), cosine, sine), angle.sine_sign(y)),
          hn::And(hn::And(is_normal, is_plain(y)), angle.is_done)};
}

/// Leaves the numbers close to the unit circle, whose real part needs still more digits.
template <class V>
HWY_INLINE ComplexAttempt<V> complex_log(V x, V y) {
  const Twofold<V> square = sum_of_squares(x, y);
  const Attempt<V> angle = atan2(y, x);
  const V margin = constant<V>(std::numeric_limits<hn::TFromV<V>>::epsilon() * 64);
  const auto is_apart = hn::Gt(hn::Abs(square.high - constant<V>(1)), margin);
  return {log_of_twofold(square) * constant<V>(0.5), angle.value,
          hn::And(hn::And(has_room(square.high), is_apart), angle.is_done)};
}

template <class V>
HWY_INLINE ComplexAttempt<V> complex_sqrt(V x, V y) {
  const Twofold<V> square = sum_of_squares(x, y);
  const Twofold<V> twice = sum(square_root(square), hn::Abs(x));
  const V half = constant<V>(0.5);
  const Twofold<V> root = square_root(Twofold<V>{twice.high * half, twice.low * half});
  const V larger = root.rounded();
  const V smaller = quotient(Twofold<V>{hn::Abs(y) * half, constant<V>(0)}, root).rounded();
  const auto is_left = hn::Lt(x, constant<V>(0));
  return {hn::IfThenElse(is_left, smaller, larger),
          hn::CopySign(hn::IfThenElse(is_left, larger, smaller), y),
          hn::And(has_room(square.high), is_plain(y))};
}

}  // namespace usual

/// The kernel of an operation whose static `parts` gives a ComplexAttempt; `of` does the rest.
template <class Op, ComplexElement T>
void complex_loop(const void* const* inputs, void* output, Index count) {
  using Part = typename T::value_type;
  const hn::ScalableTag<Part> tag;
  constexpr Index width = hn::MaxLanes(tag);
  for (Index first = 0; first < count; first += width) {
    const Index length = std::min(width, count - first);
    const T* from = static_cast<const T*>(inputs[0]) + first;
    T* const to = static_cast<T*>(output) + first;
    HWY_ALIGN Part spare[2][2 * width];
    if (length < width) {
      for (Index i = 0; i < width; ++i)
        std::memcpy(spare[0] + 2 * i, from + (i < length ? i : 0), sizeof(T));
      from = reinterpret_cast<const T*>(spare[0]);
    }
    Vector<Part> x = hn::Zero(tag);
    Vector<Part> y = x;
    hn::LoadInterleaved2(tag, reinterpret_cast<const Part*>(from), x, y);
    const auto attempt = Op::parts(x, y);
    if (HWY_LIKELY(length == width && hn::AllTrue(tag, attempt.is_done))) {
      hn::StoreInterleaved2(attempt.real, attempt.imag, tag, reinterpret_cast<Part*>(to));
      continue;
    }
    // No lane that is done holds a NaN.
    const auto real = hn::IfThenElse(attempt.is_done, attempt.real, hn::NaN(tag));
    hn::StoreInterleaved2(real, attempt.imag, tag, spare[1]);
    for (Index i = 0; i < length; ++i)
      to[i] = is_nan(spare[1][2 * i]) ? Op::of(from[i]) : T(spare[1][2 * i], spare[1][2 * i + 1]);
  }
}

}  // namespace ndx::kernels::HWY_NAMESPACE::vector
HWY_AFTER_NAMESPACE();

#endif
