/// \file
/// New arrays, in memory from the current backend's NDArrayFactory.
#pragma once

#include <initializer_list>
#include <optional>
#include <vector>

#include "ndx/ndarray.hpp"

namespace ndx {

/// An array whose elements are not initialised.
NDX_API NDArray empty(const Shape&, DType = DType::float64, Order = Order::c);
/// An array of zeros.
NDX_API NDArray zeros(const Shape&, DType = DType::float64, Order = Order::c);
/// An array of ones.
NDX_API NDArray ones(const Shape&, DType = DType::float64, Order = Order::c);
/// An array of one value. A complex value needs a complex dtype. Here and below, a number that
/// the dtype cannot hold is a ValueError.
NDX_API NDArray full(const Shape&, const Scalar& value, DType = DType::float64, Order = Order::c);

/// As the four above, with the shape, axis order and (unless given) dtype of `model`.
/// \{
NDX_API NDArray empty_like(const NDArray& model, std::optional<DType> = {});
NDX_API NDArray zeros_like(const NDArray& model, std::optional<DType> = {});
NDX_API NDArray ones_like(const NDArray& model, std::optional<DType> = {});
NDX_API NDArray full_like(const NDArray& model, const Scalar& value, std::optional<DType> = {});
/// \}

/// An array of rank 0, of the Scalar's own dtype unless another is given.
NDX_API NDArray scalar(const Scalar&, std::optional<DType> = {});

/// The identity matrix.
NDX_API NDArray eye(Index n, DType = DType::float64);
/// Ones on diagonal `k` (above the main one if positive) and zeros elsewhere.
NDX_API NDArray eye(Index rows, Index columns, Index k = 0, DType = DType::float64);

/// 0, 1, ... up to but without `stop`: int64 from integers, float64 otherwise.
NDX_API NDArray arange(const Scalar& stop, std::optional<DType> = {});
/// `start`, `start + step`, ... up to but without `stop`.
NDX_API NDArray arange(const Scalar& start, const Scalar& stop, const Scalar& step = 1,
                       std::optional<DType> = {});

/// `count` evenly spaced values from `first` to `last`, which is left out if `endpoint` is false.
/// One point gives `first`. An integer dtype rounds down, and must hold every value. Complex ends
/// need a complex dtype.
NDX_API NDArray linspace(const Scalar& first, const Scalar& last, Index count,
                         DType = DType::float64, bool endpoint = true);

/// \cond
template <Integer... Sizes>
NDArray empty(Index, Index, Sizes...)
    NDX_SLIP("ndx: a shape is one argument; write empty({rows, columns})");
template <Integer... Sizes>
NDArray zeros(Index, Index, Sizes...)
    NDX_SLIP("ndx: a shape is one argument; write zeros({rows, columns})");
template <Integer... Sizes>
NDArray ones(Index, Index, Sizes...)
    NDX_SLIP("ndx: a shape is one argument; write ones({rows, columns})");
/// \endcond

namespace detail {

NDX_API NDArray from_elements(const void* elements, Index count, DType, const Shape&, Order);
NDX_API void check_row_length(std::size_t length, Index expected, std::size_t depth);

template <Element T>
void flatten_rows(const T& value, std::size_t, Shape&, std::vector<T>& flat) {
  flat.push_back(value);
}

template <Element T, class Rows>
requires(!Element<Rows>) void flatten_rows(const Rows& rows, std::size_t depth, Shape& shape,
                                           std::vector<T>& flat) {
  if (shape.size() == depth) shape.push_back(static_cast<Index>(rows.size()));
  check_row_length(rows.size(), shape[depth], depth);
  for (const typename Rows::value_type& row : rows) flatten_rows<T>(row, depth + 1, shape, flat);
}

template <Element T, class Rows>
NDArray from_rows(const Rows& rows);

}  // namespace detail

/// A copy of the values, which fill `shape` in `order`. One size may be -1.
template <Element T>
NDArray array(const std::vector<T>& values, const Shape& shape = {-1}, Order order = Order::c) {
  const auto count = static_cast<Index>(values.size());
  if constexpr (std::is_same_v<T, bool>) {
    const std::vector<char> bytes(values.begin(), values.end());
    return detail::from_elements(bytes.data(), count, DType::boolean, shape, order);
  } else {
    return detail::from_elements(values.data(), count, dtype_of<T>, shape, order);
  }
}

/// A copy of a list or of nested rows, which must be equally long. The dtype is that of T.
/// \{
template <Element T>
NDArray array(std::initializer_list<T> values) {
  return detail::from_rows<T>(values);
}
template <Element T>
NDArray array(std::initializer_list<std::initializer_list<T>> rows) {
  return detail::from_rows<T>(rows);
}
template <Element T>
NDArray array(std::initializer_list<std::initializer_list<std::initializer_list<T>>> matrices) {
  return detail::from_rows<T>(matrices);
}
template <Element T>
NDArray array(const std::vector<std::vector<T>>& rows) {
  return detail::from_rows<T>(rows);
}
/// \}

template <Element T, class Rows>
NDArray detail::from_rows(const Rows& rows) {
  Shape shape;
  std::vector<T> flat;
  flatten_rows<T>(rows, 0, shape, flat);
  return array(flat, shape);
}

}  // namespace ndx
