// Mathematical functions on Highway vectors of float and double, from SLEEF. Most serve only the
// lanes that their namesakes in `vector::usual` leave; for tiny arguments some drop bits.
#if defined(NDX_KERNELS_VECTOR_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NDX_KERNELS_VECTOR_MATH_INL
#undef NDX_KERNELS_VECTOR_MATH_INL
#else
#define NDX_KERNELS_VECTOR_MATH_INL
#endif

#include <cmath>
#include <limits>

#include "cpu/kernels/exponential-inl.hpp"
#include "cpu/kernels/loops-inl.hpp"
#include "cpu/kernels/wide/call.hpp"

// sleef.h declares a width only if the whole file is compiled for it, so the names are spelt here.
// In the finz variants a lane's result does not depend on what the other lanes hold.
#undef NDX_SLEEF_FLOAT
#undef NDX_SLEEF_DOUBLE
#if HWY_TARGET == HWY_AVX3
#define NDX_SLEEF_FLOAT(name, ulp) Sleef_finz_##name##f16_##ulp##avx512f
#define NDX_SLEEF_DOUBLE(name, ulp) Sleef_finz_##name##d8_##ulp##avx512f
#elif HWY_TARGET == HWY_AVX2
#define NDX_SLEEF_FLOAT(name, ulp) Sleef_finz_##name##f8_##ulp##avx2
#define NDX_SLEEF_DOUBLE(name, ulp) Sleef_finz_##name##d4_##ulp##avx2
#elif HWY_TARGET == HWY_NEON
#define NDX_SLEEF_FLOAT(name, ulp) Sleef_finz_##name##f4_##ulp##advsimd
#define NDX_SLEEF_DOUBLE(name, ulp) Sleef_finz_##name##d2_##ulp##advsimd
#endif

#undef NDX_SLEEF_UNARY
#undef NDX_SLEEF_BINARY
#if NDX_HAS_VECTORS
#define NDX_SLEEF_UNARY(name, ulp)                                                 \
  extern "C" RawFloats NDX_SLEEF_FLOAT(name, ulp)(RawFloats);                      \
  extern "C" RawDoubles NDX_SLEEF_DOUBLE(name, ulp)(RawDoubles);                   \
  HWY_INLINE Floats name(Floats x) { return call<NDX_SLEEF_FLOAT(name, ulp)>(x); } \
  HWY_INLINE Doubles name(Doubles x) { return call<NDX_SLEEF_DOUBLE(name, ulp)>(x); }
#define NDX_SLEEF_BINARY(name, ulp)                                                             \
  extern "C" RawFloats NDX_SLEEF_FLOAT(name, ulp)(RawFloats, RawFloats);                        \
  extern "C" RawDoubles NDX_SLEEF_DOUBLE(name, ulp)(RawDoubles, RawDoubles);                    \
  HWY_INLINE Floats name(Floats a, Floats b) { return call<NDX_SLEEF_FLOAT(name, ulp)>(a, b); } \
  HWY_INLINE Doubles name(Doubles a, Doubles b) { return call<NDX_SLEEF_DOUBLE(name, ulp)>(a, b); }
#else
// The baseline runs the standard library's functions; it needs only the names.
#define NDX_SLEEF_UNARY(name, ulp) \
  template <class V>               \
  V name(V);
#define NDX_SLEEF_BINARY(name, ulp) \
  template <class V>                \
  V name(V, V);
