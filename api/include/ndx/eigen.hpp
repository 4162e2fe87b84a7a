/// \file
/// Arrays as Eigen's matrices and back, without a copy. This header needs Eigen 3.4, so ndx.hpp
/// leaves it out.
#pragma once

#include <Eigen/Core>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "ndx/wrap.hpp"

namespace ndx {

/// What as_eigen() returns.
template <class Matrix>
using EigenMap =
    Eigen::Map<Matrix, Eigen::Unaligned, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

/// A matrix or vector of any strides as an Eigen type such as MatrixXd or Vector3f, which must be
/// const for a read-only array. A vector is a column unless the type is a row. The dtype and any
/// fixed sizes must match. Like any Map, the result does not keep the memory alive.
template <class Matrix>
EigenMap<Matrix> as_eigen(const NDArray& array) {
  using Value = typename Matrix::Scalar;
  const NDArray matrix = array.rank() != 1                ? array
                         : Matrix::RowsAtCompileTime == 1 ? array(new_axis)
                                                          : array(all, new_axis);
  const auto fits = [&](int axis, Index fixed, Index most) {
    return (fixed == Eigen::Dynamic || fixed == matrix.size(axis)) &&
           (most == Eigen::Dynamic || most >= matrix.size(axis));
  };
  if (matrix.rank() != 2 || !fits(0, Matrix::RowsAtCompileTime, Matrix::MaxRowsAtCompileTime) ||
      !fits(1, Matrix::ColsAtCompileTime, Matrix::MaxColsAtCompileTime)) {
    throw ShapeError("as_eigen: shape " + to_string(array.shape()) +
                     " does not fit the Eigen type; reshape the array, or use another type");
  }
  const int inner = Matrix::IsRowMajor ? 1 : 0;
  return {matrix.data<std::conditional_t<std::is_const_v<Matrix>, const Value, Value>>(),
          matrix.size(0),
          matrix.size(1),
          {matrix.strides()[1 - inner], matrix.strides()[inner]}};
}

/// A view of an Eigen matrix, array, map or block, read-only if that is const. Eigen's vector types
/// give rank 1. A temporary matrix is taken over; for anything else, `owner` is as for wrap().
template <class Dense>
requires requires(Dense& dense) { dense.data() + dense.rowStride(); }
NDArray from_eigen(Dense&& dense, std::shared_ptr<const void> owner = {}) {
  using Type = std::remove_cvref_t<Dense>;
  if constexpr (!std::is_reference_v<Dense> &&
                std::is_base_of_v<Eigen::PlainObjectBase<Type>, Type>) {
    const auto kept = std::make_shared<Type>(std::forward<Dense>(dense));
    return from_eigen(*kept, kept);
  } else if constexpr (Type::IsVectorAtCompileTime) {
    return wrap(dense.data(), {dense.size()}, {dense.innerStride()}, std::move(owner));
  } else {
    return wrap(dense.data(), {dense.rows(), dense.cols()}, {dense.rowStride(), dense.colStride()},
                std::move(owner));
  }
}

}  // namespace ndx
