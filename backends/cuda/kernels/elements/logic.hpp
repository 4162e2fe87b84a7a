// The operations for logic, bits and the classes of floats.
#pragma once

#include "kernels/elements/types.hpp"

namespace ndx::cuda::kernels {

/// The integer in a type whose arithmetic wraps.
template <Whole T>
auto wrapping(T x) {
  return static_cast<std::conditional_t<sizeof(T) == 8, uint64, uint32>>(x);
}

namespace op {

inline bool logical_and(bool a, bool b) { return a && b; }
inline bool logical_or(bool a, bool b) { return a || b; }
inline bool logical_xor(bool a, bool b) { return a != b; }
inline bool logical_not(bool x) { return !x; }

template <Whole T>
T bitwise_and(T a, T b) {
  return static_cast<T>(a & b);
}

template <Whole T>
T bitwise_or(T a, T b) {
  return static_cast<T>(a | b);
}

template <Whole T>
T bitwise_xor(T a, T b) {
  return static_cast<T>(a ^ b);
}

inline bool invert(bool x) { return !x; }
template <Integer T>
T invert(T x) {
  return static_cast<T>(~x);
}

template <Integer T>
T left_shift(T a, T b) {
  return wrapping(b) < 8 * sizeof(T) ? static_cast<T>(wrapping(a) << b) : T{0};
}

template <Integer T>
T right_shift(T a, T b) {
  if (wrapping(b) < 8 * sizeof(T)) return static_cast<T>(a >> b);
  return Signed<T> ? static_cast<T>(a >> (8 * sizeof(T) - 1)) : T{0};
}

template <class T>
bool isnan(T x) {
  return is_nan(x);
}

template <class T>
bool isinf(T x) {
  return is_infinite(x);
}

template <class T>
bool isfinite(T x) {
  return is_finite(x);
}

template <Float T>
bool isposinf(T x) {
  return x == infinity<T>();
}

template <Float T>
bool isneginf(T x) {
  return x == -infinity<T>();
}

template <Float T>
bool signbit(T x) {
  return has_sign_bit(x);
}

template <class T>
T nan_to_num(T x) {
  if constexpr (ComplexElement<T>) {
    return {nan_to_num(x.real), nan_to_num(x.imag)};
  } else if constexpr (Whole<T>) {
    return x;
  } else {
    // The largest finite value is encoded just below infinity.
    using Bits = Unsigned<sizeof(T)>;
    const auto value = kernels::convert<Working<T>>(x);
    const auto finite = static_cast<Bits>(std::bit_cast<Bits>(x) - Bits{is_infinite(value)});
    return std::bit_cast<T>(is_nan(value) ? Bits{0} : finite);
  }
}

template <class T>
T where(bool condition, T a, T b) {
  return condition ? a : b;
}

template <class T>
T convert(T x) {
  return x;
}

}  // namespace op
}  // namespace ndx::cuda::kernels
