// The checks of the arguments of Blas and Lapack. `name` is a parameter's. An array that becomes a
// Matrix moves to the host for good.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "cpu/linalg/checks.hpp"
#include "dispatch/touch.hpp"

namespace ndx::dense {

/// Whether it is one of the four that routines take.
constexpr bool is_routine_dtype(DType dtype) { return is_inexact(dtype) && !is_half(dtype); }

/// A call of Blas or Lapack on these arrays, which must share one of the four dtypes.
Context context_for(std::string_view operation, Backend, std::initializer_list<const NDArray*>);
/// A DTypeError for complex arrays, which names the routine to use instead.
void require_real(const Context&, std::string_view instead);
/// The number, which must be real unless the arrays are complex.
Coefficient coefficient(const Context&, std::string_view name, const Scalar&);

/// The array, of rank 2 at most, unchecked.
inline Matrix host_matrix(const Context& context, const NDArray& array) {
  touch(context.operation, array, Use::read);
  return matrix_of(array);
}
/// require_writable, for an array that a routine is about to write.
inline void require_target(std::string_view operation, Destination& array) {
  require_writable(operation, array);
  touch(operation, array, Use::write);
}

/// A ShapeError unless the array has rank 1.
Matrix as_vector(const Context&, std::string_view name, const NDArray&);
/// A ShapeError unless the array has rank 2.
Matrix as_matrix(const Context&, std::string_view name, const NDArray&);
Matrix as_square(const Context&, std::string_view name, const NDArray&);
/// A vector or a matrix of that many rows.
Matrix as_right_side(const Context&, std::string_view name, const NDArray&, Index rows);
/// An array whose shape follows from the other arguments.
Matrix with_shape(const Context&, std::string_view name, const NDArray&, const Shape&);
/// A writable array of that shape and dtype.
Matrix as_output(const Context&, std::string_view name, Destination&, const Shape&, DType);

inline bool overlap(const NDArray& a, const NDArray& b) {
  return may_overlap(a, b) && shares_memory(a, b);
}
/// A ValueError if two outputs overlap. Null stands for one that was not asked for.
void require_apart(const Context&, std::initializer_list<const NDArray*> outputs);

/// An input that keeps its values while `output` is written, by a copy if they overlap.
class Unaliased {
public:
  Unaliased(const NDArray& input, const NDArray& output) : input_(input) {
    if (overlap(input, output))
      touch("copy", copy_.emplace(input.astype(input.dtype())), Use::read);
  }
  operator const NDArray&() const { return copy_ ? *copy_ : input_; }

private:
  const NDArray& input_;
  std::optional<NDArray> copy_;
};

}  // namespace ndx::dense
