// From a run-time dtype to its C++ type, and the one definition of converting an element.
#pragma once

#include <complex>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "ndx/dtype.hpp"

namespace ndx {

inline constexpr int dtype_count = static_cast<int>(DType::complex128) + 1;
inline constexpr double infinity = std::numeric_limits<double>::infinity();

template <class T>
concept ComplexElement = is_complex(dtype_of<T>);
template <class T>
concept IntegerElement = is_integer(dtype_of<T>);

constexpr bool is_half(DType d) { return d == DType::float16 || d == DType::bfloat16; }
constexpr bool is_inexact(DType d) { return d >= DType::float16; }

/// The dtype of the real part.
constexpr DType real_dtype(DType d) {
  return d == DType::complex64 ? DType::float32 : d == DType::complex128 ? DType::float64 : d;
}

/// The dtype in which arithmetic on `d` is done: float32 for the half types.
constexpr DType working_dtype(DType d) { return is_half(d) ? DType::float32 : d; }

/// Calls `function(T{})`, T being the element type of `dtype`.
template <class Function>
decltype(auto) visit_dtype(DType dtype, Function&& function) {
  switch (dtype) {
    case DType::boolean: return function(bool{});
    case DType::int8: return function(std::int8_t{});
    case DType::int16: return function(std::int16_t{});
    case DType::int32: return function(std::int32_t{});
    case DType::int64: return function(std::int64_t{});
    case DType::uint8: return function(std::uint8_t{});
    case DType::uint16: return function(std::uint16_t{});
    case DType::uint32: return function(std::uint32_t{});
    case DType::uint64: return function(std::uint64_t{});
    case DType::float16: return function(Float16{});
    case DType::bfloat16: return function(BFloat16{});
    case DType::float32: return function(float{});
    case DType::float64: return function(double{});
    case DType::complex64: return function(std::complex<float>{});
    case DType::complex128: break;
  }
  return function(std::complex<double>{});
}

/// Integers wrap. Floats truncate and saturate into integers, and NaN gives 0. A complex number
/// loses its imaginary part, except that any non-zero value is true.
template <class To, class From>
[[gnu::always_inline]] constexpr To convert(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (HalfElement<From>) {
    return convert<To>(static_cast<float>(value));
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != From{};
  } else if constexpr (ComplexElement<To> && ComplexElement<From>) {
    return To(value);
  } else if constexpr (ComplexElement<To>) {
    return To(convert<typename To::value_type>(value));
  } else if constexpr (ComplexElement<From>) {
    return convert<To>(value.real());
  } else if constexpr (HalfElement<To>) {
    return To(static_cast<std::conditional_t<std::is_same_v<From, float>, float, double>>(value));
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    using Limits = std::numeric_limits<To>;
    constexpr auto lowest = static_cast<From>(Limits::min());
    constexpr auto beyond = static_cast<From>(To{1} << (Limits::digits - 1)) * 2;
    const From low_cut = value < lowest ? lowest : value;
    const auto truncated = static_cast<To>(low_cut < beyond ? low_cut : From{0});
    return value >= beyond ? Limits::max() : truncated;
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace ndx
