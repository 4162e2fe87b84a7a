// The checks of users' arguments that the front ends share. `name` is a parameter's.
#pragma once

#include <initializer_list>
#include <string_view>

#include "base/message.hpp"
#include "ops/linalg/call.hpp"

namespace ndx::dense {

/// A call of Blas or Lapack on these arrays, which must share one of the four dtypes.
Request request_for(std::string_view operation, Backend, std::initializer_list<const NDArray*>);
/// A DTypeError for complex arrays, which names the routine to use instead.
void require_real(const Request&, std::string_view instead);
/// The number, which must be real unless the arrays are complex.
Coefficient coefficient(const Request&, std::string_view name, const Scalar&);

/// A ShapeError unless the array has rank 1.
Matrix as_vector(const Request&, std::string_view name, const NDArray&);
/// A ShapeError unless the array has rank 2.
Matrix as_matrix(const Request&, std::string_view name, const NDArray&);
Matrix as_square(const Request&, std::string_view name, const NDArray&);
/// A vector or a matrix of that many rows.
Matrix as_right_side(const Request&, std::string_view name, const NDArray&, Index rows);
/// An array whose shape follows from the other arguments.
Matrix with_shape(const Request&, std::string_view name, const NDArray&, const Shape&);
/// A writable array of that shape and dtype.
Matrix as_output(const Request&, std::string_view name, Destination&, const Shape&, DType);

inline bool overlap(const NDArray& a, const NDArray& b) {
  return may_overlap(a, b) && shares_memory(a, b);
}
/// A ValueError if two outputs overlap. Null stands for one that was not asked for.
void require_apart(const Request&, std::initializer_list<const NDArray*> outputs);

/// An input that keeps its values while `output` is written, by a copy if they overlap.
class Input {
public:
  Input(const NDArray& input, const NDArray& output) : input_(input) {
    if (overlap(input, output)) copy_ = input.astype(input.dtype());
  }
  operator const NDArray&() const { return copy_ ? *copy_ : input_; }

private:
  const NDArray& input_;
  std::optional<NDArray> copy_;
};

/// Which matrix of a batch an error is about.
struct Position {
  const Shape* batch = nullptr;
  Index index = 0;

  /// "a", or "a(1, 2)" in a batch.
  std::string of(std::string_view name) const;
};

/// A LinAlgError if the part holds a NaN or an infinity.
void require_finite(const Request&, std::string_view name, const Matrix&, Part = Part::whole,
                    Position = {});
/// The same for `from`, while that part of it is copied as copy_finite does.
void copy_requiring_finite(const Request&, std::string_view name, const Matrix& from,
                           const Matrix& to, Part = Part::whole, Position = {}, Rest = Rest::zero);
/// A LinAlgError if the triangular matrix or factor has a zero on its diagonal.
void require_regular(const Request&, std::string_view name, const Matrix&, Position = {});
[[noreturn]] void fail_indefinite(const Request&, std::string_view name, Index minor,
                                  Position = {});
/// A LinAlgError unless potrf, which gave this info and factor, succeeded. OpenBLAS takes a pivot
/// that overflowed into NaN for a positive one.
void require_definite(const Request&, abi::Int info, const Matrix& factor, Position = {});
/// For a factorisation of finite input whose result is not.
[[noreturn]] void fail_overflow(const Request&, Position = {});
/// A LinAlgError unless LAPACK's info is 0.
void require_converged(const Request&, abi::Int info, Position = {});

}  // namespace ndx::dense
