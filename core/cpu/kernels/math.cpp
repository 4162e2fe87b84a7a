// Kernels for roots, powers and transcendental functions.
#include <cmath>
#include <limits>
#include <numbers>

#include "cpu/kernels/complex_math.hpp"
#include "cpu/kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/math.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/complex-inl.hpp"
#include "cpu/kernels/error_function-inl.hpp"
#include "cpu/kernels/logarithm-inl.hpp"
#include "cpu/kernels/loops-inl.hpp"
#include "cpu/kernels/power-inl.hpp"
#include "cpu/kernels/trigonometry-inl.hpp"
#include "cpu/kernels/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {
/// The types in which the baseline calls the C library: Wider where that would miss ndx's error
/// bound.
template <class T>
using Same = T;
template <class T>
using Wider = std::conditional_t<std::is_same_v<T, float>, double,
                                 std::conditional_t<Float<T>, long double, T>>;

/// The base of an operation whose vector form is `vector::name`.
#define NDX_DIRECT(name)             \
  struct direct_##name {             \
    template <class V>               \
    static HWY_INLINE V lanes(V x) { \
      return vector::name(x);        \
    }                                \
  };
NDX_DIRECT(cbrt)
NDX_DIRECT(exp)
NDX_DIRECT(exp2)
NDX_DIRECT(tanh)
NDX_DIRECT(erf)
#undef NDX_DIRECT

/// The base of an operation that tries `vector::usual::name` first, and then `vector::name`.
#define NDX_ATTEMPTED(name)                                              \
  struct attempted_##name {                                              \
    template <class V, class... Rest>                                    \
    static HWY_INLINE Attempt<V> lanes(V x, Rest... rest) {              \
      return vector::usual::name(x, rest...);                            \
    }                                                                    \
    template <class V, class... Inputs>                                  \
    static HWY_INLINE V complete(Attempt<V> attempt, Inputs... inputs) { \
      return attempt.or_else(vector::name(inputs...));                   \
    }                                                                    \
  };
NDX_ATTEMPTED(expm1)
NDX_ATTEMPTED(log)
NDX_ATTEMPTED(log2)
NDX_ATTEMPTED(log10)
NDX_ATTEMPTED(log1p)
NDX_ATTEMPTED(sin)
NDX_ATTEMPTED(cos)
NDX_ATTEMPTED(tan)
NDX_ATTEMPTED(asin)
NDX_ATTEMPTED(acos)
NDX_ATTEMPTED(atan)
NDX_ATTEMPTED(atan2)
NDX_ATTEMPTED(sinh)
NDX_ATTEMPTED(cosh)
NDX_ATTEMPTED(asinh)
NDX_ATTEMPTED(acosh)
NDX_ATTEMPTED(atanh)
NDX_ATTEMPTED(erfc)
NDX_ATTEMPTED(hypot)
#undef NDX_ATTEMPTED

/// Zeros are common under a logarithm, and of all that it leaves only subnormals need any work.
template <class Attempted>
struct Logarithmic : Attempted {
  template <class V>
  static HWY_INLINE V complete(Attempt<V> attempt, V x) {
    const hn::DFromV<V> tag;
    const V zero = hn::Zero(tag);
    const V least = hn::Set(tag, std::numeric_limits<hn::TFromV<V>>::min());
    if (!hn::AllFalse(tag, hn::And(hn::Gt(x, zero), hn::Lt(x, least))))
      return Attempted::complete(attempt, x);
    return attempt.or_else(hn::IfThenElse(hn::Eq(x, zero), vector::constant<V>(-infinity),
                                          hn::IfThenElse(hn::Lt(x, zero), hn::NaN(tag), x)));
  }
};

/// A power whose exponent is 0.5 throughout.
struct HalfPower {
  template <class V>
  static HWY_INLINE V lanes(V base) {
    return vector::usual::half_power(base);
  }
};

