/// \file
/// The first of a backend's three interfaces: creating arrays.
#pragma once

#include <optional>
#include <vector>

#include "ndx/backend.hpp"
#include "ndx/creation.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

/// Creates arrays in one backend's memory. It is a value with its own default dtype and order,
/// float64 and C at first; there is no global default. Its functions are those of creation.hpp.
class NDX_API NDArrayFactory {
public:
  /// Follows whichever backend is current at each call, and works with none installed.
  NDArrayFactory() = default;
  /// Stays with one backend.
  explicit NDArrayFactory(Backend owner) : backend_(owner) {}

  /// The dtype and order of the arrays that it creates. Setting one changes no other factory.
  /// \{
  DType dtype() const { return dtype_; }
  Order order() const { return order_; }
  void set_dtype(DType dtype) { dtype_ = dtype; }
  void set_order(Order order) { order_ = order; }
  /// \}

  /// An array whose elements are not initialised.
  NDArray empty(const Shape&) const;
  /// An array of zeros.
  NDArray zeros(const Shape&) const;
  /// An array of ones.
  NDArray ones(const Shape&) const;
  /// An array of one value.
  NDArray full(const Shape&, const Scalar& value) const;
  /// An array of rank 0.
  NDArray scalar(const Scalar& value) const;
  /// The identity matrix.
  NDArray eye(Index n) const;
  /// 0, 1, ... up to but without `stop`.
  NDArray arange(const Scalar& stop) const;
  /// `start`, `start + step`, ... up to but without `stop`.
  NDArray arange(const Scalar& start, const Scalar& stop, const Scalar& step = 1) const;
  /// `count` evenly spaced values from `first` to `last`.
  NDArray linspace(const Scalar& first, const Scalar& last, Index count) const;
  /// A converted copy of an array.
  NDArray array(const NDArray& values) const;
  /// A converted copy of the values, which fill `shape` in this factory's order.
  template <Element T>
  NDArray array(const std::vector<T>& values, const Shape& shape = {-1}) const {
    return array(ndx::array(values, shape, order_));
  }

  /// The BLAS of the same backend.
  Blas blas() const;
  /// The LAPACK of the same backend.
  Lapack lapack() const;

private:
  std::optional<Backend> backend_;
  DType dtype_ = DType::float64;
  Order order_ = Order::c;
};

}  // namespace ndx
