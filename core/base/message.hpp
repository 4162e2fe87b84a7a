// Builds the text of errors, the same under every locale.
#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <system_error>

#include "ndx/dtype.hpp"
#include "ndx/errors.hpp"
#include "ndx/scalar.hpp"
#include "ndx/shape.hpp"

namespace ndx {

/// One part of a message: text, a character, a number, a dtype, a shape or a system error.
struct NDX_API Piece {
  Piece(const char* value) : text(value) {}
  Piece(std::string_view value) : text(value) {}
  Piece(const std::string& value) : text(value) {}
  Piece(char value) : text(1, value) {}
  template <Number T>
  Piece(T value) : Piece(Scalar(value)) {}
  Piece(const Scalar& value);
  Piece(DType value) : text(to_string(value)) {}
  Piece(const Shape& value) : text(to_string(value)) {}
  Piece(const std::error_code& value) : text(value.message()) {}

  std::string text;
};

NDX_API std::string join(std::initializer_list<Piece>);

/// The parts, one after another.
template <class... Parts>
std::string text(const Parts&... parts) {
  return join({Piece(parts)...});
}

template <class Exception, class Part>
void note_system_code(Exception& error, const Part& part) {
  if constexpr (std::same_as<Part, std::error_code>) error.system_code = part.value();
}

/// Throws "<operation>: <parts>". Say what is wrong, with the values, and then the remedy.
template <std::derived_from<Error> Exception, class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(std::string_view operation,
                                                 const Parts&... parts) {
  Exception error(text(operation, ": ", parts...));
  (note_system_code(error, parts), ...);
  throw error;
}

}  // namespace ndx
