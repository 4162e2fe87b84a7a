// Work element by element, of which most other primitives need some.
#pragma once

#include "launch/expression.hpp"

namespace ndx::cuda {

/// The inputs broadcast to the output, and the values are converted.
/// \{
void map(Gpu& gpu, const Expression& formula, const Tensor& out);
void copy(Gpu& gpu, const Tensor& from, const Tensor& to);
/// \}
void clear(Gpu& gpu, const Tensor& out);

/// A new array with the formula's values.
Tensor evaluated(Gpu& gpu, const Expression& formula);

/// The array itself, or else a copy in C order.
Tensor contiguous(Gpu& gpu, const Tensor& array);

/// Calls `write` with the output, or else with a contiguous array that is then copied to it.
template <class Write>
void write_contiguously(Gpu& gpu, const Tensor& out, Write write) {
  if (out.size() == 0) return;
  if (out.is_contiguous()) return write(out);
  const Tensor result(gpu, out.dtype, out.shape);
  write(result);
  copy(gpu, result, out);
}

/// The only element, once earlier work is done.
template <class T>
T read_element(Gpu& gpu, const Tensor& array) {
  T value{};
  gpu.stream.download(&value, array.data, sizeof value);
  return value;
}

}  // namespace ndx::cuda
