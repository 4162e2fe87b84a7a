// The copy primitive, and how an out form reaches its output. `operation` names the caller in
// errors.
#pragma once

#include <string_view>

#include "base/function_ref.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

/// Copies and converts `source`, which must broadcast to `out`.
void copy_into(const NDArray& source, const NDArray& out);

/// Writes the converted number to every element.
void fill_with(const Scalar&, const NDArray& out);

/// A copy in `dtype` whose axes lie in memory as the source's do.
NDX_API NDArray copy_as(const NDArray& source, DType dtype);

/// The array itself if it has this dtype, and otherwise a converted copy.
inline NDArray as_dtype(const NDArray& array, DType dtype) {
  return array.dtype() == dtype ? array : copy_as(array, dtype);
}

/// The out form of an operation whose result has this shape and dtype. It checks `out` as
/// require_output does, and has `write` fill it. Only if `out` is of another dtype does the result
/// go through a temporary, in which it is rounded.
void write_output(std::string_view operation, Destination& out, const Shape&, DType,
                  FunctionRef<void(const NDArray&)> write);

/// The same for a result that several primitives have made.
void deliver_exactly(std::string_view operation, const NDArray& result, Destination& out);

}  // namespace ndx
