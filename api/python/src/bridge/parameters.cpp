#include "bridge/parameters.hpp"

#include "bridge/dtypes.hpp"

namespace ndx::python {
namespace {

/// Turns the TypeError of a conversion by Python into one that names the place.
nb::object converted(PyObject* result, nb::handle given, const Place& place) {
  if (result != nullptr || PyErr_ExceptionMatches(PyExc_TypeError) == 0) return checked(result);
  PyErr_Clear();
  place.reject(given);
}

template <class T>
T integer_in(nb::handle object, const Place& place) {
  if (PyLong_CheckExact(object.ptr())) {
    int overflow = 0;
    const long value = PyLong_AsLongAndOverflow(object.ptr(), &overflow);
    if (overflow == 0 && std::in_range<T>(value)) return static_cast<T>(value);
  }
  const Scalar number = number_in(converted(PyNumber_Index(object.ptr()), object, place));
  const bool fits = number.dtype() == DType::uint64
                        ? std::in_range<T>(number.item<std::uint64_t>())
                        : number.dtype() == DType::int64 && std::in_range<T>(number.item<Index>());
  if (!fits) {
    fail<OverflowError>(place.function, place.name, " is ", number, "; give an integer from ",
                        std::numeric_limits<T>::min(), " to ", std::numeric_limits<T>::max());
  }
  return number.item<T>();
}

bool is_one_integer(nb::handle object) {
  PyObject* raw = object.ptr();
  if (PyLong_Check(raw)) return true;
  if (PyTuple_Check(raw) || PyList_Check(raw)) return false;
  return PySequence_Check(raw) == 0 || nb::getattr(object, "ndim", nb::none()).equal(nb::int_(0));
}

}  // namespace

void Place::reject(nb::handle given) const {
  refuse(PyExc_TypeError, function, name, " holds an object of type ", class_name(given), "; give ",
         type);
}

nb::tuple items_in(nb::handle object, const Place& place) {
  if (PySequence_Check(object.ptr()) == 0 || PyUnicode_Check(object.ptr())) place.reject(object);
  return nb::borrow<nb::tuple>(converted(PySequence_Tuple(object.ptr()), object, place));
}

NDArray Parameter<NDArray>::read(nb::handle object, const Place& place) {
  if (is_array(object)) return array_in(object);
  if (object.is_none() || PyUnicode_Check(object.ptr())) place.reject(object);
  return to_array(object);
}

Value Parameter<Value>::read(nb::handle object, const Place& place) {
  if (object.is_none() || PyUnicode_Check(object.ptr())) place.reject(object);
  return Value(object);
}

Target Parameter<Target>::read(nb::handle object, const Place& place) {
  std::optional<NDArray> array = shared_array(object);
  if (!array) place.reject(object);
  return {std::move(*array), object};
}

Scalar Parameter<Scalar>::read(nb::handle object, const Place& place) {
  if (is_number(object)) return number_in(object);
  return constant_in(place.function, Parameter<NDArray>::read(object, place));
}

DType Parameter<DType>::read(nb::handle object, const Place& place) {
  if (const std::optional<DType> dtype = dtype_named_by(object)) return *dtype;
  fail<DTypeError>(place.function, place.name, " is ", nb::repr(object).c_str(),
                   ", which is none of ndx's dtypes; give one such as ndx.float32 or 'int64'");
}

DTypeOf Parameter<DTypeOf>::read(nb::handle object, const Place& place) {
  return {is_array(object) ? array_in(object).dtype() : Parameter<DType>::read(object, place)};
}

Shape Parameter<Shape>::read(nb::handle object, const Place& place) {
  if (is_one_integer(object)) return integer_in<Index>(object, place);
  Shape shape;
  for (const nb::handle size : items_in(object, place))
    shape.push_back(integer_in<Index>(size, place));
  return shape;
}

Axes Parameter<Axes>::read(nb::handle object, const Place& place) {
  if (object.is_none()) return all;
  if (is_one_integer(object)) return Parameter<int>::read(object, place);
  return Parameter<std::vector<int>>::read(object, place);
}

bool Parameter<bool>::read(nb::handle object, const Place& place) {
  if (PyBool_Check(object.ptr())) return object.is(Py_True);
  if (PyNumber_Check(object.ptr()) == 0) place.reject(object);
  return static_cast<bool>(nb::bool_(object));
}

char Parameter<char>::read(nb::handle object, const Place& place) {
  const std::string given = Parameter<std::string>::read(object, place);
  if (given.size() != 1)
    fail<ValueError>(place.function, place.name, " is '", given, "'; give one ASCII character");
  return given[0];
}

int Parameter<int>::read(nb::handle object, const Place& place) {
  // Most are axes, and `sum(x, True)` is a slip.
  if (PyBool_Check(object.ptr())) place.reject(object);
  return integer_in<int>(object, place);
}

Index Parameter<Index>::read(nb::handle object, const Place& place) {
  return integer_in<Index>(object, place);
}

std::uint64_t Parameter<std::uint64_t>::read(nb::handle object, const Place& place) {
  return integer_in<std::uint64_t>(object, place);
}

double Parameter<double>::read(nb::handle object, const Place& place) {
  if (PyNumber_Check(object.ptr()) == 0) place.reject(object);
  return PyFloat_AS_DOUBLE(converted(PyNumber_Float(object.ptr()), object, place).ptr());
}

std::string Parameter<std::string>::read(nb::handle object, const Place& place) {
  if (!PyUnicode_Check(object.ptr())) place.reject(object);
  // Bytes that are no UTF-8 pass as Python's own file names do.
  const auto bytes = nb::borrow<nb::bytes>(
      checked(PyUnicode_AsEncodedString(object.ptr(), "utf-8", "surrogateescape")));
  return {bytes.c_str(), bytes.size()};
}

std::filesystem::path Parameter<std::filesystem::path>::read(nb::handle object,
                                                             const Place& place) {
  PyObject* bytes = nullptr;
  PyUnicode_FSConverter(object.ptr(), &bytes);
  return PyBytes_AS_STRING(converted(bytes, object, place).ptr());
}

nb::handle Parameter<nb::handle>::read(nb::handle object, const Place&) { return object; }

}  // namespace ndx::python
