// The arithmetic functions that take more than a kernel.
#include "ndx/arithmetic.hpp"

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "ndx/creation.hpp"
#include "ndx/reductions.hpp"
#include "ops/copying.hpp"
#include "ops/elementwise/apply.hpp"
#include "ops/operands.hpp"

namespace ndx {
namespace {

void refuse_negative_integer_powers(const Operand& base, const Operand& exponent) {
  const Operand both[] = {base, exponent};
  if (!is_signed_integer(promote_operands(both))) return;
  const NDArray* array = exponent.array();
  if (array != nullptr && array->size() == 0) return;
  const double least =
      array != nullptr ? min(*array).item<double>() : exponent.number().item<double>();
  if (least < 0) {
    fail<ValueError>("power", "an integer to the power ", least,
                     " is no integer; convert the base to a float with astype");
  }
}

/// Whether a power is a square in the base's dtype, which a product gives exactly and far sooner.
bool is_squaring(const Operand& base, const Operand& exponent) {
  if (base.array() == nullptr || exponent.array() != nullptr) return false;
  const DType dtype = base.array()->dtype();
  const Scalar& number = exponent.number();
  return (is_inexact(dtype) ? !is_complex(number.dtype())
                            : is_integer(dtype) && is_integer(number.dtype())) &&
         number.item<double>() == 2;
}

}  // namespace

DType result_type(const std::vector<Operand>& operands) {
  if (operands.empty()) fail<ValueError>("result_type", "there are no operands; give at least one");
  return promote_operands(operands);
}

#define NDX_OPERATOR(symbol, name)                                      \
  NDArray operator symbol(Operand a, Operand b) {                       \
    return apply(#name, Operation::name, {std::move(a), std::move(b)}); \
  }
NDX_OPERATOR(+, add)
NDX_OPERATOR(-, subtract)
NDX_OPERATOR(*, multiply)
NDX_OPERATOR(/, divide)
NDX_OPERATOR(%, remainder)
#undef NDX_OPERATOR

NDArray power(const Operand& a, const Operand& b) {
  if (is_squaring(a, b)) return apply("power", Operation::square, {a});
  refuse_negative_integer_powers(a, b);
  return apply("power", Operation::power, {a, b});
}

void power(const Operand& a, const Operand& b, Destination out) {
  if (is_squaring(a, b)) return apply("power", Operation::square, {a}, out);
  refuse_negative_integer_powers(a, b);
  apply("power", Operation::power, {a, b}, out);
}

NDArray real(Viewed x) {
  return is_complex(x->dtype()) ? complex_part(x, 0) : subscript_view(x, {});
}

NDArray imag(Viewed x) {
  return is_complex(x->dtype()) ? complex_part(x, 1) : zeros_like(x).read_only();
}

void real(const NDArray& x, Destination out) { deliver("real", real(x), out); }

void imag(const NDArray& x, Destination out) { deliver("imag", imag(x), out); }

}  // namespace ndx
