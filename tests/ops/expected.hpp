// Answers from plain loops, to compare the library's with.
#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <vector>

#include "ndx/ndx.hpp"
#include "ndx/testing.hpp"
#include "support/errors.hpp"

namespace ndx::test {

using Values = std::vector<double>;

inline Values values_of(const NDArray& array) { return array.to_vector<double>(); }

/// 1, 2, 3... in C order.
inline NDArray counting(const Shape& shape, DType dtype = DType::float64) {
  return arange(1, ndindex(shape).size() + 1, 1, dtype).reshape(shape);
}

/// A snapshot of an array's values.
struct Plain {
  explicit Plain(const NDArray& array) : shape(array.shape()), values(values_of(array)) {}

  double& operator[](const Shape& index) {
    Index position = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      position = position * shape[axis] + index[axis];
    return values.at(position);
  }

  Shape shape;
  Values values;
};

/// The line along an axis that passes through an index.
inline Values line_through(Plain& plain, Shape index, int axis) {
  Values line;
  for (index[axis] = 0; index[axis] < plain.shape[axis]; ++index[axis])
    line.push_back(plain[index]);
  return line;
}

inline void check_values(const NDArray& array, const Shape& shape, const Values& values) {
  CHECK(array.shape() == shape);
  CHECK(values_of(array) == values);
}

/// Checks the shape, and each element against a function of its index.
inline void check_each(const NDArray& array, const Shape& shape,
                       const std::function<double(Shape)>& expected) {
  Values values;
  for (const Shape& index : ndindex(shape)) values.push_back(expected(index));
  check_values(array, shape, values);
}

/// Runs a check on every layout of a shape, broadcast ones included.
inline void for_inputs(const Shape& shape, const std::function<void(const NDArray&, Plain&)>& check,
                       DType dtype = DType::float64) {
  for (const testing::Layout& layout : testing::layouts(shape, 1, dtype)) {
    INFO(layout.recipe);
    Plain plain(layout.array);
    check(layout.array, plain);
  }
}

/// Runs a check on every writable layout of some values.
inline void for_targets(const NDArray& values, const std::function<void(const NDArray&)>& check) {
  for (const testing::Layout& layout : testing::layouts_of(values)) {
    INFO(layout.recipe);
    check(layout.array);
  }
}

/// Checks an out form on every layout of its output, and on outputs that lie in its input.
inline void check_out_form(const NDArray& input, const NDArray& expected,
                           const std::function<void(const NDArray&, const NDArray&)>& write) {
  for_targets(zeros_like(expected), [&](const NDArray& out) {
    write(input, out);
    check_values(out, expected.shape(), values_of(expected));
  });
  for_targets(input, [&](const NDArray& overwritten) {
    const NDArray backwards = flip(overwritten);
    std::vector<Subscript> corner(input.rank() - expected.rank(), 0);
    for (const Index size : expected.shape()) corner.emplace_back(range(0, size));
    write(overwritten, backwards(std::span(corner)));
    check_values(backwards(std::span(corner)), expected.shape(), values_of(expected));
  });
}

/// One dtype of each element width.
inline constexpr DType widths[] = {DType::int8, DType::float16, DType::float32, DType::int64,
                                   DType::complex128};

inline constexpr Index huge = Index{1} << 62;

}  // namespace ndx::test
