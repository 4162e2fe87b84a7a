#include "bridge/array.hpp"

#include <structmember.h>

#include <cstddef>

#include "bridge/gil.hpp"
#include "bridge/numbers.hpp"
#include "bridge/slots.hpp"
#include "ndx/print.hpp"

namespace ndx::python {
namespace {

void deallocate(PyObject* self) {
  ArrayObject& object = object_of(self);
  if (object.weak_references != nullptr) PyObject_ClearWeakRefs(self);
  object.array.~NDArray();
  PyObject_Free(self);
  Py_DECREF(array_type);
}

PyObject* as_text(PyObject* self) {
  return guarded([&] { return nb::str(to_string(array_in(self)).c_str()); });
}

/// NumPy's repr, under this module's name.
PyObject* as_source(PyObject* self) {
  return guarded([&] {
    const NDArray& array = array_in(self);
    const PrintOptions options{.linewidth = 74, .separator = ", ", .prefix = "ndx.array("};
    std::string source = options.prefix + to_string(array, options);
    if (array.size() > options.threshold || (array.size() == 0 && array.rank() != 1))
      source += text(", shape=", array.shape());
    const DType dtype = array.dtype();
    const bool is_implied = dtype == DType::boolean || dtype == DType::int64 ||
                            dtype == DType::float64 || dtype == DType::complex128;
    if (!is_implied || array.size() == 0) source += text(", dtype=", dtype);
    if (array.device() != "cpu") source += text(", device='", array.device(), "'");
    return nb::str((source + ')').c_str());
  });
}

int as_truth(PyObject* self) {
  return guarded(-1, [&] {
    const NDArray& array = array_in(self);
    if (array.size() != 1) {
      fail<ValueError>("bool", "the truth of an array of shape ", array.shape(),
                       " is ambiguous; use any() or all(), or ask for its size");
    }
    return static_cast<int>(unlocked_if(is_long(array), [&] { return array.item<bool>(); }));
  });
}

PyObject* as_integer(PyObject* self) {
  return guarded([&] {
    return checked(PyNumber_Long(number_object(only_number("int", array_in(self))).ptr()));
  });
}

PyObject* as_float(PyObject* self) {
  return guarded([&] {
    return checked(PyNumber_Float(number_object(constant_in("float", array_in(self))).ptr()));
  });
}

PyObject* as_index(PyObject* self) {
  return guarded([&] {
    const NDArray& array = array_in(self);
    if (array.rank() != 0 || !is_integer(array.dtype())) {
      refuse(PyExc_TypeError, "index", "an array of ", array.dtype(), " and shape ", array.shape(),
             " is no integer; give an integer array of shape ()");
    }
    return number_object(only_number("index", array));
  });
}

Py_hash_t hash_of(PyObject* self) {
  if (!object_of(self).is_number) return PyObject_HashNotImplemented(self);
  return guarded<Py_hash_t>(-1, [&] {
    const nb::object number = number_object(only_number("hash", array_in(self)));
    // Python hashes a NaN by its address, which would be a new one each time.
    return number.not_equal(number_object(only_number("hash", array_in(self))))
               ? 0
               : PyObject_Hash(number.ptr());
  });
}

}  // namespace

void define_array_type(nb::module_& module) {
  static PyMemberDef members[] = {
      {"__weaklistoffset__", T_PYSSIZET, sizeof(PyObject), READONLY, nullptr}, {}};
  static char doc[] =
      "Elements of one dtype, as NumPy's ndarray. Make one with asarray, zeros and the like.";
  Slots slots = {slot(Py_tp_dealloc, deallocate), slot(Py_tp_str, as_text),
                 slot(Py_tp_repr, as_source),     slot(Py_nb_bool, as_truth),
                 slot(Py_nb_int, as_integer),     slot(Py_nb_float, as_float),
                 slot(Py_nb_index, as_index),     slot(Py_tp_hash, hash_of),
                 {Py_tp_members, members},        {Py_tp_doc, doc}};
  for (const Slots& more : {operator_slots(), subscript_slots(), buffer_slots()})
    slots.insert(slots.end(), more.begin(), more.end());
  slots.push_back({});
  PyType_Spec spec = {"ndx._core.NDArray", sizeof(ArrayObject), 0,
                      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots.data()};
  nb::object type = checked(PyType_FromSpec(&spec));
  module.attr("NDArray") = type;
  array_type = reinterpret_cast<PyTypeObject*>(type.release().ptr());
}

}  // namespace ndx::python
