#include "tool/conformance/primitives/sample.hpp"

#include <cstring>
#include <functional>
#include <numeric>

#include "base/message.hpp"

namespace ndx::conformance {

Int count_of(const Sizes& shape) {
  return std::accumulate(shape.begin(), shape.end(), Int{1}, std::multiplies());
}

std::string in_brackets(const Sizes& sizes) {
  std::string words;
  for (const Int size : sizes) words += text(words.empty() ? "" : ",", size);
  return text('[', words, ']');
}

Sizes offsets_of(const Sizes& shape, const Sizes& strides) {
  Sizes offsets(count_of(shape));
  if (offsets.empty()) return offsets;
  Int done = 1;
  for (Int axis = std::ssize(shape); axis-- > 0; done *= shape[axis]) {
    for (Int i = done; i < done * shape[axis]; ++i) offsets[i] = offsets[i - done] + strides[axis];
  }
  return offsets;
}

Sizes positions_in(const Sizes& from, const Sizes& shape) {
  Sizes strides(shape.size());
  Int stride = 1;
  for (std::size_t back = 1; back <= from.size(); ++back) {
    const Int size = from[from.size() - back];
    strides[shape.size() - back] = size == 1 ? 0 : stride;
    stride *= size;
  }
  return offsets_of(shape, strides);
}

Sample::Sample(std::string its_name, DType its_dtype, Sizes its_shape)
    : name(std::move(its_name)),
      dtype(its_dtype),
      shape(std::move(its_shape)),
      bytes(count_of(shape) * itemsize(dtype)) {}

Value Sample::get(Int i) const {
  if (dtype == DType::boolean) return *element(i) != 0 ? 1 : 0;
  return visit_dtype(dtype, [&]<class T>(T value) -> Value {
    std::memcpy(static_cast<void*>(&value), element(i), sizeof value);
    if constexpr (std::is_integral_v<T>) {
      return static_cast<Wide>(value);
    } else {
      return convert<std::complex<double>>(value);
    }
  });
}

void Sample::set(Int i, const Value& value) {
  repeated_axis = -1;
  visit_dtype(dtype == DType::boolean ? DType::uint8 : dtype, [&]<class T>(T stored) {
    if constexpr (std::is_integral_v<T>) {
      stored = std::fabs(value.real()) < 0x1p53L
                   ? static_cast<T>(static_cast<Int>(static_cast<double>(value.real())))
                   : static_cast<T>(static_cast<__int128_t>(value.real()));
    } else {
      stored = convert<T>(std::complex<double>(value));
    }
    std::memcpy(element(i), &stored, sizeof stored);
  });
}

abi::Constant Sample::constant(Int i) const {
  abi::Constant result{dtype, {}};
  std::memcpy(result.value, element(i), itemsize(dtype));
  return result;
}

std::string Sample::place_of(Int i) const {
  Sizes indices = shape;
  for (Int axis = rank(); axis-- > 0; i /= shape[axis]) indices[axis] = i % shape[axis];
  return name + in_brackets(indices);
}

FloatFormat::FloatFormat(DType dtype) : digits(53), most_exponent(1023) {
  if (real_dtype(dtype) == DType::float64) return;
  digits = dtype == DType::float16 ? 11 : dtype == DType::bfloat16 ? 8 : 24;
  most_exponent = dtype == DType::float16 ? 15 : 127;
}

Wide FloatFormat::ulp(Wide value) const {
  return std::ldexp(epsilon(), std::clamp(std::ilogb(value), 1 - most_exponent, most_exponent));
}

}  // namespace ndx::conformance
