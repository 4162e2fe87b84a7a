#include "base/scalar.hpp"

#include <cmath>
#include <cstring>

#include "base/elements.hpp"
#include "base/message.hpp"

namespace ndx {

void Scalar::store(void* element, DType dtype) const {
  visit_dtype(dtype, [&]<class T>(T result) {
    switch (dtype_) {
      case DType::boolean: result = convert<T>(value_.boolean); break;
      case DType::int64: result = convert<T>(value_.integer); break;
      case DType::uint64: result = convert<T>(static_cast<std::uint64_t>(value_.integer)); break;
      case DType::float64: result = convert<T>(value_.parts[0]); break;
      default: result = convert<T>(std::complex<double>(value_.parts[0], value_.parts[1]));
    }
    std::memcpy(element, &result, sizeof result);
  });
}

void Scalar::read_item(void* element, DType dtype) const {
  require_in_range("item", *this, dtype);
  store(element, dtype);
}

long double exact_value(const Scalar& number) {
  static_assert(std::numeric_limits<long double>::digits >= 64);
  if (number.dtype() == DType::int64) return number.item<std::int64_t>();
  if (number.dtype() == DType::uint64) return number.item<std::uint64_t>();
  return number.item<double>();
}

bool is_whole(const Scalar& number) {
  if (!is_floating(number.dtype())) return !is_complex(number.dtype());
  const auto value = number.item<double>();
  return value == std::trunc(value) && value >= -0x1p63 && value < 0x1p64;
}

bool number_fits(const Scalar& number, DType dtype) {
  if (dtype == number.dtype() || dtype == DType::boolean || real_dtype(dtype) == DType::float64)
    return true;
  return visit_dtype(real_dtype(dtype), [&]<class T>(T) {
    if constexpr (IntegerElement<T>) {
      const long double whole =
          is_inexact(number.dtype()) ? std::trunc(number.item<double>()) : exact_value(number);
      return whole >= std::numeric_limits<T>::min() && whole <= std::numeric_limits<T>::max();
    } else {
      const auto fits = [](double x) {
        return std::isinf(x) || !std::isinf(convert<float>(convert<T>(x)));
      };
      const auto z = number.item<std::complex<double>>();
      return fits(z.real()) && (!is_complex(dtype) || fits(z.imag()));
    }
  });
}

void require_in_range(std::string_view operation, const Scalar& number, DType dtype) {
  if (!number_fits(number, dtype)) {
    fail<OverflowError>(operation, "the number ", number, " is out of range for ", dtype,
                        "; use a wider dtype, or convert an array on purpose with astype");
  }
}

void require_number_fits(std::string_view operation, const Scalar& number, DType dtype) {
  if (is_complex(number.dtype()) && !is_complex(dtype) && dtype != DType::boolean) {
    fail<DTypeError>(operation, "the complex number ", number, " does not convert to ", dtype,
                     "; use a complex dtype, or the real part");
  }
  require_in_range(operation, number, dtype);
}

}  // namespace ndx
