// What the sparse operations share. They work on indices, and leave values to the dense operations,
// so that only sums and products are compiled for each type. A sparse array is always on the host.
#pragma once

#include <complex>
#include <cstdint>
#include <string_view>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "dispatch/touch.hpp"
#include "ndx/sparse.hpp"

/// Makes arrays of parts that are valid, sorted and contiguous, and that nobody will write to.
struct ndx::detail::Assembler {
  static sparse::Coo coo(const Shape& shape, const NDArray& indices, const NDArray& values) {
    return {shape, indices, values, Assembler{}};
  }
  static sparse::Csr csr(const Shape& shape, const NDArray& pointers, const NDArray& columns,
                         const NDArray& values) {
    return {shape, pointers, columns, values, Assembler{}};
  }
};

namespace ndx::sparse {

using detail::Assembler;

/// As Assembler::coo, but the entries may be in any order, and duplicates sum.
Coo sorted_coo(const Shape&, const NDArray& indices, const NDArray& values);

/// The elements of a contiguous array, unchecked.
template <class T = Index>
T* elements(const NDArray& array) {
  return reinterpret_cast<T*>(host_bytes("sparse", array));
}

inline NDArray new_indices(const Shape& shape) { return allocate("sparse", shape, DType::int64); }

/// The array itself if it is on the host, in C order and of this dtype, and otherwise a copy that
/// is.
NDArray packed(const NDArray&, DType);

/// A contiguous int64 copy; a DTypeError unless the array holds integers.
NDArray copy_indices(std::string_view operation, std::string_view name, const NDArray&);
/// A ShapeError unless the array has this shape.
void require_shape(std::string_view operation, std::string_view name, const NDArray&, const Shape&);
/// A ShapeError if a size is negative. The product of the sizes may be beyond any integer.
void require_sizes(std::string_view operation, const Shape&);
void require_matrix(std::string_view operation, const Shape&);

/// As with_values, for new values that need no copy.
inline Coo holding(const Coo& a, const NDArray& values) {
  return Assembler::coo(a.shape(), a.indices(), values);
}
inline Csr holding(const Csr& a, const NDArray& values) {
  return Assembler::csr(a.shape(), a.pointers(), a.columns(), values);
}

/// An array that stores no zeros, in a dtype in which it still stores none.
template <class Sparse>
Sparse rounded_to(const Sparse& a, DType dtype) {
  return a.dtype() == dtype ? a : a.astype(dtype).without_zeros();
}

/// The dtype in which sums and products are computed. Integers wrap alike at any width, and a
/// boolean is true if its count is not 0, so int64 serves them all.
constexpr DType computing_dtype(DType d) { return is_inexact(d) ? working_dtype(d) : DType::int64; }

/// Calls `function(T{})` for a computing dtype; int64 is computed unsigned, so that it wraps.
template <class Function>
void visit_computing_dtype(DType dtype, Function&& function) {
  switch (dtype) {
    case DType::float32: return function(float{});
    case DType::float64: return function(double{});
    case DType::complex64: return function(std::complex<float>{});
    case DType::complex128: return function(std::complex<double>{});
    default: return function(std::uint64_t{});
  }
}

}  // namespace ndx::sparse
