/// \file
/// Arrays over memory that already exists.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "ndx/ndarray.hpp"

namespace ndx {

/// A view of foreign memory whose element (0, 0, ...) is at `data`; strides count elements. The
/// last array to use the memory drops `owner`; without one, the caller keeps the memory alive.
/// The view is read-only if the strides may reach an element twice.
NDX_API NDArray wrap(void* data, DType, const Shape&, const Shape& strides,
                     std::shared_ptr<const void> owner = {});
/// The same for const memory: always read-only.
NDX_API NDArray wrap(const void* data, DType, const Shape&, const Shape& strides,
                     std::shared_ptr<const void> owner = {});

/// The same, with the dtype of T.
template <class T>
requires Element<std::remove_const_t<T>> NDArray wrap(T* data, const Shape& shape,
                                                      const Shape& strides,
                                                      std::shared_ptr<const void> owner = {}) {
  return wrap(data, dtype_of<T>, shape, strides, std::move(owner));
}

/// The strides of a contiguous array of this shape.
NDX_API Shape contiguous_strides(const Shape&, Order = Order::c);

/// The same for contiguous memory in C order.
template <class T>
requires Element<std::remove_const_t<T>> NDArray wrap(T* data, const Shape& shape) {
  return wrap(data, shape, contiguous_strides(shape));
}

/// A view of the contiguous array `buffer`, starting `offset` elements in. A ShapeError if it would
/// reach outside the buffer; read-only if it may reach an element twice.
NDX_API NDArray as_strided(Viewed buffer, const Shape&, const Shape& strides, Index offset = 0);

}  // namespace ndx
