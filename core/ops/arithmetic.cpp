// The arithmetic functions that take more than a kernel.
#include "ndx/arithmetic.hpp"

#include <cmath>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "ndx/creation.hpp"
#include "ndx/logic.hpp"
#include "ndx/reductions.hpp"
#include "ops/apply.hpp"

namespace ndx {
namespace {

using kernels::Operation;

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

NDArray round_part(const NDArray& x, int decimals) {
  const DType dtype = is_inexact(x.dtype()) ? working_dtype(x.dtype()) : DType::float64;
  const NDArray wide = as_dtype(x, dtype);
  const NDArray scale = scalar(std::pow(10.0, std::abs(static_cast<double>(decimals))), dtype);
  const NDArray whole =
      apply("round", Operation::rint, {decimals > 0 ? wide * scale : wide / scale});
  // Where the scaling overflows, x has no digit that far down, or none that far up.
  return decimals > 0 ? where(isfinite(whole) & isfinite(scale), whole / scale, wide)
                      : where(isfinite(wide), where(whole == 0, whole, whole * scale), wide);
}

}  // namespace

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

bool is_squaring(const Operand& base, const Operand& exponent) {
  return base.array() != nullptr && is_inexact(base.array()->dtype()) &&
         exponent.array() == nullptr && !is_complex(exponent.number().dtype()) &&
         exponent.number().item<double>() == 2;
}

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

NDArray round(const NDArray& x, int decimals) {
  if (is_integer(x.dtype()) && decimals >= 0) return copy_like(x, x.dtype());
  if (decimals == 0) return apply("round", Operation::rint, {x});
  if (!is_complex(x.dtype())) {
    return as_dtype(round_part(x, decimals),
                    x.dtype() == DType::boolean ? DType::float16 : x.dtype());
  }
  NDArray result = empty_like(x);
  for (const int part : {0, 1})
    copy_elements(round_part(complex_part(x, part), decimals), complex_part(result, part));
  return result;
}

void round(const NDArray& x, Destination out) { round(x, 0, out); }

void round(const NDArray& x, int decimals, Destination out) {
  if (decimals == 0 && !is_integer(x.dtype())) return apply("round", Operation::rint, {x}, out);
  deliver("round", round(x, decimals), out);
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
