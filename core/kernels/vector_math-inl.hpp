// Mathematical functions on Highway vectors of float and double, from SLEEF.
#if defined(NDX_KERNELS_VECTOR_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NDX_KERNELS_VECTOR_MATH_INL
#undef NDX_KERNELS_VECTOR_MATH_INL
#else
#define NDX_KERNELS_VECTOR_MATH_INL
#endif

#include <cmath>

#include "kernels/loops-inl.hpp"

// sleef.h declares a width only if the whole file is compiled for it, so the names are spelt here.
#undef NDX_SLEEF_FLOAT
#undef NDX_SLEEF_DOUBLE
#if HWY_TARGET == HWY_AVX3
#define NDX_SLEEF_FLOAT(name, ulp) Sleef_##name##f16_##ulp##avx512f
#define NDX_SLEEF_DOUBLE(name, ulp) Sleef_##name##d8_##ulp##avx512f
#elif HWY_TARGET == HWY_AVX2
#define NDX_SLEEF_FLOAT(name, ulp) Sleef_##name##f8_##ulp##avx2
#define NDX_SLEEF_DOUBLE(name, ulp) Sleef_##name##d4_##ulp##avx2
#elif HWY_TARGET == HWY_NEON
#define NDX_SLEEF_FLOAT(name, ulp) Sleef_##name##f4_##ulp##advsimd
#define NDX_SLEEF_DOUBLE(name, ulp) Sleef_##name##d2_##ulp##advsimd
#endif

#undef NDX_SLEEF_UNARY
#undef NDX_SLEEF_BINARY
#if NDX_HAS_VECTORS
#define NDX_SLEEF_UNARY(name, sleef_name, ulp)                                                 \
  extern "C" RawFloats NDX_SLEEF_FLOAT(sleef_name, ulp)(RawFloats);                            \
  extern "C" RawDoubles NDX_SLEEF_DOUBLE(sleef_name, ulp)(RawDoubles);                         \
  HWY_INLINE Floats name(Floats x) { return Floats{NDX_SLEEF_FLOAT(sleef_name, ulp)(x.raw)}; } \
  HWY_INLINE Doubles name(Doubles x) { return Doubles{NDX_SLEEF_DOUBLE(sleef_name, ulp)(x.raw)}; }
#define NDX_SLEEF_BINARY(name, ulp)                                          \
  extern "C" RawFloats NDX_SLEEF_FLOAT(name, ulp)(RawFloats, RawFloats);     \
  extern "C" RawDoubles NDX_SLEEF_DOUBLE(name, ulp)(RawDoubles, RawDoubles); \
  HWY_INLINE Floats name(Floats a, Floats b) {                               \
    return Floats{NDX_SLEEF_FLOAT(name, ulp)(a.raw, b.raw)};                 \
  }                                                                          \
  HWY_INLINE Doubles name(Doubles a, Doubles b) {                            \
    return Doubles{NDX_SLEEF_DOUBLE(name, ulp)(a.raw, b.raw)};               \
  }
#else
// The baseline runs the standard library's functions; it needs only the names.
#define NDX_SLEEF_UNARY(name, sleef_name, ulp) \
  template <class V>                           \
  V name(V);
#define NDX_SLEEF_BINARY(name, ulp) \
  template <class V>                \
  V name(V, V);
#endif

/// For a function that SLEEF gets right only up to some magnitude; larger lanes go one by one.
#define NDX_SLEEF_UP_TO(name, float_limit, double_limit)                               \
  NDX_SLEEF_UNARY(limited_##name, name, u10)                                           \
  template <class V>                                                                   \
  HWY_INLINE V name(V x) {                                                             \
    using T = hn::TFromV<V>;                                                           \
    const auto limit = static_cast<T>(sizeof(T) == 4 ? float_limit : double_limit);    \
    return mend_beyond(limit, x, limited_##name(x), static_cast<T (*)(T)>(std::name)); \
  }

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE::vector {

using Floats = Vector<float>;
using Doubles = Vector<double>;
#if NDX_HAS_VECTORS
using RawFloats = decltype(Floats::raw);
using RawDoubles = decltype(Doubles::raw);
#endif

template <class T, class V>
HWY_INLINE V mend_beyond(T limit, V x, V result, T (*exact)(T)) {
  const hn::DFromV<V> tag;
  if (HWY_LIKELY(hn::AllFalse(tag, hn::Gt(hn::Abs(x), hn::Set(tag, limit))))) return result;
  T inputs[hn::MaxLanes(tag)];
  T results[hn::MaxLanes(tag)];
  hn::StoreU(x, tag, inputs);
  hn::StoreU(result, tag, results);
  for (std::size_t i = 0; i < hn::MaxLanes(tag); ++i) {
    if (std::abs(inputs[i]) > limit) results[i] = exact(inputs[i]);
  }
  return hn::LoadU(tag, results);
}

NDX_SLEEF_UNARY(cbrt, cbrt, u10)
NDX_SLEEF_UNARY(exp, exp, u10)
NDX_SLEEF_UNARY(exp2, exp2, u10)
NDX_SLEEF_UNARY(expm1, expm1, u10)
NDX_SLEEF_UNARY(log, log, u10)
NDX_SLEEF_UNARY(log2, log2, u10)
NDX_SLEEF_UNARY(log10, log10, u10)
NDX_SLEEF_UNARY(sin, sin, u10)
NDX_SLEEF_UNARY(cos, cos, u10)
NDX_SLEEF_UNARY(tan, tan, u10)
NDX_SLEEF_UNARY(asin, asin, u10)
NDX_SLEEF_UNARY(acos, acos, u10)
NDX_SLEEF_UNARY(atan, atan, u10)
NDX_SLEEF_UNARY(tanh, tanh, u10)
NDX_SLEEF_UNARY(atanh, atanh, u10)
NDX_SLEEF_UNARY(erf, erf, u10)
NDX_SLEEF_UNARY(erfc, erfc, u15)
NDX_SLEEF_UP_TO(log1p, 1e37, 1e306)
NDX_SLEEF_UP_TO(sinh, 88.0, 709.0)
NDX_SLEEF_UP_TO(cosh, 88.0, 709.0)
NDX_SLEEF_UP_TO(asinh, 1e18, 1e153)
NDX_SLEEF_UP_TO(acosh, 1e18, 1e153)
NDX_SLEEF_BINARY(atan2, u10)
NDX_SLEEF_BINARY(hypot, u05)
NDX_SLEEF_BINARY(pow, u10)

}  // namespace ndx::kernels::HWY_NAMESPACE::vector
HWY_AFTER_NAMESPACE();

#endif
