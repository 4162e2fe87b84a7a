#include "ndx/saturate.hpp"

#include <algorithm>
#include <cmath>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "cpu/iterate/map.hpp"
#include "ndx/wrap.hpp"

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

/// Clamps the elements, read as `read`, on their way out. They are `parts` numbers of type T each.
template <class T>
void clamp_into(const NDArray& source, DType read, const NDArray& out, T low, T high) {
  const Index parts = is_complex(read) ? 2 : 1;
  const auto clamp_line = [=](const void* const* inputs, void* output, Index count) {
    const auto* from = static_cast<const T*>(inputs[0]);
    auto* to = static_cast<T*>(output);
    const T lowest = low;
    const T highest = high;
    for (Index i = 0, end = count * parts; i < end; ++i) {
      const T value = from[i];
      const T clamped = value < lowest ? lowest : value > highest ? highest : value;
      if constexpr (std::is_floating_point_v<T>) {
        to[i] = std::abs(value) > std::numeric_limits<T>::max() ? value : clamped;
      } else {
        to[i] = clamped;
      }
    }
  };
  const Input input(source, read);
  map_elements(clamp_line, {&input, 1}, read, out);
}

}  // namespace

void convert_data_ex(const NDArray& source, Destination out) {
  require_output(operation, out, source.shape(), out->dtype());
  const auto from = finite_range(source.dtype());
  const auto to = finite_range(out->dtype());
  // Every conversion from floats to integers saturates already.
  if (out->dtype() == DType::boolean || (is_inexact(source.dtype()) && is_integer(out->dtype())) ||
      (to.first <= from.first && from.second <= to.second)) {
    return copy_elements(source, out);
  }
  const DType read = working_dtype(source.dtype());
  visit_dtype(real_dtype(read), [&]<class T>(T) {
    if constexpr (IntegerElement<T> || std::is_floating_point_v<T>) {
      clamp_into(source, read, out, static_cast<T>(std::max(from.first, to.first)),
                 static_cast<T>(std::min(from.second, to.second)));
    }
  });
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
