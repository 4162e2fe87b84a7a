#include "io/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <string>

#include "base/elements.hpp"
#include "io/lines.hpp"

namespace ndx::io {
namespace {

/// Whether a well-formed number that is out of range is so by being too near 0.
bool underflows(const std::string& number) {
  static const locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  return std::abs(strtod_l(number.c_str(), nullptr, c_locale)) < 1;
}

template <class Real>
Parsed parse_real(std::string_view text, Real& value) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error == std::errc::invalid_argument) return Parsed::not_a_number;
  if (stop != end) {
    if (*stop != 'D' && *stop != 'd') return Parsed::not_a_number;
    std::string respelt(text);
    respelt[stop - text.data()] = 'e';
    const bool only_one = respelt.find_first_of("Dd") == std::string::npos;
    return only_one ? parse_real(respelt, value) : Parsed::not_a_number;
  }
  if (error == std::errc()) return Parsed::number;
  value = text.starts_with('-') ? -Real{0} : Real{0};
  return underflows(std::string(text)) ? Parsed::number : Parsed::does_not_fit;
}

template <class Real>
Parsed parse_complex(std::string_view text, std::complex<Real>& value) {
  // Without the j, "(3)" is more likely an accountant's -3.
  if (text.starts_with('(') && text.ends_with("j)")) text = text.substr(1, text.size() - 2);
  std::string_view real = text;
  std::string_view imaginary = "0";
  if (text.ends_with('j') || text.ends_with('i')) {
    text.remove_suffix(1);
    std::size_t sign = text.find_first_of("+-", 1);
    if (sign != text.npos && std::string_view("eEdD").find(text[sign - 1]) != text.npos) {
      sign = text.find_first_of("+-", sign + 1);
    }
    real = sign == text.npos ? "0" : text.substr(0, sign);
    imaginary = sign == text.npos ? text : text.substr(sign);
    if (sign != text.npos && imaginary.starts_with("+-"))
      imaginary.remove_prefix(1);  // by "%e+%ej"
  }
  Real parts[2] = {};
  const Parsed first = parse_real(real, parts[0]);
  const Parsed second = parse_real(imaginary, parts[1]);
  value = {parts[0], parts[1]};
  return first == Parsed::number || second == Parsed::not_a_number ? second : first;
}

template <class T>
Parsed parse_element(std::string_view text, T& value) {
  if constexpr (ComplexElement<T>) {
    return parse_complex(text, value);
  } else if constexpr (HalfElement<T>) {
    double wide = 0;
    const Parsed parsed = parse_real(text, wide);
    value = T(wide);
    return std::isinf(float{value}) && !std::isinf(wide) ? Parsed::does_not_fit : parsed;
  } else if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    static_assert(std::numeric_limits<long double>::digits >= Limits::digits);
    long double wide = 0;
    if (const Parsed parsed = parse_real(text, wide); parsed != Parsed::number) return parsed;
    if (wide != std::trunc(wide) || wide < Limits::min() || wide > Limits::max()) {
      return Parsed::does_not_fit;
    }
    value = static_cast<T>(wide);
    return Parsed::number;
  } else {
    return parse_real(text, value);
  }
}

/// Most cells are a few digits with perhaps a point. Up to 15 digits and their power of ten are
/// both exact doubles, so one division rounds correctly, and much sooner than from_chars does.
const char* scan_short_decimal(const char* c, const char* end, double& value) {
  constexpr std::ptrdiff_t most_digits = 15;
  static constexpr double powers_of_ten[most_digits + 1] = {
      1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const bool is_negative = c != end && *c == '-';
  c += is_negative ? 1 : 0;
  std::uint64_t digits = 0;
  const auto take_digits = [&] {
    const char* first = c;
    for (; c != end && is_digit(*c); ++c) digits = digits * 10 + (*c - '0');
    return c - first;
  };
  const std::ptrdiff_t whole = take_digits();
  std::ptrdiff_t fraction = 0;
  if (c != end && *c == '.') {
    ++c;
    fraction = take_digits();
  }
  const bool has_exponent = c != end && (*c == 'e' || *c == 'E');
  if (whole == 0 || whole + fraction > most_digits || has_exponent) return nullptr;
  const double magnitude = static_cast<double>(digits) / powers_of_ten[fraction];
  value = is_negative ? -magnitude : magnitude;
  return c;
}

template <class T>
const char* scan(const char* begin, const char* end, void* element) {
  if constexpr (std::is_same_v<T, double>) {
    if (const char* stop = scan_short_decimal(begin, end, *static_cast<T*>(element))) return stop;
  }
  if constexpr (std::is_floating_point_v<T> || IntegerElement<T>) {
    const auto [stop, error] = std::from_chars(begin, end, *static_cast<T*>(element));
    return error == std::errc() ? stop : nullptr;
  } else {
    return nullptr;
  }
}

template <class T>
char* write_value(T value, char* destination) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) return std::copy_n("nan", 3, destination);
  }
  return std::to_chars(destination, destination + longest_number / 2 - 1, value).ptr;
}

template <class T>
char* write_element(const void* element, char* destination) {
  const T value = *static_cast<const T*>(element);
  if constexpr (ComplexElement<T>) {
    destination = write_value(value.real(), destination);
    if (!std::signbit(value.imag()) || std::isnan(value.imag())) *destination++ = '+';
    destination = write_value(value.imag(), destination);
    *destination = 'j';
    return destination + 1;
  } else {
    return write_value(+value, destination);  // Booleans become int, and the halves float.
  }
}

}  // namespace

Parsed parse_number(std::string_view text, DType dtype, void* element) {
  constexpr std::string_view minus_sign = "\xE2\x88\x92";
  std::string respelt;
  if (text.starts_with(minus_sign)) text = respelt.append("-").append(text, minus_sign.size());
  return visit_dtype(dtype,
                     [&]<class T>(T) { return parse_element(text, *static_cast<T*>(element)); });
}

NumberScanner number_scanner(DType dtype) {
  return visit_dtype(dtype, []<class T>(T) -> NumberScanner { return scan<T>; });
}

NumberWriter number_writer(DType dtype) {
  return visit_dtype(dtype, []<class T>(T) -> NumberWriter { return write_element<T>; });
}

}  // namespace ndx::io
