#include "bridge/numbers.hpp"

#include <cmath>
#include <complex>
#include <cstdint>
#include <vector>

#include "base/elements.hpp"
#include "bridge/gil.hpp"
#include "dispatch/touch.hpp"

namespace ndx::python {
namespace {

/// Calls `use(T{})` for the widest type of the dtype's kind.
template <class Use>
auto with_widest(DType dtype, Use use) {
  if (is_floating(dtype)) return use(double{});
  if (is_signed_integer(dtype)) return use(std::int64_t{});
  if (is_unsigned_integer(dtype)) return use(std::uint64_t{});
  if (is_complex(dtype)) return use(std::complex<double>{});
  return use(bool{});
}

nb::object boxed(bool value) { return nb::bool_(value); }
nb::object boxed(std::int64_t value) { return checked(PyLong_FromLongLong(value)); }
nb::object boxed(std::uint64_t value) { return checked(PyLong_FromUnsignedLongLong(value)); }
nb::object boxed(double value) { return checked(PyFloat_FromDouble(value)); }
nb::object boxed(std::complex<double> value) {
  return checked(PyComplex_FromDoubles(value.real(), value.imag()));
}

template <class Iterator>
nb::object lists_from(Iterator& next, const Shape& shape, std::size_t axis) {
  if (axis == shape.size()) return boxed(*next++);
  nb::object list = checked(PyList_New(shape[axis]));
  for (Index i = 0; i < shape[axis]; ++i)
    PyList_SET_ITEM(list.ptr(), i, lists_from(next, shape, axis + 1).release().ptr());
  return list;
}

}  // namespace

Scalar number_in(nb::handle object) {
  PyObject* raw = object.ptr();
  if (PyFloat_CheckExact(raw)) return PyFloat_AS_DOUBLE(raw);
  if (PyBool_Check(raw)) return raw == Py_True;
  if (!PyLong_Check(raw)) {
    if (PyFloat_Check(raw)) return PyFloat_AS_DOUBLE(raw);
    return std::complex(PyComplex_RealAsDouble(raw), PyComplex_ImagAsDouble(raw));
  }
  int overflow = 0;
  const long long value = PyLong_AsLongLongAndOverflow(raw, &overflow);
  if (overflow == 0) return value;
  const unsigned long long large = PyLong_AsUnsignedLongLong(raw);
  if (PyErr_Occurred() == nullptr) return large;
  PyErr_Clear();
  const double rounded = PyLong_AsDouble(raw);
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  // Just below the least int64, rounding would bring it back into range.
  return rounded == -0x1p63 ? std::nextafter(rounded, -infinity) : rounded;
}

void refuse_huge(std::string_view operation, const Scalar& number) {
  fail<OverflowError>(operation, "no integer dtype holds ", number, "; give it as a float");
}

nb::object number_object(const Scalar& number) {
  return with_widest(number.dtype(), [&]<class T>(T value) {
    number.store(&value, dtype_of<T>);
    return boxed(value);
  });
}

Scalar only_number(std::string_view operation, const NDArray& array) {
  if (array.size() != 1) {
    refuse(PyExc_TypeError, operation, "an array of shape ", array.shape(),
           " is not one number; index or reduce it");
  }
  const Unlocked unlocked(is_long(array));
  return visit_dtype(array.dtype(), [&]<class T>(T) { return Scalar(array.item<T>()); });
}

Scalar constant_in(std::string_view operation, const NDArray& array) {
  const Scalar number = only_number(operation, array);
  try {
    touch(operation, array, Use::read);
  } catch (const ValueError&) {
    fail<ValueError>(operation,
                     "a gradient follows this array, and cannot follow a Python number; use ",
                     "ndx's functions in place of math's, or item() to take it for a constant");
  }
  return number;
}

nb::object nested_lists(const NDArray& array) {
  return with_widest(array.dtype(), [&]<class T>(T) {
    const std::vector<T> values = unlocked_if(is_long(array), [&] { return array.to_vector<T>(); });
    auto next = values.begin();
    return lists_from(next, array.shape(), 0);
  });
}

}  // namespace ndx::python
