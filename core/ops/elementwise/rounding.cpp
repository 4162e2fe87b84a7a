// Rounding to a number of decimal places.
#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/reductions.hpp"
#include "ops/copying.hpp"
#include "ops/elementwise/apply.hpp"

namespace ndx {
namespace {

/// For negative `decimals`.
NDArray round_integers(const NDArray& x, int decimals) {
  if (decimals < -19 || x.size() == 0) return zeros_like(x);
  std::uint64_t unit = 1;
  for (int place = 0; place > decimals; --place) unit *= 10;
  const WideInteger beyond = WideInteger{1}
                             << (8 * itemsize(x.dtype()) - is_signed_integer(x.dtype()));
  for (const Scalar& end : {number_in(min(x)), number_in(max(x))}) {
    // No multiple of 10 is a power of two, so the limit is the same for either sign.
    const WideInteger rounded = nearest_multiple(whole_value(end), unit);
    if (rounded > -beyond && rounded < beyond) continue;
    fail<ValueError>("round", end, " to ", decimals, " places is out of range for ", x.dtype(),
                     "; convert to a wider dtype with astype");
  }
  return unit < beyond ? apply("round", Operation::round_to_multiple, {x, unit}) : zeros_like(x);
}

NDArray round_floats(const NDArray& x, int decimals) {
  const DType dtype = is_inexact(x.dtype()) ? working_dtype(x.dtype()) : DType::float64;
  return apply("round", Operation::round_to_places, {as_dtype(x, dtype), decimals});
}

}  // namespace

NDArray round(const NDArray& x, int decimals) {
  if (is_integer(x.dtype())) {
    return decimals >= 0 ? copy_as(x, x.dtype()) : round_integers(x, decimals);
  }
  if (decimals == 0) return apply("round", Operation::rint, {x});
  if (!is_complex(x.dtype())) {
    return as_dtype(round_floats(x, decimals),
                    x.dtype() == DType::boolean ? DType::float16 : x.dtype());
  }
  NDArray result = empty_like(x);
  for (const int part : {0, 1})
    copy_into(round_floats(complex_part(x, part), decimals), complex_part(result, part));
  return result;
}

void round(const NDArray& x, Destination out) { round(x, 0, out); }

void round(const NDArray& x, int decimals, Destination out) {
  if (decimals == 0 && !is_integer(x.dtype())) return apply("round", Operation::rint, {x}, out);
  deliver("round", round(x, decimals), out);
}

}  // namespace ndx
