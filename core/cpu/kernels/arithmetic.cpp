// Kernels for arithmetic and rounding.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/scalar.hpp"
#include "cpu/kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/arithmetic.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/division-inl.hpp"
#include "cpu/kernels/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

/// The one divisor besides 0 that can trap.
template <IntegerElement T>
bool is_minus_one(T x) {
  return std::is_signed_v<T> && x == static_cast<T>(-1);
}

/// Whether a truncating division that left `left` went up rather than down.
template <Real T>
bool rounded_up(T left, T divisor) {
  return left != 0 && is_less(left, T{0}) != is_less(divisor, T{0});
}

/// The base of a product, in which an overflow on the way shows in the result.
struct Product : SignBlind {
  template <ComplexElement T, class... Inputs>
  static HWY_INLINE bool is_doubtful(T result, Inputs...) {
    constexpr auto largest = std::numeric_limits<typename T::value_type>::max();
    return (int{std::abs(result.real()) <= largest} & int{std::abs(result.imag()) <= largest}) == 0;
  }
#if NDX_HAS_VECTORS
  /// complex_product, on vectors whose lanes are real and imaginary parts in turn.
  template <class V>
  static HWY_INLINE V pairs(V a, V b) {
    const hn::DFromV<V> tag;
    const V crossed = hn::Mul(hn::Reverse2(tag, a), hn::DupOdd(b));
    const V signs = hn::OddEven(hn::Zero(tag), hn::SignBit(tag));
    return hn::Add(hn::Mul(a, hn::DupEven(b)), hn::Xor(crossed, signs));
  }
  template <class V>
  static HWY_INLINE V pairs(V x) {
    return pairs(x, x);
  }
#endif
  template <class T>
  static T again(T a, T b) {
    return complex_product(a, b);
  }
  template <class T>
  static T again(T x) {
    return complex_product(x, x);
  }
};

/// The base of a quotient, each of whose steps combines at most three parts of the inputs.
struct Quotient {
  template <Float T>
  static HWY_INLINE int is_extreme(T part) {
    constexpr auto limit = static_cast<T>(sizeof(T) == 4 ? 0x1p41 : 0x1p340);
    return int{std::abs(part) > limit} | (int{std::abs(part) < 1 / limit} & int{part != 0});
  }
  template <ComplexElement T, class... Inputs>
  static HWY_INLINE bool is_doubtful(T, Inputs... inputs) {
    return ((is_extreme(inputs.real()) | is_extreme(inputs.imag())) | ...) != 0;
  }
  template <class T>
  static T again(T a, T b) {
    return complex_quotient(a, b);
  }
  template <class T>
  static T again(T x) {
    return complex_quotient(T{1}, x);
  }
};

