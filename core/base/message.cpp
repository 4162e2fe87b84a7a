#include "base/message.hpp"

#include <charconv>
#include <cmath>
#include <ostream>

namespace ndx {
namespace {

std::string shortest(double value) {
  char digits[32];
  return {digits, std::to_chars(digits, digits + sizeof digits, value).ptr};
}

}  // namespace

Piece::Piece(const Scalar& value) {
  switch (value.dtype()) {
    case DType::boolean: text = value.item<bool>() ? "true" : "false"; break;
    case DType::int64: text = std::to_string(value.item<std::int64_t>()); break;
    case DType::uint64: text = std::to_string(value.item<std::uint64_t>()); break;
    case DType::float64: text = shortest(value.item<double>()); break;
    default: {
      const auto z = value.item<std::complex<double>>();
      text = shortest(z.real()) + (std::signbit(z.imag()) ? "" : "+") + shortest(z.imag()) + "j";
    }
  }
}

std::string join(std::initializer_list<Piece> pieces) {
  std::string result;
  for (const Piece& piece : pieces) result += piece.text;
  return result;
}

std::ostream& operator<<(std::ostream& stream, const Scalar& value) {
  return stream << Piece(value).text;
}

}  // namespace ndx