#endif

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE::vector {

namespace sleef {

using Floats = Vector<float>;
using Doubles = Vector<double>;
#if NDX_HAS_VECTORS
using RawFloats = decltype(Floats::raw);
using RawDoubles = decltype(Doubles::raw);

template <auto function, class V, class... Rest>
HWY_INLINE V call(V first, Rest... rest) {
#ifdef NDX_WIDE_CALLS
  call_with_registers(function, first.raw, rest.raw...);
  return first;
#else
  return V{function(first.raw, rest.raw...)};
#endif
}
#endif

NDX_SLEEF_UNARY(cbrt, u10)
NDX_SLEEF_UNARY(exp2, u10)
NDX_SLEEF_UNARY(expm1, u10)
NDX_SLEEF_UNARY(log, u10)
NDX_SLEEF_UNARY(log2, u10)
NDX_SLEEF_UNARY(log10, u10)
NDX_SLEEF_UNARY(log1p, u10)
NDX_SLEEF_UNARY(sin, u10)
NDX_SLEEF_UNARY(cos, u10)
NDX_SLEEF_UNARY(tan, u10)
NDX_SLEEF_UNARY(asin, u10)
NDX_SLEEF_UNARY(acos, u10)
NDX_SLEEF_UNARY(atan, u10)
NDX_SLEEF_UNARY(sinh, u10)
NDX_SLEEF_UNARY(cosh, u10)
NDX_SLEEF_UNARY(asinh, u10)
NDX_SLEEF_UNARY(acosh, u10)
NDX_SLEEF_UNARY(atanh, u10)
NDX_SLEEF_UNARY(erfc, u15)
NDX_SLEEF_BINARY(atan2, u10)
NDX_SLEEF_BINARY(hypot, u05)
NDX_SLEEF_BINARY(pow, u10)

}  // namespace sleef

using sleef::acos;
using sleef::asin;
using sleef::atan;
using sleef::atan2;
using sleef::atanh;
using sleef::cbrt;
using sleef::cos;
using sleef::erfc;
using sleef::exp2;
using sleef::hypot;
using sleef::log;
using sleef::log10;
using sleef::log2;
using sleef::sin;
using sleef::tan;

/// SLEEF may overflow where the true result is finite, so infinite lanes are done again one by one.
template <class V>
HWY_INLINE V without_false_overflow(V result, long double (*exact)(long double, long double), V a,
                                    V b) {
  using T = hn::TFromV<V>;
  const hn::DFromV<V> tag;
  if (HWY_LIKELY(hn::AllFalse(tag, hn::IsInf(result)))) return result;
  T lanes[3][hn::MaxLanes(tag)];
  hn::StoreU(result, tag, lanes[0]);
  hn::StoreU(a, tag, lanes[1]);
  hn::StoreU(b, tag, lanes[2]);
  for (std::size_t i = 0; i < hn::MaxLanes(tag); ++i) {
    if (std::isinf(lanes[0][i])) lanes[0][i] = static_cast<T>(exact(lanes[1][i], lanes[2][i]));
  }
  return hn::LoadU(tag, lanes[0]);
}

template <long double (*exact)(long double)>
long double of_first(long double a, long double) {
  return exact(a);
}

template <long double (*exact)(long double), class V>
HWY_INLINE V without_false_overflow(V result, V x) {
  return without_false_overflow(result, of_first<exact>, x, x);
}

template <class V>
HWY_INLINE V expm1(V x) {
  return without_false_overflow<expm1l>(sleef::expm1(x), x);
}
template <class V>
HWY_INLINE V log1p(V x) {
  return without_false_overflow<log1pl>(sleef::log1p(x), x);
}
template <class V>
HWY_INLINE V sinh(V x) {
  return without_false_overflow<sinhl>(sleef::sinh(x), x);
}
template <class V>
HWY_INLINE V asinh(V x) {
  return without_false_overflow<asinhl>(sleef::asinh(x), x);
}
template <class V>
HWY_INLINE V cosh(V x) {
  return without_false_overflow<coshl>(sleef::cosh(x), x);
}
template <class V>
HWY_INLINE V acosh(V x) {
  return without_false_overflow<acoshl>(sleef::acosh(x), x);
}
template <class V>
HWY_INLINE V pow(V a, V b) {
  return without_false_overflow(sleef::pow(a, b), powl, a, b);
}

}  // namespace ndx::kernels::HWY_NAMESPACE::vector
HWY_AFTER_NAMESPACE();

#endif