namespace op {

struct add : SignBlind, TakesHalves {
  template <Boolean T>
  static T of(T a, T b) {
    return a || b;
  }
  template <IntegerElement T>
  static T of(T a, T b) {
    return static_cast<T>(wrapping(a) + wrapping(b));
  }
  template <Inexact T>
  static T of(T a, T b) {
    return a + b;
  }
  template <class V>
  static V lanes(V a, V b) {
    return hn::Add(a, b);
  }
};

struct subtract : SignBlind, TakesHalves {
  template <IntegerElement T>
  static T of(T a, T b) {
    return static_cast<T>(wrapping(a) - wrapping(b));
  }
  template <Inexact T>
  static T of(T a, T b) {
    return a - b;
  }
  template <class V>
  static V lanes(V a, V b) {
    return hn::Sub(a, b);
  }
};

struct multiply : Product, TakesHalves {
  template <Boolean T>
  static T of(T a, T b) {
    return a && b;
  }
  template <IntegerElement T>
  static T of(T a, T b) {
    return static_cast<T>(wrapping(a) * wrapping(b));
  }
  template <Float T>
  static T of(T a, T b) {
    return a * b;
  }
  template <ComplexElement T>
  static T of(T a, T b) {
    return complex_product(a, b);
  }
  template <class V>
  static V lanes(V a, V b) {
    return hn::Mul(a, b);
  }
};

struct divide : Quotient, TakesHalves {
  template <Float T>
  static T of(T a, T b) {
    return a / b;
  }
  template <ComplexElement T>
  static T of(T a, T b) {
    return complex_quotient(a, b);
  }
  template <class V>
  static V lanes(V a, V b) {
    return hn::Div(a, b);
  }
};

struct negative : SignBlind {
  template <IntegerElement T>
  static T of(T x) {
    return static_cast<T>(-wrapping(x));
  }
  template <Inexact T>
  static T of(T x) {
    return -x;
  }
  template <HalfElement T>
  static T of(T x) {
    x.bits ^= 0x8000;
    return x;
  }
  template <class V>
  static HWY_INLINE V lanes(V x) {
    return hn::Neg(x);
  }
};

struct floor_divide {
  template <IntegerElement T>
  static T of(T a, T b) {
    if (b == 0) return 0;
    if (is_minus_one(b)) return negative::of(a);
    return static_cast<T>(a / b - rounded_up(static_cast<T>(a % b), b));
  }
  /// Through the exact remainder, since floor(a / b) is wrong where the division rounds up.
  template <Float T>
  static T of(T a, T b) {
    if (b == 0) return a / b;
    const T left = std::fmod(a, b);
    const T nearly_whole = (a - left) / b - (rounded_up(left, b) ? T{1} : T{0});
    if (nearly_whole == 0) return std::copysign(T{0}, a / b);
    const T below = std::floor(nearly_whole);
    return nearly_whole - below > T{0.5} ? below + 1 : below;
  }
  template <class V>
  static HWY_INLINE Attempt<V> lanes(V a, V b) {
    const FloatDivision<V> division(a, b);
    const V step = hn::IfThenElseZero(division.goes_down, hn::Set(hn::DFromV<V>(), 1));
    return {hn::CopySign(division.whole + step, hn::Xor(a, b)), division.is_done};
  }
  template <IntegerElement T>
  static void line(const void* const* inputs, void* output, Index count) {
    quotient_loop<floor_divide, T>(inputs, output, count);
  }
};

struct fmod {
  template <IntegerElement T>
  static T of(T a, T b) {
    return b == 0 || is_minus_one(b) ? T{0} : static_cast<T>(a % b);
  }
  template <Float T>
  static T of(T a, T b) {
    return std::fmod(a, b);
  }
  template <class V>
  static HWY_INLINE Attempt<V> lanes(V a, V b) {
    const FloatDivision<V> division(a, b);
    return {hn::CopySign(division.left, a), division.is_done};
  }
  template <IntegerElement T>
  static void line(const void* const* inputs, void* output, Index count) {
    remainder_loop<floor_divide::line<T>, T, std::is_signed_v<T>>(inputs, output, count);
  }
};

struct remainder {
  template <Real T>
  static T of(T a, T b) {
    const T left = fmod::of(a, b);
    if constexpr (Float<T>) {
      if (left == 0) return std::copysign(T{0}, b);
    }
    return rounded_up(left, b) ? static_cast<T>(left + b) : left;
  }
  template <class V>
  static HWY_INLINE Attempt<V> lanes(V a, V b) {
    const FloatDivision<V> division(a, b);
    const V size = hn::IfThenElse(division.goes_down, hn::Abs(b) - division.left, division.left);
    return {hn::CopySign(size, b), division.is_done};
  }
  template <IntegerElement T>
  static void line(const void* const* inputs, void* output, Index count) {
    remainder_loop<floor_divide::line<T>, T, false>(inputs, output, count);
  }
};

struct copysign {
  template <Float T>
  static T of(T a, T b) {
    return std::copysign(a, b);
  }
};

struct nextafter {
  template <Float T>
  static T of(T a, T b) {
    return std::nextafter(a, b);
  }
  /// The encodings of floats of one sign count outward from zero.
  template <class V>
  static HWY_INLINE V lanes(V a, V b) {
    const hn::DFromV<V> tag;
    const hn::RebindToSigned<decltype(tag)> whole;
    const auto one = hn::Set(whole, 1);
    const V size = hn::Abs(a);
    const auto bits = hn::BitCast(whole, a);
    const auto is_outward = hn::Gt(hn::Xor(b, hn::And(a, hn::SignBit(tag))), size);
    const auto is_zero = hn::RebindMask(tag, hn::Eq(hn::BitCast(whole, size), hn::Zero(whole)));
    const V next = hn::IfThenElse(
        is_zero, hn::CopySignToAbs(hn::BitCast(tag, one), b),
        hn::IfThenElse(is_outward, hn::BitCast(tag, bits + one), hn::BitCast(tag, bits - one)));
    return hn::IfThenElse(hn::IsNaN(a), a,
                          hn::IfThenElse(hn::Or(hn::Eq(a, b), hn::IsNaN(b)), b, next));
  }
  template <HalfElement T>
  static T of(T a, T b) {
    const float from = a;
    const float to = b;
    if (is_nan(from) || is_nan(to)) return T(from + to);
    if (from == to) return a;
    const int outward = (from < to) == (from > 0) ? 1 : -1;
    a.bits = static_cast<std::uint16_t>(from == 0 ? (b.bits & 0x8000) | 1 : a.bits + outward);
    return a;
  }
};

struct positive : SignBlind {
  template <class T>
  requires(!Boolean<T>) static T of(T x) { return x; }
};

struct abs {
  template <std::unsigned_integral T>
  static T of(T x) {
    return x;
  }
  template <std::signed_integral T>
  static T of(T x) {
    return x < 0 ? negative::of(x) : x;
  }
  template <Inexact T>
  static auto of(T x) {
    return std::abs(x);
  }
  template <HalfElement T>
  static T of(T x) {
    x.bits &= 0x7FFF;
    return x;
  }
  template <class V>
  static HWY_INLINE V lanes(V x) {
    return hn::Abs(x);
  }
  template <ComplexElement T>
  static void line(const void* const* inputs, void* output, Index count) {
    parts_loop<Operation::hypot, T>(inputs, output, count);
  }
};

struct sign {
  template <Real T>
  static T of(T x) {
    return is_nan(x) ? x : is_less(T{0}, x) ? T{1} : is_less(x, T{0}) ? static_cast<T>(-1) : T{0};
  }
  template <ComplexElement T>
  static T of(T x) {
    const auto length = std::abs(x);
    if (length == 0) return {};
    // A subnormal length has few digits.
    using Limits = std::numeric_limits<typename T::value_type>;
    if (length < Limits::min()) return of(x / Limits::epsilon());
    if (!std::isinf(length)) return x / length;
    if (std::isinf(x.real()) && std::isinf(x.imag())) return x / length;
    if (std::isinf(x.real())) return {of(x.real()), 0};
    if (std::isinf(x.imag())) return {0, of(x.imag())};
    const T halved(x.real() / 2, x.imag() / 2);
    return halved / std::abs(halved);
  }
};

struct square : Product, TakesHalves {
  template <class T>
  requires IntegerElement<T> || Inexact<T>
  static T of(T x) { return multiply::of(x, x); }
  template <class V>
  static HWY_INLINE V lanes(V x) {
    return hn::Mul(x, x);
  }
};

struct reciprocal : Quotient {
  template <IntegerElement T>
  static T of(T x) {
    return x == 1 || is_minus_one(x) ? x : T{0};
  }
  template <Inexact T>
  static T of(T x) {
    return divide::of(T{1}, x);
  }
};

struct floor : SignBlind {
  template <std::integral T>
  static T of(T x) {
    return x;
  }
  template <Float T>
  static T of(T x) {
    return std::floor(x);
  }
  template <class V>
  static V lanes(V x) {
    return hn::Floor(x);
  }
};

struct ceil : SignBlind {
  template <std::integral T>
  static T of(T x) {
    return x;
  }
  template <Float T>
  static T of(T x) {
    return std::ceil(x);
  }
  template <class V>
  static V lanes(V x) {
    return hn::Ceil(x);
  }
};

struct trunc : SignBlind {
  template <std::integral T>
  static T of(T x) {
    return x;
  }
  template <Float T>
  static T of(T x) {
    return std::trunc(x);
  }
  template <class V>
  static V lanes(V x) {
    return hn::Trunc(x);
  }
};

struct rint {
  template <Float T>
  static T of(T x) {
    return std::nearbyint(x);
  }
  template <ComplexElement T>
  static T of(T x) {
    return {of(x.real()), of(x.imag())};
  }
  template <class V>
  static V lanes(V x) {
    return hn::Round(x);
  }
};

struct round_to_multiple {
  template <IntegerElement T>
  static T of(T x, T unit) {
    return static_cast<T>(nearest_multiple(x, static_cast<std::uint64_t>(unit)));
  }
};

struct round_to_places {
  /// Beyond this many places the dtype would round the scale, so extended precision takes over.
  template <Float T>
  static constexpr T most_exact_places = sizeof(T) == 4 ? 10 : 22;

