// The Python object of an array. It is made with Python's own C API, as a small operation would
// spend half its time in nanobind's table of instances.
#pragma once

#include <new>
#include <utility>

#include "array/access.hpp"
#include "bridge/errors.hpp"

namespace ndx::python {

struct ArrayObject {
  PyObject head;
  PyObject* weak_references;
  /// A result of rank 0 stands for one of NumPy's scalars: it has a hash, and `+=` makes a new one.
  bool is_number;
  /// It never changes, so it may be read without the GIL.
  NDArray array;
};

inline constinit PyTypeObject* array_type = nullptr;

inline bool is_array(nb::handle object) { return Py_TYPE(object.ptr()) == array_type; }
inline ArrayObject& object_of(nb::handle array) {
  return *reinterpret_cast<ArrayObject*>(array.ptr());
}
inline const NDArray& array_in(nb::handle array) { return object_of(array).array; }

/// The object for the array that `make()` gives, which is built in its place.
template <class Make>
[[gnu::always_inline]] inline nb::object new_array(Make make) {
  auto* object = static_cast<ArrayObject*>(PyObject_Malloc(sizeof(ArrayObject)));
  if (object == nullptr) throw std::bad_alloc();
  try {
    new (&object->array) NDArray(make());
  } catch (...) {
    PyObject_Free(object);
    throw;
  }
  const detail::Buffer* buffer = detail::Access::buffer(object->array);
  object->is_number =
      object->array.rank() == 0 &&
      (!object->array.is_view() || (!buffer->is_foreign && buffer->count(Holder::handle) == 1));
  object->weak_references = nullptr;
  return nb::steal(PyObject_Init(&object->head, array_type));
}

inline nb::object array_object(NDArray array) {
  return new_array([&] { return std::move(array); });
}

/// The same for one that the program asked for, which is an array even at rank 0.
inline nb::object created_object(NDArray array) {
  nb::object object = array_object(std::move(array));
  object_of(object).is_number = false;
  return object;
}

/// A result, or a copy of it if it is a view through which a number could be changed.
inline NDArray apart_from(nb::handle source, NDArray result) {
  const bool is_exposing = is_array(source) && object_of(source).is_number &&
                           result.is_writable() && may_share_memory(array_in(source), result);
  if (is_exposing) return result.copy();
  return result;
}

/// Adds the class, with its operators, subscripts and buffer, to the module.
void define_array_type(nb::module_&);

}  // namespace ndx::python
