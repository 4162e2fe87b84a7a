// Operations whose result has their operand's shape, and is one primitive along one of its axes.
#pragma once

#include "array/access.hpp"
#include "dispatch/run.hpp"
#include "ops/copying.hpp"

namespace ndx {

template <class Attributes>
NDArray run_along_axis(std::string_view operation, const Attributes& attributes, const NDArray& x,
                       DType dtype) {
  NDArray result = allocate_like(operation, x.shape(), dtype, x.strides());
  run({operation, attributes, {&x}, {&result}});
  return result;
}

/// The out form.
template <class Attributes>
void run_along_axis(std::string_view operation, const Attributes& attributes, const NDArray& x,
                    DType dtype, Destination& out) {
  write_output(operation, out, x.shape(), dtype, [&](const NDArray& target) {
    run({operation, attributes, {&x}, {&target}});
  });
}

}  // namespace ndx
