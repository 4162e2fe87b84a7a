// Elements as text and back, exactly and the same under every locale.
#pragma once

#include <cstddef>
#include <string_view>

#include "ndx/dtype.hpp"

namespace ndx::io {

enum class Parsed { number, not_a_number, does_not_fit };

/// Stores all of `text` as one element, correctly rounded. Beyond C's decimal forms it takes a
/// leading + or U+2212, Fortran's exponent D, `12.0` and `1e3` as integers, and `1+2j`, `1+2i`,
/// `(1+2j)` or `1+-2j` as complex numbers. What is too small becomes 0; what is too large does not
/// fit.
Parsed parse_number(std::string_view text, DType, void* element);

/// The quick way for the plain spellings: stores the number that starts at `begin` and returns its
/// end. If that is null, or not where the number should end, parse_number decides.
using NumberScanner = const char* (*)(const char* begin, const char* end, void* element);
NumberScanner number_scanner(DType);

/// Room for the text of any element.
inline constexpr std::size_t longest_number = 64;

/// Writes the shortest text that reads back as the element, and returns its end. Booleans are 0 and
/// 1, and complex numbers `1+2j`.
using NumberWriter = char* (*)(const void* element, char* destination);
NumberWriter number_writer(DType);

}  // namespace ndx::io
