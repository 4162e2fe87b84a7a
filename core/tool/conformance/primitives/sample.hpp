// The values of one array of a task, apart from where they will lie. No code of the core touches
// them, so a case does not depend on the current backend.
#pragma once

#include <string>
#include <vector>

#include "base/elements.hpp"
#include "ndx/abi/primitives.hpp"
#include "tool/conformance/memory/memory.hpp"

namespace ndx::conformance {

using Sizes = std::vector<Int>;

Int count_of(const Sizes& shape);
/// Such as "[3,4]".
std::string in_brackets(const Sizes&);
/// For each element of the shape in C order, the sum of its indices times the strides.
Sizes offsets_of(const Sizes& shape, const Sizes& strides);
/// For each element of `shape` in C order, its position in an array that broadcasts to it.
Sizes positions_in(const Sizes& from, const Sizes& shape);

struct Sample {
  /// Of zeros.
  Sample(std::string its_name, DType, Sizes);

  Int size() const { return std::ssize(bytes) / itemsize(dtype); }
  Int rank() const { return std::ssize(shape); }
  const unsigned char* element(Int i) const { return bytes.data() + i * itemsize(dtype); }
  unsigned char* element(Int i) { return bytes.data() + i * itemsize(dtype); }

  /// Exactly; a boolean is 0 or 1.
  Value get(Int i) const;
  /// Floats round and integers wrap. A boolean keeps the number as its byte.
  void set(Int i, const Value&);
  abi::Constant constant(Int i) const;
  /// Such as "out[2,0]".
  std::string place_of(Int i) const;

  std::string name;
  DType dtype;
  Sizes shape;
  Bytes bytes;  ///< in C order
  /// An axis along which the values repeat, so that its stride may be 0; or -1. `set` forgets it.
  Int repeated_axis = -1;
};

using Samples = std::vector<Sample>;

/// Of the parts of an inexact dtype.
struct FloatFormat {
  explicit FloatFormat(DType);

  Wide epsilon() const { return std::ldexp(1.0L, 1 - digits); }
  Wide largest() const { return std::ldexp(2 - epsilon(), most_exponent); }
  /// The distance between the numbers of that magnitude.
  Wide ulp(Wide) const;

  int digits;
  int most_exponent;
};

}  // namespace ndx::conformance
