// The little of the standard library that kernels use. NVRTC has none, and is given this file for
// each of those headers, so that it needs nothing from the disk. A host's compiler never sees it.
#pragma once

namespace std {

using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long;

template <class A, class B>
inline constexpr bool is_same_v = false;
template <class A>
inline constexpr bool is_same_v<A, A> = true;
template <class A, class B>
concept same_as = is_same_v<A, B>;

template <bool condition, class A, class B>
struct conditional {
  using type = A;
};
template <class A, class B>
struct conditional<false, A, B> {
  using type = B;
};
template <bool condition, class A, class B>
using conditional_t = typename conditional<condition, A, B>::type;

template <class To, class From>
constexpr To bit_cast(const From& from) {
  return __builtin_bit_cast(To, from);
}

template <class T>
struct numeric_limits;
template <>
struct numeric_limits<float> {
  static constexpr int digits = 24, max_exponent = 128;
  static constexpr float min() { return 0x1p-126F; }
  static constexpr float max() { return 0x1.fffffep127F; }
  static constexpr float epsilon() { return 0x1p-23F; }
  static constexpr float infinity() { return bit_cast<float>(0x7F800000); }
  static constexpr float quiet_NaN() { return bit_cast<float>(0x7FC00000); }
};
template <>
struct numeric_limits<double> {
  static constexpr int digits = 53, max_exponent = 1024;
  static constexpr double min() { return 0x1p-1022; }
  static constexpr double max() { return 0x1.fffffffffffffp1023; }
  static constexpr double epsilon() { return 0x1p-52; }
  static constexpr double infinity() { return bit_cast<double>(0x7FF0L << 48); }
  static constexpr double quiet_NaN() { return bit_cast<double>(0x7FF8L << 48); }
};

namespace numbers {
template <class T>
inline constexpr T pi_v = static_cast<T>(3.141592653589793);
template <class T>
inline constexpr T ln2_v = static_cast<T>(0.6931471805599453);
template <class T>
inline constexpr T log2e_v = static_cast<T>(1.4426950408889634);
template <class T>
inline constexpr T sqrt2_v = static_cast<T>(1.4142135623730951);
}  // namespace numbers

using ::abs, ::acos, ::acosh, ::asin, ::asinh, ::atan, ::atan2, ::atanh, ::cbrt, ::ceil, ::copysign,
    ::cos, ::cosh, ::erf, ::erfc, ::exp, ::exp2, ::expm1, ::floor, ::fma, ::fmax, ::fmin, ::fmod,
    ::frexp, ::hypot, ::ilogb, ::ldexp, ::log, ::log10, ::log1p, ::log2, ::nextafter, ::pow, ::rint,
    ::sin, ::sinh, ::sqrt, ::tan, ::tanh, ::trunc;

}  // namespace std
