/// \file
/// For a backend's primitives: a task's arrays, and walks through those that the host can address.
#pragma once

#include <span>

#include "ndx/abi/primitives.hpp"
#include "ndx/dtype.hpp"
#include "ndx/sdk/module.hpp"

namespace ndx::sdk {

/// The arrays that a task reads.
inline std::span<const abi::Array> inputs_of(const abi::Task& task) {
  return {task.inputs, static_cast<std::size_t>(task.input_count)};
}

/// The arrays that it writes.
inline std::span<const abi::Array> outputs_of(const abi::Task& task) {
  return {task.outputs, static_cast<std::size_t>(task.output_count)};
}

/// The number of elements.
inline abi::Int size_of(const abi::Array& array) {
  abi::Int size = 1;
  for (int axis = 0; axis < array.rank; ++axis) size *= array.shape[axis];
  return size;
}

/// Runs a task in ndx's own way. Throws Declined, std::bad_alloc or std::runtime_error, which a
/// primitive may let pass.
inline void run_on_host(const abi::Task& task) {
  abi::Outcome outcome;
  const abi::Status status = task.run_on_host(&task, &outcome);
  if (status == abi::Status::declined) throw Declined(outcome.message);
  if (status == abi::Status::out_of_memory) throw std::bad_alloc();
  if (status != abi::Status::done) throw std::runtime_error(outcome.message);
}

/// The elements of an array, as T. For an input, make T const.
template <class T>
struct Elements {
  /// Refers to the array's shape and strides. Throws Declined if it has another dtype.
  explicit Elements(const abi::Array& whole) : array(whole), data(static_cast<T*>(whole.data)) {
    if (whole.dtype != dtype_of<std::remove_const_t<T>>) throw Declined("it takes other dtypes");
  }

  abi::Array array;  ///< whose elements they are
  T* data;           ///< element (0, 0, ...)
};

/// The elements along one axis.
template <class T>
struct Line {
  T* data;        ///< the first
  abi::Int step;  ///< from one to the next, in elements
  abi::Int size;  ///< how many there are

  /// Element i.
  T& operator[](abi::Int i) const { return data[i * step]; }
};

namespace detail {

/// The step along one of the model's axes, for an array that broadcasts to it.
inline abi::Int step_along(int axis, const abi::Array& model, const abi::Array& array) {
  const int own = axis - model.rank + array.rank;
  return own < 0 || array.shape[own] == 1 ? 0 : array.strides[own];
}

template <class T>
struct Cursor {
  const abi::Array* array;
  T* at;
};

template <class Visit, class... T>
void walk(const abi::Array& model, int axis, int skipped, const Visit& visit, Cursor<T>... from) {
  if (axis == skipped) ++axis;
  if (axis == model.rank) return visit(from...);
  for (abi::Int i = 0; i < model.shape[axis]; ++i) {
    walk(model, axis + 1, skipped, visit,
         Cursor<T>{from.array, from.at + i * step_along(axis, model, *from.array)}...);
  }
}

}  // namespace detail

/// Calls `visit` with an element of each array, for every index of the first in C order. The others
/// broadcast to it.
template <class Visit, class First, class... T>
void for_each_element(Visit visit, const Elements<First>& first, const Elements<T>&... others) {
  if (size_of(first.array) == 0) return;
  detail::walk(
      first.array, 0, -1, [&](auto... cursors) { visit(*cursors.at...); },
      detail::Cursor<First>{&first.array, first.data},
      detail::Cursor<T>{&others.array, others.data}...);
}

/// The same with a Line of each, along an axis of the first. No line is empty.
template <class Visit, class First, class... T>
void for_each_line(int axis, Visit visit, const Elements<First>& first,
                   const Elements<T>&... others) {
  const abi::Array& model = first.array;
  if (size_of(model) == 0) return;
  const auto line_at = [&]<class U>(detail::Cursor<U> cursor) {
    return Line<U>{cursor.at, detail::step_along(axis, model, *cursor.array), model.shape[axis]};
  };
  detail::walk(
      model, 0, axis, [&](auto... cursors) { visit(line_at(cursors)...); },
      detail::Cursor<First>{&model, first.data}, detail::Cursor<T>{&others.array, others.data}...);
}

}  // namespace ndx::sdk
