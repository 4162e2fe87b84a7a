// What both sides of the seam know of arrays of matrices.
#pragma once

#include "base/elements.hpp"
#include "base/shapes.hpp"
#include "ndx/abi/primitives/linalg.hpp"
#include "ndx/blas.hpp"

namespace ndx::dense {

/// The axes before the last `core_rank`.
inline Shape batch_of(const NDArray& array, int core_rank = 2) {
  return sub_shape(array.shape(), 0, array.rank() - core_rank);
}

/// How many axes of an operand of a product are those of its matrices.
inline int core_rank_of(const NDArray& array) { return std::min(array.rank(), 2); }

constexpr DType complex_dtype(DType dtype) {
  return real_dtype(dtype) == DType::float32 ? DType::complex64 : DType::complex128;
}

constexpr abi::Uplo to_abi(Uplo uplo) {
  return uplo == Uplo::lower ? abi::Uplo::lower : abi::Uplo::upper;
}
constexpr abi::Diagonal to_abi(Diagonal diagonal) {
  return diagonal == Diagonal::unit ? abi::Diagonal::unit : abi::Diagonal::non_unit;
}
constexpr abi::Side to_abi(Side side) {
  return side == Side::left ? abi::Side::left : abi::Side::right;
}
constexpr abi::Transpose to_abi(Transpose op) {
  if (op == Transpose::none) return abi::Transpose::none;
  return op == Transpose::conjugate ? abi::Transpose::conjugate : abi::Transpose::transpose;
}

constexpr Uplo from_abi(abi::Uplo uplo) {
  return uplo == abi::Uplo::lower ? Uplo::lower : Uplo::upper;
}
constexpr Diagonal from_abi(abi::Diagonal diagonal) {
  return diagonal == abi::Diagonal::unit ? Diagonal::unit : Diagonal::non_unit;
}
constexpr Transpose from_abi(abi::Transpose op) {
  if (op == abi::Transpose::none) return Transpose::none;
  return op == abi::Transpose::conjugate ? Transpose::conjugate : Transpose::transpose;
}

}  // namespace ndx::dense
