#include "io/number_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

namespace ndx {
namespace {

template <class... Arguments>
std::string chars_of(Arguments... arguments) {
  char text[512];
  return {text, std::to_chars(text, text + sizeof text, arguments...).ptr};
}

double rounded_to(DType dtype, double value) {
  switch (dtype) {
    case DType::float16: return Float16(value);
    case DType::bfloat16: return BFloat16(value);
    case DType::float32: return static_cast<float>(value);
    default: return value;
  }
}

double parsed(const std::string& text) {
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

/// The double with the fewest decimal digits that still rounds to `value` in its dtype.
double shortest(double value, DType dtype) {
  if (dtype == DType::float64) return value;
  if (dtype == DType::float32)
    return parsed(chars_of(static_cast<float>(value), std::chars_format::scientific));
  for (int precision = 0;; ++precision) {
    const double nearest = parsed(chars_of(value, std::chars_format::scientific, precision));
    if (rounded_to(dtype, nearest) == value) return nearest;
    // At a power of two there is more room above than below.
    const double unit = std::pow(10.0, std::floor(std::log10(std::abs(value))) - precision);
    const double above = parsed(
        chars_of(nearest + std::copysign(unit, value), std::chars_format::scientific, precision));
    if (rounded_to(dtype, above) == value) return above;
  }
}

/// The magnitude from which the dtype has too few digits for positional notation.
double positional_limit(DType dtype, double of_float64) {
  return dtype == DType::float64 ? of_float64 : dtype == DType::float32 ? 1e6 : 1e3;
}

std::string special_text(double value, bool shows_plus) {
  return std::string(value < 0 ? "-" : shows_plus ? "+" : "") + (std::isnan(value) ? "nan" : "inf");
}

std::size_t fraction_digits(const std::string& text) {
  const std::size_t point = text.find('.');
  return point == std::string::npos ? 0 : std::min(text.find('e'), text.size()) - point - 1;
}

std::string padded_left(const std::string& text, std::size_t width, char filler = ' ') {
  return std::string(width - std::min(width, text.size()), filler) + text;
}

}  // namespace

FloatColumn::FloatColumn(std::span<const double> values, DType dtype, const PrintOptions& options,
                         bool shows_plus)
    : dtype_(dtype), precision_(options.precision), shows_plus_(shows_plus) {
  double least = std::numeric_limits<double>::infinity();
  double greatest = 0;
  for (const double value : values) {
    if (!std::isfinite(value) || value == 0) continue;
    least = std::min(least, std::abs(value));
    greatest = std::max(greatest, std::abs(value));
  }
  const bool has_small =
      least < rounded_to(dtype, 1e-4) || rounded_to(dtype, greatest / least) > 1000;
  is_scientific_ = greatest >= positional_limit(dtype, 1e8) || (has_small && !options.suppress);

  std::size_t special_width = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) {
      special_width = std::max(special_width, special_text(value, shows_plus).size());
      continue;
    }
    const Parts parts = parts_of(value);
    whole_width_ = std::max(whole_width_, parts.whole.size());
    fraction_width_ = std::max(fraction_width_, parts.fraction.find_last_not_of('0') + 1);
    exponent_width_ = std::max(exponent_width_, parts.exponent.size());
  }
  if (is_scientific_) precision_ = static_cast<int>(fraction_width_);
  is_measured_ = true;
  whole_width_ = std::max(whole_width_ + tail_width(), special_width) - tail_width();
}

std::size_t FloatColumn::tail_width() const {
  return 1 + fraction_width_ + (is_scientific_ ? 1 + exponent_width_ : 0);
}

FloatColumn::Parts FloatColumn::parts_of(double value) const {
  const auto format = is_scientific_ ? std::chars_format::scientific : std::chars_format::fixed;
  std::string text = chars_of(shortest(value, dtype_), format);
  // A scientific column is filled out with the value's true digits, not with zeros.
  const auto digits = static_cast<int>(fraction_digits(text));
  if (digits > precision_ || (is_scientific_ && is_measured_ && digits < precision_))
    text = chars_of(value, format, precision_);

  const std::size_t e = std::min(text.find('e'), text.size());
  const std::size_t point = std::min(text.find('.'), e);
  Parts parts{text.substr(0, point), point < e ? text.substr(point + 1, e - point - 1) : "",
              e < text.size() ? text.substr(e + 1) : ""};
  if (shows_plus_ && !std::signbit(value)) parts.whole.insert(0, 1, '+');
  if (!is_scientific_) parts.fraction.erase(parts.fraction.find_last_not_of('0') + 1);
  return parts;
}

std::string FloatColumn::operator()(double value) const {
  if (!std::isfinite(value))
    return padded_left(special_text(value, shows_plus_), whole_width_ + tail_width());
  Parts parts = parts_of(value);
  parts.fraction.resize(fraction_width_, ' ');
  std::string digits = padded_left(parts.whole, whole_width_) + '.' + parts.fraction;
  if (!is_scientific_) return digits;
  return digits + 'e' + parts.exponent[0] +
         padded_left(parts.exponent.substr(1), exponent_width_ - 1, '0');
}

std::string lone_float_text(double value, DType dtype, bool keeps_point) {
  if (!std::isfinite(value)) return special_text(value, false);
  const double magnitude = std::abs(value);
  if (magnitude != 0 && (magnitude < 1e-4 || magnitude >= positional_limit(dtype, 1e16))) {
    return chars_of(shortest(value, dtype), std::chars_format::scientific);
  }
  const std::string text = chars_of(shortest(value, dtype), std::chars_format::fixed);
  return keeps_point && fraction_digits(text) == 0 ? text + ".0" : text;
}

}  // namespace ndx