  static long double scale_for(double places) {
    static const auto scales = [] {
      std::array<long double, 401> powers{};
      for (std::size_t k = 0; k < powers.size(); ++k) powers[k] = std::pow(10.0L, k);
      return powers;
    }();
    return scales[static_cast<std::size_t>(std::fmin(std::abs(places), 400))];
  }
  template <Float T, class Wide>
  static HWY_INLINE T rounded(T x, Wide scale, bool is_fraction) {
    const Wide units = std::rint(is_fraction ? x * scale : x / scale);
    const auto nearest = static_cast<T>(is_fraction ? units / scale : units * scale);
    // From this many units on, a value is its own nearest, and scaling back could only move it.
    return std::abs(units) < 2 / std::numeric_limits<T>::epsilon() ? nearest : x;
  }
  template <Float T>
  static T of(T x, T places) {
    return std::abs(places) <= most_exact_places<T>
               ? rounded(x, static_cast<T>(scale_for(places)), places > 0)
               : rounded(x, scale_for(places), places > 0);
  }
  template <Float T>
  static void line(const void* const* inputs, void* output, Index count) {
    const auto* places = static_cast<const T*>(inputs[1]);
    if (count == 0 || !(std::abs(places[0]) <= most_exact_places<T>) || !is_uniform(places, count))
      return element_loop<round_to_places, T, 0, 1>(inputs, output, count);
    const auto* from = static_cast<const T*>(inputs[0]);
    auto* to = static_cast<T*>(output);
    const auto scale = static_cast<T>(scale_for(places[0]));
    if (places[0] > 0) {
      NDX_INDEPENDENT_ITERATIONS
      for (Index i = 0; i < count; ++i) to[i] = rounded(from[i], scale, true);
    } else {
      NDX_INDEPENDENT_ITERATIONS
      for (Index i = 0; i < count; ++i) to[i] = rounded(from[i], scale, false);
    }
  }
};

struct conj : SignBlind {
  template <Real T>
  static T of(T x) {
    return x;
  }
  template <ComplexElement T>
  static T of(T x) {
    return std::conj(x);
  }
};

}  // namespace op

Kernel lookup(Operation operation, DType dtype) {
  switch (operation) {
    NDX_ARITHMETIC_OPERATIONS(NDX_KERNEL_CASE, NDX_KERNEL_CASE)
    default: return nullptr;
  }
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

Kernel arithmetic_kernel(Operation operation, DType dtype) {
  return NDX_BEST_COPY(lookup)(operation, dtype);
}

}  // namespace ndx::kernels
#endif