/// One whose exponent is the same throughout, and is_multiplied.
struct WholePower {
  template <class V>
  static HWY_INLINE Attempt<V> lanes(V base, V exponent) {
    return vector::usual::whole_power(base, static_cast<int>(hn::GetLane(exponent)));
  }
  template <class V>
  static HWY_INLINE V complete(Attempt<V> attempt, V base, V exponent) {
    return attempt.or_else(vector::pow(base, exponent));
  }
};

/// The commonest of those, without the loop over the exponent's bits.
template <int exponent>
struct FixedPower : WholePower {
  template <class V>
  static HWY_INLINE Attempt<V> lanes(V base, V) {
    return vector::usual::whole_power(base, exponent);
  }
};

/// Squares and multiplies a portion at a time, so that each step is a loop that vectorises.
template <std::unsigned_integral T>
void integer_power_loop(const void* const* inputs, void* output, Index count) {
  constexpr Index portion = 1024 / sizeof(T);
  HWY_ALIGN T powers[portion];
  for (Index first = 0; first < count; first += portion) {
    const Index length = std::min(portion, count - first);
    const T* const bases = static_cast<const T*>(inputs[0]) + first;
    const T* const exponents = static_cast<const T*>(inputs[1]) + first;
    T in_any = 0;
    for (Index i = 0; i < length; ++i) in_any |= exponents[i];
    T bit = std::bit_floor(in_any);
    for (Index i = 0; i < length; ++i) {
      const T base = bases[i];
      powers[i] = (exponents[i] & bit) != 0 ? base : T{1};
    }
    for (bit /= 2; bit != 0; bit /= 2) {
      for (Index i = 0; i < length; ++i) {
        const T base = bases[i];
        const T factor = (exponents[i] & bit) != 0 ? base : T{1};
        powers[i] = static_cast<T>(wrapping(powers[i]) * powers[i] * factor);
      }
    }
    std::memcpy(static_cast<T*>(output) + first, powers, length * sizeof(T));
  }
}

namespace op {

struct plain_sqrt : TakesHalves {
  template <Inexact T>
  static T of(T x) {
    return std::sqrt(x);
  }
  template <class V>
  static V lanes(V x) {
    return hn::Sqrt(x);
  }
};

/// A function of one argument that the standard library has under the name `c_name`. Its vector
/// form comes from `Base`.
#define NDX_STANDARD_FUNCTION(name, Kind, c_name, Working, Base) \
  struct name : Base {                                           \
    template <Kind T>                                            \
    static T of(T x) {                                           \
      return static_cast<T>(std::c_name(Working<T>(x)));         \
    }                                                            \
  };
NDX_STANDARD_FUNCTION(cbrt, Float, cbrt, Wider, direct_cbrt)
NDX_STANDARD_FUNCTION(plain_exp, Inexact, exp, Same, direct_exp)
NDX_STANDARD_FUNCTION(plain_log, Inexact, log, Same, Logarithmic<attempted_log>)
NDX_STANDARD_FUNCTION(log10, Inexact, log10, Wider, Logarithmic<attempted_log10>)
NDX_STANDARD_FUNCTION(sin, Inexact, sin, Same, attempted_sin)
NDX_STANDARD_FUNCTION(cos, Inexact, cos, Same, attempted_cos)
NDX_STANDARD_FUNCTION(tan, Inexact, tan, Wider, attempted_tan)
NDX_STANDARD_FUNCTION(arcsin, Inexact, asin, Same, attempted_asin)
NDX_STANDARD_FUNCTION(arccos, Inexact, acos, Same, attempted_acos)
NDX_STANDARD_FUNCTION(arctan, Inexact, atan, Same, attempted_atan)
NDX_STANDARD_FUNCTION(sinh, Inexact, sinh, Wider, attempted_sinh)
NDX_STANDARD_FUNCTION(cosh, Inexact, cosh, Wider, attempted_cosh)
NDX_STANDARD_FUNCTION(arcsinh, Inexact, asinh, Wider, attempted_asinh)
NDX_STANDARD_FUNCTION(arccosh, Inexact, acosh, Wider, attempted_acosh)
NDX_STANDARD_FUNCTION(arctanh, Inexact, atanh, Wider, attempted_atanh)
NDX_STANDARD_FUNCTION(erfc, Float, erfc, Wider, attempted_erfc)
NDX_STANDARD_FUNCTION(plain_tanh, Inexact, tanh, Wider, direct_tanh)
NDX_STANDARD_FUNCTION(plain_erf, Float, erf, Wider, direct_erf)
#undef NDX_STANDARD_FUNCTION
struct tanh : plain_tanh, LongChain {};
struct erf : plain_erf, LongChain {};

/// One that has a vector form for complex numbers too.
#define NDX_COMPLEX_FUNCTION(name)                                                      \
  struct name : plain_##name {                                                          \
    template <class V>                                                                  \
    static HWY_INLINE vector::ComplexAttempt<V> parts(V x, V y) {                       \
      return vector::usual::complex_##name(x, y);                                       \
    }                                                                                   \
    template <ComplexElement T>                                                         \
    requires(NDX_HAS_VECTORS) static void line(const void* const* inputs, void* output, \
                                               Index count) {                           \
      vector::complex_loop<name, T>(inputs, output, count);                             \
    }                                                                                   \
  };
