// How the result of a C++ function becomes a Python object, and what the stubs call its type.
#pragma once

#include <algorithm>
#include <tuple>

#include "bridge/dtypes.hpp"
#include "bridge/parameters.hpp"
#include "ndx/array_list.hpp"

namespace ndx::python {

/// Has `type()`, and `write(value)`.
template <class T>
struct Result;

#define NDX_RESULT(T, annotation, written)               \
  template <>                                            \
  struct Result<T> {                                     \
    static std::string type() { return annotation; }     \
    static nb::object write(T value) { return written; } \
  }

/// An array that is no number even at rank 0; see ArrayObject.
struct Created {
  NDArray array;
};

/// A new array, or the `out` that was written.
struct Written {
  NDArray array;
  nb::handle out = {};
};

/// The object of an array, made while the GIL was held.
struct ArrayResult {
  nb::object object;
};

inline nb::object text_object(const std::string& value) {
  return checked(PyUnicode_DecodeUTF8(value.data(), std::ssize(value), "surrogateescape"));
}

NDX_RESULT(NDArray, "ndx._core.NDArray", array_object(std::move(value)));
NDX_RESULT(Created, "ndx._core.NDArray", created_object(std::move(value.array)));
NDX_RESULT(Written, "ndx._core.NDArray",
           value.out ? nb::borrow(value.out) : array_object(std::move(value.array)));
NDX_RESULT(ArrayResult, "ndx._core.NDArray", std::move(value.object));
NDX_RESULT(DType, "ndx._core.DType", dtype_object(value));
NDX_RESULT(Scalar, "typing.Any", number_object(value));
NDX_RESULT(bool, "bool", nb::bool_(value));
NDX_RESULT(int, "int", nb::int_(value));
NDX_RESULT(Index, "int", nb::int_(value));
NDX_RESULT(std::uint64_t, "int", nb::int_(value));
NDX_RESULT(double, "float", nb::float_(value));
NDX_RESULT(std::string, "str", text_object(value));
NDX_RESULT(nb::bytes, "bytes", value);
NDX_RESULT(nb::object, "typing.Any", value);

template <>
struct Result<void> {
  static std::string type() { return "None"; }
};

template <Bound T>
struct Result<T> {
  static std::string type() { return Spelling<T>::name; }
  static nb::object write(T value) { return nb::cast(std::move(value)); }
};

template <Choice T>
struct Result<T> {
  static std::string type() { return Parameter<T>::type(); }
  static nb::object write(T value) {
    return nb::str(
        std::ranges::find(Spelling<T>::names, value, &std::pair<const char*, T>::second)->first);
  }
};

template <class T, class Items>
struct TupleOf {
  static std::string type() { return text("tuple[", Result<T>::type(), ", ...]"); }
  static nb::object write(Items items) {
    nb::object tuple = checked(PyTuple_New(std::ssize(items)));
    Py_ssize_t position = 0;
    for (T& item : items)
      PyTuple_SET_ITEM(tuple.ptr(), position++, Result<T>::write(std::move(item)).release().ptr());
    return tuple;
  }
};
template <>
struct Result<Shape> : TupleOf<Index, Shape> {};
template <>
struct Result<ArrayList> : TupleOf<NDArray, ArrayList> {};

template <class T>
struct Result<std::vector<T>> {
  static std::string type() { return text("list[", Result<T>::type(), "]"); }
  static nb::object write(std::vector<T> items) {
    return nb::list(TupleOf<T, std::vector<T>>::write(std::move(items)));
  }
};

template <class T>
struct Result<std::map<std::string, T>> {
  static std::string type() { return text("dict[str, ", Result<T>::type(), "]"); }
  static nb::object write(std::map<std::string, T> items) {
    nb::dict all;
    for (auto& entry : items)
      all[text_object(entry.first)] = Result<T>::write(std::move(entry.second));
    return all;
  }
};

template <class First, class... Rest>
struct Result<std::tuple<First, Rest...>> {
  static std::string type() {
    return text("tuple[", Result<First>::type(), (", " + Result<Rest>::type())..., "]");
  }
  static nb::object write(std::tuple<First, Rest...> items) {
    return std::apply(
        [](First& first, Rest&... rest) {
          return nb::make_tuple(Result<First>::write(std::move(first)),
                                Result<Rest>::write(std::move(rest))...);
        },
        items);
  }
};

template <std::size_t size>
struct Label {
  constexpr Label(const char (&given)[size]) { std::copy_n(given, size, letters); }
  char letters[size];
};

/// One of the named tuples of ndx/_results.py.
template <Label name, class Fields>
struct Record {
  Fields fields;
};
template <Label name, class... Fields>
Record<name, std::tuple<Fields...>> record(Fields... fields) {
  return {{std::move(fields)...}};
}

template <Label name, class Fields>
struct Result<Record<name, Fields>> {
  static std::string type() { return text("ndx._results.", name.letters); }
  static nb::object write(Record<name, Fields> value) {
    return nb::module_::import_("ndx._results")
        .attr(name.letters)(*Result<Fields>::write(std::move(value.fields)));
  }
};

template <class T>
nb::object object_for(T value) {
  return Result<T>::write(std::move(value));
}

/// Calls `make()`, or else `write(array)` if there is an `out`.
template <class Make, class Write>
Written with_out(const Out& out, Make make, Write write) {
  if (!out) return {make()};
  write(out->array);
  return {{}, out->object};
}

}  // namespace ndx::python
