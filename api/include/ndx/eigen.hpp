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

/// What as_eigen() returns: an Eigen::Map that keeps the array alive.
template <class Matrix>
class EigenMap
    : public Eigen::Map<Matrix, Eigen::Unaligned, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>> {
  using Map = Eigen::Map<Matrix, Eigen::Unaligned, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

public:
  using Map::Map;
  /// A map of the array's memory.
  EigenMap(const Map& map, NDArray array = {}) : Map(map), array_(std::move(array)) {}
  /// As a Map's: a copy shares the elements, and an assignment writes them.
  /// \{
  EigenMap(const EigenMap&) = default;
  using Map::operator=;
  EigenMap& operator=(const EigenMap& other) {
    Map::operator=(other);
    return *this;
  }
  /// \}

  /// The array that it keeps alive.
  NDArray owner() const { return array_; }

private:
  NDArray array_;
};

/// A matrix or vector as an Eigen type such as MatrixXd or Vector3f, which must be const for a
/// read-only array. A vector is a column unless the type is a row. The dtype and any fixed sizes
/// must match. A broadcast view is a ValueError, as Eigen takes a stride of 0 for the default one.
/// Leave the last argument out: it refuses a write into an unnamed copy, as in NDArray::at.
template <class Matrix>
EigenMap<Matrix> as_eigen(Viewed viewed, detail::WriteWatch&& watch = {}) {
  const NDArray& array = viewed;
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
  const auto stride = [&](int axis) -> Index {
    if (matrix.strides()[axis] != 0) return matrix.strides()[axis];
    if (matrix.size() == 0 || matrix.size(axis) == 1) return 1;
    throw ValueError("as_eigen: shape " + to_string(array.shape()) + " has strides " +
                     to_string(array.strides()) + ", and Eigen misreads one of 0; pass a copy()");
  };
  const int inner = Matrix::IsRowMajor ? 1 : 0;
  const Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic> strides(stride(1 - inner), stride(inner));
  auto* first = matrix.data<std::conditional_t<std::is_const_v<Matrix>, const Value, Value>>();
  if (!std::is_const_v<Matrix> && viewed.is_unnamed_copy()) watch.start("as_eigen", array);
  return {{first, matrix.size(0), matrix.size(1), strides}, matrix};
}

/// A view of an Eigen matrix, array, map or block, read-only if that is const. Eigen's vector types
/// give rank 1. A temporary matrix is taken over, and the array of an EigenMap is kept alive; for
/// anything else, `owner` is as for wrap().
template <class Dense>
requires requires(Dense& dense) { dense.data() + dense.rowStride(); }
NDArray from_eigen(Dense&& dense, std::shared_ptr<const void> owner = {}) {
  using Type = std::remove_cvref_t<Dense>;
  if constexpr (requires { NDArray(dense.owner()); }) {
    if (owner == nullptr) owner = std::make_shared<NDArray>(dense.owner());
  }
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