NDX_COMPLEX_FUNCTION(sqrt)
NDX_COMPLEX_FUNCTION(exp)
NDX_COMPLEX_FUNCTION(log)
#undef NDX_COMPLEX_FUNCTION

struct exp2 : direct_exp2 {
  template <Float T>
  static T of(T x) {
    return std::exp2(x);
  }
  template <ComplexElement T>
  static T of(T x) {
    return T(complex_exp2(x));
  }
};

struct expm1 : attempted_expm1 {
  template <Float T>
  static T of(T x) {
    return std::expm1(x);
  }
  template <ComplexElement T>
  static T of(T x) {
    return T(complex_expm1(x));
  }
};

struct log2 : Logarithmic<attempted_log2> {
  template <Float T>
  static T of(T x) {
    return std::log2(x);
  }
  template <ComplexElement T>
  static T of(T x) {
    return std::log(x) * std::numbers::log2e_v<typename T::value_type>;
  }
};

struct log1p : attempted_log1p {
  template <Float T>
  static T of(T x) {
    return std::log1p(x);
  }
  template <ComplexElement T>
  static T of(T x) {
    return T(complex_log1p(x));
  }
};

struct hypot : attempted_hypot {
  template <Float T>
  static T of(T a, T b) {
    return std::hypot(a, b);
  }
};

struct arctan2 : attempted_atan2 {
  template <Float T>
  static T of(T y, T x) {
    return static_cast<T>(std::atan2(double{y}, double{x}));
  }
};

struct angle {
  template <Float T>
  static T of(T x) {
    return is_nan(x) ? x : std::copysign(T{1}, x) < 0 ? std::numbers::pi_v<T> : T{0};
  }
  template <ComplexElement T>
  static auto of(T x) {
    return std::arg(x);
  }
  template <ComplexElement T>
  static void line(const void* const* inputs, void* output, Index count) {
    parts_loop<Operation::arctan2, T>(inputs, output, count);
  }
};

