/// \file
/// Products of arrays, with NumPy's meanings, for every dtype. Floating-point ones run on the
/// current backend, the half types as float32. Integers wrap, and booleans use `and` and `or`.
#pragma once

#include <concepts>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "ndx/ndarray.hpp"

namespace ndx {

/// The matrix product over the last two axes; the others broadcast. A vector counts as a row on the
/// left and as a column on the right, and that axis is left out of the result.
NDX_API NDArray matmul(const NDArray& a, const NDArray& b);
/// The same into a writable view of the result's shape, to whose dtype the result converts within
/// its kind. It may overlap the operands.
NDX_API void matmul(const NDArray& a, const NDArray& b, Destination out);

/// Sums products over the last axis of a and the last but one of b, or its only one. An array of
/// rank 0 just multiplies, here and in inner.
NDX_API NDArray dot(const NDArray& a, const NDArray& b);
/// Sums products over the last axis of each.
NDX_API NDArray inner(const NDArray& a, const NDArray& b);
/// The sum of conj(a) b over all the elements, each read in C order.
NDX_API NDArray vdot(const NDArray& a, const NDArray& b);
/// The sum of conj(a) b along an axis of each; the others broadcast.
NDX_API NDArray vecdot(const NDArray& a, const NDArray& b, int axis = -1);
/// The matrix of every element of a times every element of b.
NDX_API NDArray outer(const NDArray& a, const NDArray& b);
/// The Kronecker product: blocks of b, each times one element of a.
NDX_API NDArray kron(const NDArray& a, const NDArray& b);
/// Sums products over the last `count` axes of a and the first `count` of b.
NDX_API NDArray tensordot(const NDArray& a, const NDArray& b, int count = 2);
/// Sums products over pairs of axes. The result has the other axes of a, then those of b.
NDX_API NDArray tensordot(const NDArray& a, const NDArray& b, const Axes& a_axes,
                          const Axes& b_axes);

/// The sum along a diagonal of two axes, above the main one if `offset` is positive.
NDX_API NDArray trace(const NDArray&, Index offset = 0, int axis1 = 0, int axis2 = 1);
/// A view with the last two axes exchanged.
NDX_API NDArray matrix_transpose(Viewed);

/// Einstein summation, such as "ij,jk->ik", with `...`, repeated labels and implicit output. The
/// operands are contracted in pairs by matmul, in an order that saves work. With one operand and
/// nothing to sum, the result is a view.
NDX_API NDArray einsum(std::string_view subscripts, const std::vector<NDArray>& operands);
/// The same, with the operands listed.
/// \{
NDX_API NDArray einsum(std::string_view subscripts, Viewed operand);
template <std::convertible_to<NDArray>... Arrays>
requires(sizeof...(Arrays) != 1) NDArray
    einsum(std::string_view subscripts, const Arrays&... operands) {
  return einsum(subscripts, std::vector<NDArray>{NDArray(operands)...});
}
inline NDArray einsum(std::string_view subscripts, std::initializer_list<Viewed> operands) {
  if (operands.size() == 1) return einsum(subscripts, *operands.begin());
  return einsum(subscripts, std::vector<NDArray>(operands.begin(), operands.end()));
}
/// \}

}  // namespace ndx
