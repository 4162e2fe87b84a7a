// The checks of a matrix's values, and of what a routine made of them. `name` is a parameter's.
#pragma once

#include <string>
#include <string_view>

#include "base/message.hpp"
#include "cpu/linalg/call.hpp"

namespace ndx::dense {

/// Which matrix of a batch an error is about.
struct Position {
  const Shape* batch = nullptr;
  Index index = 0;

  /// "a", or "a(1, 2)" in a batch.
  std::string of(std::string_view name) const;
};

/// A LinAlgError if the part holds a NaN or an infinity.
void require_finite(const Context&, std::string_view name, const Matrix&, Part = Part::whole,
                    Position = {});
/// The same for `from`, while that part of it is copied as copy_finite does.
void copy_requiring_finite(const Context&, std::string_view name, const Matrix& from,
                           const Matrix& to, Part = Part::whole, Position = {}, Rest = Rest::zero);
/// A LinAlgError if the triangular matrix or factor has a zero on its diagonal.
void require_regular(const Context&, std::string_view name, const Matrix&, Position = {});
[[noreturn]] void fail_indefinite(const Context&, std::string_view name, Index minor,
                                  Position = {});
/// A LinAlgError unless potrf, which gave this info and factor, succeeded. OpenBLAS takes a pivot
/// that overflowed into NaN for a positive one.
void require_definite(const Context&, abi::Int info, const Matrix& factor, Position = {});
/// For a factorisation of finite input whose result is not.
[[noreturn]] void fail_overflow(const Context&, Position = {});
/// A LinAlgError unless LAPACK's info is 0.
void require_converged(const Context&, abi::Int info, Position = {});

}  // namespace ndx::dense
