// Rounding to a number of decimal places.
#include <algorithm>
#include <cmath>
#include <utility>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/logic.hpp"
#include "ops/elementwise/apply.hpp"

namespace ndx {
namespace {

/// The results of `function(T)`, in the dtype of x.
template <class T, class Function>
NDArray round_each(const NDArray& x, Function function) {
  const auto loop = [&](const void* const* inputs, void* output, Index count) {
    const auto* values = static_cast<const T*>(inputs[0]);
    for (Index i = 0; i < count; ++i) static_cast<T*>(output)[i] = function(values[i]);
  };
  NDArray result = empty_like(x);
  const Input input(x, dtype_of<T>);
  map_elements(loop, {&input, 1}, dtype_of<T>, result, 8);
  return result;
}

/// For negative `decimals`. T is the 64-bit integer of the dtype's sign.
template <class T>
NDArray round_integers(const NDArray& x, int decimals) {
  if (decimals < -19) return zeros_like(x);
  std::uint64_t unit = 1;
  for (int place = 0; place > decimals; --place) unit *= 10;
  const WideInteger beyond = WideInteger{1} << (8 * itemsize(x.dtype()) - std::is_signed_v<T>);
  return round_each<T>(x, [&](T value) {
    const WideInteger sign = std::cmp_less(value, 0) ? -1 : 1;
    const auto magnitude = static_cast<std::uint64_t>(sign * value);
    const std::uint64_t units = magnitude / unit;
    const bool goes_up = magnitude % unit + units % 2 > unit / 2;
    // No multiple of 10 is a power of two, so the limit is the same for either sign.
    const WideInteger rounded = WideInteger{units + goes_up} * unit;
    if (rounded >= beyond) {
      fail<ValueError>("round", value, " to ", decimals, " places is out of range for ", x.dtype(),
                       "; convert to a wider dtype with astype");
    }
    return static_cast<T>(sign * rounded);
  });
}

NDArray round_floats(const NDArray& x, int decimals) {
  const DType dtype = is_inexact(x.dtype()) ? working_dtype(x.dtype()) : DType::float64;
  const NDArray wide = as_dtype(x, dtype);
  const long double scale =
      std::pow(10.0L, std::min(std::abs(static_cast<Index>(decimals)), Index{400}));
  // From this many units on, a value is its own nearest, and scaling back could only move it.
  const double most_units = dtype == DType::float32 ? 0x1p24 : first_inexact_integer;
  if (scale > (dtype == DType::float32 ? 1e10 : 1e22)) {  // The dtype would round the scale.
    return round_each<double>(wide, [&](double value) {
      const long double units = std::rint(decimals > 0 ? value * scale : value / scale);
      if (!(std::abs(units) < most_units)) return value;
      return static_cast<double>(decimals > 0 ? units / scale : units * scale);
    });
  }
  const NDArray units =
      apply("round", kernels::Operation::rint, {decimals > 0 ? wide * scale : wide / scale});
  return where(abs(units) < most_units, decimals > 0 ? units / scale : units * scale, wide);
}

}  // namespace

NDArray round(const NDArray& x, int decimals) {
  if (is_integer(x.dtype())) {
    if (decimals >= 0) return copy_like(x, x.dtype());
    return is_signed_integer(x.dtype()) ? round_integers<std::int64_t>(x, decimals)
                                        : round_integers<std::uint64_t>(x, decimals);
  }
  if (decimals == 0) return apply("round", kernels::Operation::rint, {x});
  if (!is_complex(x.dtype())) {
    return as_dtype(round_floats(x, decimals),
                    x.dtype() == DType::boolean ? DType::float16 : x.dtype());
  }
  NDArray result = empty_like(x);
  for (const int part : {0, 1})
    copy_elements(round_floats(complex_part(x, part), decimals), complex_part(result, part));
  return result;
}

void round(const NDArray& x, Destination out) { round(x, 0, out); }

void round(const NDArray& x, int decimals, Destination out) {
  if (decimals == 0 && !is_integer(x.dtype()))
    return apply("round", kernels::Operation::rint, {x}, out);
  deliver("round", round(x, decimals), out);
}

}  // namespace ndx
