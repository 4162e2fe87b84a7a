// One call of a primitive. ndx/abi/primitives.hpp has the contracts.
#pragma once

#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "array/pooled_vector.hpp"
#include "ndx/abi/primitives.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

/// The most that a program reads.
inline constexpr int max_inputs = 16;

/// A list of arrays. It refers to its argument, so between braces it lasts for one statement.
struct Arrays : std::span<const NDArray* const> {
  Arrays() = default;
  Arrays(const NDArray* const* first, std::size_t count) : span(first, count) {}
  Arrays(std::initializer_list<const NDArray*> list) : span(list.begin(), list.size()) {}
  template <class Allocator>
  Arrays(const std::vector<const NDArray*, Allocator>& list) : span(list) {}
};

inline PooledVector<const NDArray*> pointers_to(std::span<const NDArray> arrays) {
  PooledVector<const NDArray*> pointers;
  pointers.reserve(arrays.size());
  for (const NDArray& array : arrays) pointers.push_back(&array);
  return pointers;
}

/// It refers to its arguments.
struct Task {
  template <class Attributes>
  Task(std::string_view name, const Attributes& given, Arrays read, Arrays written)
      : Task(name, abi::primitive_of<Attributes>, &given, read, written) {}
  Task(std::string_view name, abi::Primitive id, const void* given, Arrays read, Arrays written)
      : operation(name), primitive(id), attributes(given), inputs(read), outputs(written) {}

  /// The same call on other arrays.
  Task on(Arrays read, Arrays written) const {
    return {operation, primitive, attributes, read, written};
  }

  const NDArray& input(std::size_t k = 0) const { return *inputs[k]; }
  const NDArray& output(std::size_t k = 0) const { return *outputs[k]; }

  std::string_view operation;  // the public function, for errors; the text lasts for ever
  abi::Primitive primitive;
  const void* attributes;
  Arrays inputs;
  Arrays outputs;
};

/// The number, converted.
inline abi::Constant constant_of(const Scalar& number, DType dtype) {
  abi::Constant constant{dtype, {}};
  number.store(constant.value, dtype);
  return constant;
}

}  // namespace ndx
