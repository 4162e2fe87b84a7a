// The element types of kernels, named as their dtypes are, and the conversions between them.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "kernels/thread.hpp"
#include "ndx/half.hpp"

namespace ndx::cuda::kernels {

template <class T>
struct Complex {
  using Part = T;
  T real;
  T imag;
};

using boolean = bool;
using int8 = std::int8_t;
using int16 = std::int16_t;
using int32 = std::int32_t;
using int64 = std::int64_t;
using uint8 = std::uint8_t;
using uint16 = std::uint16_t;
using uint32 = std::uint32_t;
using uint64 = std::uint64_t;
using float16 = Float16;
using bfloat16 = BFloat16;
using float32 = float;
using float64 = double;
using complex64 = Complex<float>;
using complex128 = Complex<double>;

template <class T, class... Among>
inline constexpr bool is_among = (std::is_same_v<T, Among> || ...);

template <class T>
concept Boolean = is_among<T, bool>;
template <class T>
concept Signed = is_among<T, int8, int16, int32, int64>;
template <class T>
concept Integer = Signed<T> || is_among<T, uint8, uint16, uint32, uint64>;
template <class T>
concept Whole = Boolean<T> || Integer<T>;
template <class T>
concept Float = is_among<T, float, double>;
template <class T>
concept ComplexElement = is_among<T, complex64, complex128>;

template <int bytes>
using Unsigned = std::conditional_t<(bytes < 4), std::conditional_t<bytes == 1, uint8, uint16>,
                                    std::conditional_t<bytes == 4, uint32, uint64>>;
/// In memory a boolean is a byte of any value.
template <class T>
using Stored = std::conditional_t<Boolean<T>, uint8, T>;
/// The half types are computed as float.
template <class T>
using Working = std::conditional_t<HalfElement<T>, float, T>;

template <class T>
constexpr T infinity() {
  return std::numeric_limits<T>::infinity();
}
template <class T>
constexpr T not_a_number() {
  return std::numeric_limits<T>::quiet_NaN();
}

/// For a float, an infinity.
/// \{
template <class T>
constexpr T highest() {
  if constexpr (ComplexElement<T>) {
    return {infinity<typename T::Part>(), infinity<typename T::Part>()};
  } else if constexpr (Float<T>) {
    return infinity<T>();
  } else {
    return static_cast<T>(~Word{0} >> (64 - 8 * sizeof(T) + Signed<T>));
  }
}
template <class T>
constexpr T lowest() {
  if constexpr (ComplexElement<T>) {
    return {-infinity<typename T::Part>(), -infinity<typename T::Part>()};
  } else if constexpr (Float<T>) {
    return -infinity<T>();
  } else if constexpr (Signed<T>) {
    return static_cast<T>(-highest<T>() - 1);
  } else {
    return 0;
  }
}
/// \}

template <class T>
bool is_nan(T x) {
  if constexpr (ComplexElement<T>) {
    return is_nan(x.real) || is_nan(x.imag);
  } else {
    return Float<T> && x != x;
  }
}

template <class T>
bool is_infinite(T x) {
  if constexpr (ComplexElement<T>) {
    return is_infinite(x.real) || is_infinite(x.imag);
  } else {
    return std::abs(x) == infinity<T>();
  }
}

template <class T>
bool is_finite(T x) {
  if constexpr (ComplexElement<T>) {
    return is_finite(x.real) && is_finite(x.imag);
  } else {
    return std::abs(x) < infinity<T>();
  }
}

template <Float T>
bool has_sign_bit(T x) {
  return std::bit_cast<Unsigned<sizeof(T)>>(x) >> (8 * sizeof(T) - 1) != 0;
}

template <HalfElement T>
float widened(T value) {
#ifdef __CUDACC_RTC__
  if constexpr (std::is_same_v<T, float16>) {
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(value.bits));
    return wide;
  }
#endif
  return value;
}

template <HalfElement T>
T narrowed(float value) {
#ifdef __CUDACC_RTC__
  T narrow;
  if constexpr (std::is_same_v<T, float16>) {
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(narrow.bits) : "f"(value));
    return narrow;
  } else if constexpr (__CUDA_ARCH__ >= 800) {
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(narrow.bits) : "f"(value));
    return narrow;
  }
#endif
  return T(value);
}

/// As NDArray::astype.
template <class To, class From>
To convert(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (HalfElement<From>) {
    return convert<To>(widened(value));
  } else if constexpr (ComplexElement<To> && ComplexElement<From>) {
    return {convert<typename To::Part>(value.real), convert<typename To::Part>(value.imag)};
  } else if constexpr (ComplexElement<To>) {
    return {convert<typename To::Part>(value), 0};
  } else if constexpr (ComplexElement<From> && Boolean<To>) {
    return value.real != 0 || value.imag != 0;
  } else if constexpr (ComplexElement<From>) {
    return convert<To>(value.real);
  } else if constexpr (HalfElement<To> && (std::is_same_v<From, float> || sizeof(From) < 4)) {
    return narrowed<To>(static_cast<float>(value));
  } else if constexpr (HalfElement<To>) {
    return narrowed<To>(detail::round_to_odd(static_cast<double>(value)));
  } else if constexpr (Integer<To> && Float<From>) {
    constexpr auto least = static_cast<From>(lowest<To>());
    constexpr auto beyond = static_cast<From>(highest<To>() / 2 + 1) * 2;
    const From raised = value < least ? least : value;
    return value >= beyond ? highest<To>() : static_cast<To>(raised < beyond ? raised : From{0});
  } else {
    return static_cast<To>(value);
  }
}

/// An operand of an operation on T.
template <class T, class From>
Working<T> operand(From value) {
  return convert<Working<T>>(convert<T>(value));
}

/// The result of one, rounded to T if that is a half type.
template <class T, class Result>
auto rounded(Result value) {
  return convert<std::conditional_t<HalfElement<T> && Float<Result>, T, Result>>(value);
}

/// An element from the words of a kernel's arguments.
template <class T>
T from_words(const Word* words) {
  if constexpr (sizeof(T) == 16) {
    return {std::bit_cast<double>(words[0]), std::bit_cast<double>(words[1])};
  } else {
    return convert<T>(std::bit_cast<Stored<T>>(static_cast<Unsigned<sizeof(T)>>(words[0])));
  }
}

}  // namespace ndx::cuda::kernels
