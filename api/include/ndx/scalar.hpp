/// \file
/// A single number of any kind.
#pragma once

#include <complex>
#include <cstdint>
#include <iosfwd>
#include <type_traits>

#include "ndx/dtype.hpp"

namespace ndx {

/// A C++ number: an Element, or long double, which is taken as double.
template <class T>
concept Number = Element<T> || std::same_as<T, long double>;

/// A boolean, an integer, a real or a complex number. 64-bit integers stay exact. Like a Python
/// number it has a kind but no width, so it never widens an array of its own kind.
class NDX_API Scalar {
public:
  /// Takes the kind of T, at the width that dtype() gives.
  template <Number T>
  Scalar(T value) {
    if constexpr (std::is_same_v<T, bool>) {
      dtype_ = DType::boolean;
      value_.boolean = value;
    } else if constexpr (std::is_integral_v<T>) {
      value_.integer = static_cast<std::int64_t>(value);
      dtype_ = std::is_unsigned_v<T> && value_.integer < 0 ? DType::uint64 : DType::int64;
    } else if constexpr (std::is_convertible_v<T, double>) {
      dtype_ = DType::float64;
      value_.parts[0] = static_cast<double>(value);
    } else {
      dtype_ = DType::complex128;
      value_.parts[0] = value.real();
      value_.parts[1] = value.imag();
    }
  }

  /// boolean, int64, float64 or complex128; uint64 only for a value that int64 cannot hold.
  DType dtype() const { return dtype_; }

  /// The value, converted as NDArray::item converts.
  template <Element T>
  T item() const {
    T result;
    read_item(&result, dtype_of<T>);
    return result;
  }
  /// The same as item().
  template <Element T>
  explicit operator T() const {
    return item<T>();
  }

  /// Writes the value to `element` as one element of `dtype`, converted as NDArray::astype
  /// converts.
  void store(void* element, DType dtype) const;

private:
  void read_item(void* element, DType dtype) const;

  DType dtype_;
  union {
    double parts[2];
    std::int64_t integer;
    bool boolean;
  } value_{};
};

/// Writes the shortest text that reads back as the same number.
NDX_API std::ostream& operator<<(std::ostream&, const Scalar&);

}  // namespace ndx