struct power {
  /// The exponent is not negative.
  template <IntegerElement T>
  static T of(T base, T exponent) {
    auto result = wrapping(T{1});
    for (auto factor = wrapping(base); exponent > 0; exponent /= 2, factor *= factor) {
      if (exponent % 2 != 0) result *= factor;
    }
    return static_cast<T>(result);
  }
  template <Float T>
  static T of(T a, T b) {
    return std::pow(a, b);
  }
  template <ComplexElement T>
  static T of(T a, T b) {
    return T(complex_power(a, b));
  }
  template <class V>
  static HWY_INLINE Attempt<V> lanes(V a, V b) {
    return vector::usual::pow(a, b);
  }
  template <class V>
  static HWY_INLINE V complete(Attempt<V> attempt, V a, V b) {
    const hn::DFromV<V> tag;
    const auto is_multiplied = vector::is_multiplied(b);
    if (!hn::AllFalse(tag, is_multiplied))
      attempt.add(is_multiplied, vector::usual::whole_powers(a, b));
    const auto is_half = hn::Eq(b, vector::constant<V>(0.5));
    attempt.add(is_half, {vector::usual::half_power(a), is_half});
    attempt.add(hn::Not(is_multiplied), {a, hn::IsNaN(a)});
    return hn::AllTrue(tag, attempt.is_done) ? attempt.value : attempt.or_else(vector::pow(a, b));
  }
  template <IntegerElement T>
  static void line(const void* const* inputs, void* output, Index count) {
    if (count < 16) return element_loop<power, T, 0, 1>(inputs, output, count);
    integer_power_loop<std::make_unsigned_t<T>>(inputs, output, count);
  }
#if NDX_HAS_VECTORS
  template <Float T>
  static void line(const void* const* inputs, void* output, Index count) {
    const auto* exponents = static_cast<const T*>(inputs[1]);
    if (count > 0 && is_uniform(exponents, count)) {
      const hn::ScalableTag<T> tag;
      if (exponents[0] == T{0.5}) return vector_loop<HalfPower, T, 0>(inputs, output, count);
      if (exponents[0] == 3) return vector_loop<FixedPower<3>, T, 0, 1>(inputs, output, count);
      if (exponents[0] == 4) return vector_loop<FixedPower<4>, T, 0, 1>(inputs, output, count);
      if (exponents[0] == -1) return vector_loop<FixedPower<-1>, T, 0, 1>(inputs, output, count);
      if (exponents[0] == -2) return vector_loop<FixedPower<-2>, T, 0, 1>(inputs, output, count);
      if (hn::AllTrue(tag, vector::is_multiplied(hn::Set(tag, exponents[0]))))
        return vector_loop<WholePower, T, 0, 1>(inputs, output, count);
    }
    vector_loop<power, T, 0, 1>(inputs, output, count);
  }
#endif
};

struct logaddexp {
  // Equal arguments are apart by 0 even when infinite.
  template <Float T>
  static T of(T a, T b) {
    return (a < b ? b : a) + std::log1p(std::exp(a == b ? T{0} : -std::abs(a - b)));
  }
  template <class V>
  static V lanes(V a, V b) {
    const V gap = hn::IfThenZeroElse(hn::Eq(a, b), hn::Neg(hn::Abs(hn::Sub(a, b))));
    return hn::Add(hn::IfThenElse(hn::Lt(a, b), b, a),
                   vector::usual::log1p(vector::exp(gap)).value);
  }
};

struct sigmoid {
  // exp(-|x|) cannot overflow, so tiny results keep their digits.
  template <Float T>
  static T of(T x) {
    const T small = std::exp(-std::abs(x));
    return (x < 0 ? small : T{1}) / (1 + small);
  }
  template <class V>
  static V lanes(V x) {
    const hn::DFromV<V> tag;
    const V one = hn::Set(tag, 1);
    const V small = vector::exp(hn::Neg(hn::Abs(x)));
    return hn::Div(hn::IfThenElse(hn::Lt(x, hn::Zero(tag)), small, one), hn::Add(one, small));
  }
};

}  // namespace op

Kernel lookup(Operation operation, DType dtype) {
  switch (operation) {
    NDX_MATH_OPERATIONS(NDX_KERNEL_CASE, NDX_KERNEL_CASE)
    default: return nullptr;
  }
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

Kernel math_kernel(Operation operation, DType dtype) {
  return NDX_BEST_COPY(lookup)(operation, dtype);
}

}  // namespace ndx::kernels
#endif
