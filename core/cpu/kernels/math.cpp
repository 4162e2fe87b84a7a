// Kernels for roots, powers and transcendental functions.
#include <cmath>
#include <limits>
#include <numbers>

#include "cpu/kernels/complex_math.hpp"
#include "cpu/kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/math.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/loops-inl.hpp"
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

namespace op {

struct sqrt {
  template <Inexact T>
  static T of(T x) {
    return std::sqrt(x);
  }
  template <class V>
  static V lanes(V x) {
    return hn::Sqrt(x);
  }
};

/// A function of one argument that vectors and the standard library both have under the name
/// `c_name`.
#define NDX_STANDARD_FUNCTION(name, Kind, c_name, Working) \
  struct name {                                            \
    template <Kind T>                                      \
    static T of(T x) {                                     \
      return static_cast<T>(std::c_name(Working<T>(x)));   \
    }                                                      \
    template <class V>                                     \
    static V lanes(V x) {                                  \
      return vector::c_name(x);                            \
    }                                                      \
  };
NDX_STANDARD_FUNCTION(cbrt, Float, cbrt, Wider)
NDX_STANDARD_FUNCTION(exp, Inexact, exp, Same)
NDX_STANDARD_FUNCTION(log, Inexact, log, Same)
NDX_STANDARD_FUNCTION(log10, Inexact, log10, Wider)
NDX_STANDARD_FUNCTION(sin, Inexact, sin, Same)
NDX_STANDARD_FUNCTION(cos, Inexact, cos, Same)
NDX_STANDARD_FUNCTION(tan, Inexact, tan, Wider)
NDX_STANDARD_FUNCTION(arcsin, Inexact, asin, Same)
NDX_STANDARD_FUNCTION(arccos, Inexact, acos, Same)
NDX_STANDARD_FUNCTION(arctan, Inexact, atan, Same)
NDX_STANDARD_FUNCTION(sinh, Inexact, sinh, Wider)
NDX_STANDARD_FUNCTION(cosh, Inexact, cosh, Wider)
NDX_STANDARD_FUNCTION(plain_tanh, Inexact, tanh, Wider)
struct tanh : plain_tanh, LongChain {};
NDX_STANDARD_FUNCTION(arcsinh, Inexact, asinh, Wider)
NDX_STANDARD_FUNCTION(arccosh, Inexact, acosh, Wider)
NDX_STANDARD_FUNCTION(arctanh, Inexact, atanh, Wider)
NDX_STANDARD_FUNCTION(erf, Float, erf, Wider)
NDX_STANDARD_FUNCTION(erfc, Float, erfc, Wider)
#undef NDX_STANDARD_FUNCTION

struct exp2 {
  template <Float T>
  static T of(T x) {
    return std::exp2(x);
  }
  template <ComplexElement T>
  static T of(T x) {
    return T(complex_exp2(x));
  }
  template <class V>
  static V lanes(V x) {
    return vector::exp2(x);
  }
};

struct expm1 {
  template <Float T>
  static T of(T x) {
    return std::expm1(x);
  }
  template <ComplexElement T>
  static T of(T x) {
    return T(complex_expm1(x));
  }
  template <class V>
  static V lanes(V x) {
    return vector::expm1(x);
  }
};

struct log2 {
  template <Float T>
  static T of(T x) {
    return std::log2(x);
  }
  template <ComplexElement T>
  static T of(T x) {
    return std::log(x) * std::numbers::log2e_v<typename T::value_type>;
  }
  template <class V>
  static V lanes(V x) {
    return vector::log2(x);
  }
};

struct log1p {
  template <Float T>
  static T of(T x) {
    return std::log1p(x);
  }
  template <ComplexElement T>
  static T of(T x) {
    return T(complex_log1p(x));
  }
  template <class V>
  static V lanes(V x) {
    return vector::log1p(x);
  }
};

struct hypot {
  template <Float T>
  static T of(T a, T b) {
    return std::hypot(a, b);
  }
  template <class V>
  static V lanes(V a, V b) {
    return vector::hypot(a, b);
  }
};

struct arctan2 {
  template <Float T>
  static T of(T y, T x) {
    return static_cast<T>(std::atan2(double{y}, double{x}));
  }
  template <class V>
  static V lanes(V y, V x) {
    return vector::atan2(y, x);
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
  static V lanes(V a, V b) {
    return vector::pow(a, b);
  }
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
    return hn::Add(hn::IfThenElse(hn::Lt(a, b), b, a), vector::log1p(vector::exp(gap)));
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
