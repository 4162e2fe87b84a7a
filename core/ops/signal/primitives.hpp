// The fft and conv primitives into new arrays. Nothing is checked.
#pragma once

#include "array/access.hpp"
#include "base/elements.hpp"
#include "dispatch/run.hpp"
#include "ndx/abi/primitives/signal.hpp"

namespace ndx {

constexpr DType complex_dtype(DType d) {
  return real_dtype(d) == DType::float64 ? DType::complex128 : DType::complex64;
}

/// The real dtype in which elements are transformed.
constexpr DType transform_precision(DType d) {
  return is_inexact(d) ? working_dtype(real_dtype(d)) : DType::float64;
}

inline NDArray run_fft(std::string_view operation, const abi::Fft& fft, const NDArray& x,
                       const Shape& shape) {
  const DType dtype =
      fft.kind == abi::Transform::real_backward ? real_dtype(x.dtype()) : complex_dtype(x.dtype());
  NDArray result = allocate_like(operation, shape, dtype, x.strides());
  run({operation, fft, {&x}, {&result}});
  return result;
}

inline NDArray run_conv(std::string_view operation, const abi::Conv& conv, const NDArray& first,
                        const NDArray& second, const Shape& shape) {
  NDArray result = allocate(operation, shape, first.dtype());
  run({operation, conv, {&first, &second}, {&result}});
  return result;
}

/// The array with `before` and `after` more elements along each axis, which hold the value. A
/// negative number cuts some off. With none to add it is a view.
NDArray extended(std::string_view operation, const NDArray&, const Shape& before,
                 const Shape& after, const Scalar& value = 0);

}  // namespace ndx
