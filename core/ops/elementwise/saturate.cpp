#include "ndx/saturate.hpp"

#include <algorithm>
#include <cmath>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "ndx/wrap.hpp"
#include "ops/elementwise/formula.hpp"

namespace ndx {
namespace {

constexpr std::string_view operation = "convert_data_ex";

/// The lowest and highest finite values of a dtype. A long double holds every one of them exactly.
std::pair<long double, long double> finite_range(DType dtype) {
  static_assert(std::numeric_limits<long double>::digits >= 64);
  if (dtype == DType::float16) return {-65504, 65504};
  if (dtype == DType::bfloat16) return {-0x1.FEp127, 0x1.FEp127};
  return visit_dtype(real_dtype(dtype), []<class T>(T) -> std::pair<long double, long double> {
    if constexpr (std::is_arithmetic_v<T>) {
      return {std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()};
    }
    return {};
  });
}

/// For real elements. Infinities stay.
void clamp_into(const NDArray& source, long double low, long double high, const NDArray& out) {
  const auto bound = [&](long double value) {
    return is_integer(source.dtype()) ? whole_scalar(static_cast<WideInteger>(value))
                                      : Scalar(value);
  };
  Formula formula(operation);
  const Formula::Term given = formula.read(source);
  const Formula::Term x = is_half(source.dtype()) ? formula.convert(given, DType::float32) : given;
  formula.apply(Operation::saturate, {x, bound(low), bound(high)});
  formula.map_into(out);
}

}  // namespace

void convert_data_ex(const NDArray& source, Destination out) {
  require_output(operation, out, source.shape(), out->dtype());
  const auto from = finite_range(source.dtype());
  const auto to = finite_range(out->dtype());
  // Every conversion from floats to integers saturates already.
  if (out->dtype() == DType::boolean || (is_inexact(source.dtype()) && is_integer(out->dtype())) ||
      (to.first <= from.first && from.second <= to.second)) {
    return copy_into(source, out);
  }
  const long double low = std::max(from.first, to.first);
  const long double high = std::min(from.second, to.second);
  if (!is_complex(source.dtype())) return clamp_into(source, low, high, out);
  if (!is_complex(out->dtype())) return clamp_into(complex_part(source, 0), low, high, out);
  // The first part must not be written over the second before that is read.
  const NDArray whole = may_overlap(source, out) ? copy_as(source, source.dtype()) : source;
  for (const int part : {0, 1})
    clamp_into(complex_part(whole, part), low, high, complex_part(out, part));
}

NDArray convert_data_ex(const NDArray& source, DType dtype) {
  NDArray result = allocate_like(operation, source.shape(), dtype, source.strides());
  convert_data_ex(source, result);
  return result;
}

void convert_data_ex(const void* source, DType source_dtype, void* target, DType target_dtype,
                     Index count) {
  convert_data_ex(wrap(source, source_dtype, {count}, {1}),
                  wrap(target, target_dtype, {count}, {1}));
}

}  // namespace ndx
