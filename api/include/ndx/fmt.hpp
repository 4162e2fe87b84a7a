/// \file
/// Lets fmt print arrays, shapes and dtypes. It needs fmt 9 or later, so ndx.hpp leaves it out.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ndx/print.hpp"
#include "ndx/selection.hpp"

/// \cond
/// `{}` prints as `<<` does, and `{:.3}` with at most three digits after the point.
template <>
struct fmt::formatter<ndx::NDArray> {
  constexpr auto parse(format_parse_context& context) {
    auto next = context.begin();
    const auto is_digit = [&] { return next != context.end() && *next >= '0' && *next <= '9'; };
    if (next != context.end() && *next == '.') {
      ++next;
      if (!is_digit()) throw format_error("an array's precision is a number, as in {:.3}");
      for (precision = 0; is_digit() && precision < 100; ++next)
        precision = 10 * precision + (*next - '0');
    }
    if (next != context.end() && *next != '}')
      throw format_error("an array takes only a precision, as in {:.3}");
    return next;
  }

  auto format(const ndx::NDArray& array, format_context& context) const {
    ndx::PrintOptions options;
    if (precision >= 0) options.precision = precision;
    return fmt::format_to(context.out(), "{}", ndx::to_string(array, options));
  }

  int precision = -1;  // none given
};

template <>
struct fmt::formatter<ndx::Selection> : formatter<ndx::NDArray> {};

template <>
struct fmt::formatter<ndx::Shape> : formatter<string_view> {
  auto format(const ndx::Shape& shape, format_context& context) const {
    return formatter<string_view>::format(ndx::to_string(shape), context);
  }
};

template <>
struct fmt::formatter<ndx::DType> : formatter<string_view> {
  auto format(ndx::DType dtype, format_context& context) const {
    return formatter<string_view>::format(ndx::to_string(dtype), context);
  }
};
/// \endcond
