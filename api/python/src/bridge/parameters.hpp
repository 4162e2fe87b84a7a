// How a Python object becomes an argument of a C++ function, and what the stubs call its type.
#pragma once

#include <concepts>
#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "bridge/conversion.hpp"

namespace ndx::python {

/// Where an argument stands, for errors.
struct Place {
  /// A TypeError.
  [[noreturn]] void reject(nb::handle given) const;

  std::string function, name, type;
};

/// Has `type()`, and `read(object, place)`.
template <class T>
struct Parameter;

#define NDX_PARAMETER(T, annotation)                 \
  template <>                                        \
  struct Parameter<T> {                              \
    static std::string type() { return annotation; } \
    static T read(nb::handle, const Place&);         \
  }

/// An array that the call writes, so that no copy will do.
struct Target {
  NDArray array;
  nb::handle object;
};
using Out = std::optional<Target>;

/// A dtype, or that of an array.
struct DTypeOf {
  DType dtype;
};

NDX_PARAMETER(NDArray, "ndx.typing.ArrayLike");
NDX_PARAMETER(Value, "ndx.typing.ArrayLike");
NDX_PARAMETER(Target, "ndx.typing.Shareable");
NDX_PARAMETER(Scalar, "ndx.typing.Number");
NDX_PARAMETER(DType, "ndx.typing.DTypeLike");
NDX_PARAMETER(DTypeOf, "ndx.typing.DTypeLike | NDArray");
NDX_PARAMETER(Shape, "ndx.typing.Sizes");
NDX_PARAMETER(Axes, "ndx.typing.Sizes | None");
NDX_PARAMETER(bool, "bool");
NDX_PARAMETER(char, "str");
NDX_PARAMETER(int, "typing.SupportsIndex");
NDX_PARAMETER(Index, "typing.SupportsIndex");
NDX_PARAMETER(std::uint64_t, "typing.SupportsIndex");
NDX_PARAMETER(double, "typing.SupportsFloat");
NDX_PARAMETER(std::string, "str");
NDX_PARAMETER(std::filesystem::path, "ndx.typing.Path");
NDX_PARAMETER(nb::handle, "typing.Any");

/// Has the `name` of a class that nanobind binds, or of an enumeration its `names`.
template <class T>
struct Spelling;

#define NDX_CLASS(T, python_name)                    \
  template <>                                        \
  struct Spelling<T> {                               \
    static constexpr const char* name = python_name; \
  }
#define NDX_CHOICE(T, ...)                                              \
  template <>                                                           \
  struct Spelling<T> {                                                  \
    using enum T;                                                       \
    static constexpr std::pair<const char*, T> names[] = {__VA_ARGS__}; \
  }

template <class T>
concept Bound = requires {
  Spelling<T>::name;
};
template <class T>
concept Choice = requires {
  Spelling<T>::names;
};

NDX_CHOICE(Order, {"C", c}, {"F", f});

template <Bound T>
struct Parameter<T> {
  static std::string type() { return Spelling<T>::name; }
  static T& read(nb::handle object, const Place& place) {
    if (!nb::isinstance<T>(object) || !nb::inst_ready(object)) place.reject(object);
    return *nb::inst_ptr<T>(object);
  }
};

template <Choice T>
struct Parameter<T> {
  static std::string listed() {
    std::string all;
    for (const auto& entry : Spelling<T>::names)
      all += text(all.empty() ? "'" : ", '", entry.first, "'");
    return all;
  }
  static std::string type() { return text("typing.Literal[", listed(), "]"); }
  static T read(nb::handle object, const Place& place) {
    if (!PyUnicode_Check(object.ptr())) place.reject(object);
    for (const auto& entry : Spelling<T>::names) {
      if (PyUnicode_CompareWithASCIIString(object.ptr(), entry.first) == 0) return entry.second;
    }
    const std::string given = Parameter<std::string>::read(object, place);
    fail<ValueError>(place.function, place.name, " is '", given, "'; give one of ", listed());
  }
};

template <class T>
struct Parameter<std::optional<T>> {
  static std::string type() {
    const std::string own = Parameter<T>::type();
    return own.ends_with("| None") ? own : own + " | None";
  }
  static std::optional<T> read(nb::handle object, const Place& place) {
    if (object.is_none()) return std::nullopt;
    return Parameter<T>::read(object, place);
  }
};

/// The items of a sequence that is no text.
nb::tuple items_in(nb::handle, const Place&);

template <class T>
struct Parameter<std::vector<T>> {
  static std::string type() { return text("collections.abc.Sequence[", Parameter<T>::type(), "]"); }
  static std::vector<T> read(nb::handle object, const Place& place) {
    std::vector<T> all;
    for (const nb::handle item : items_in(object, place))
      all.push_back(Parameter<T>::read(item, place));
    return all;
  }
};

template <class T>
struct Parameter<std::pair<T, T>> {
  static std::string type() { return Parameter<std::vector<T>>::type(); }
  static std::pair<T, T> read(nb::handle object, const Place& place) {
    const std::vector<T> both = Parameter<std::vector<T>>::read(object, place);
    if (both.size() != 2)
      fail<ValueError>(place.function, place.name, " has ", both.size(), " items; give two");
    return {both[0], both[1]};
  }
};

template <class T>
struct Parameter<std::map<std::string, T>> {
  static std::string type() {
    return text("collections.abc.Mapping[str, ", Parameter<T>::type(), "]");
  }
  static std::map<std::string, T> read(nb::handle object, const Place& place) {
    if (!nb::hasattr(object, "keys")) place.reject(object);
    std::map<std::string, T> all;
    for (const nb::handle key : nb::list(object.attr("keys")()))
      all.emplace(Parameter<std::string>::read(key, place), Parameter<T>::read(object[key], place));
    return all;
  }
};

/// The first that does not reject the object.
template <class First, class Second>
struct Parameter<std::variant<First, Second>> {
  static std::string type() {
    return text(Parameter<First>::type(), " | ", Parameter<Second>::type());
  }
  static std::variant<First, Second> read(nb::handle object, const Place& place) {
    try {
      return std::variant<First, Second>(std::in_place_index<0>,
                                         Parameter<First>::read(object, place));
    } catch (const Refusal&) {
      return std::variant<First, Second>(std::in_place_index<1>,
                                         Parameter<Second>::read(object, place));
    }
  }
};

/// What an argument adds to the work of a call.
/// \{
inline void weigh(Work&, const auto&) {}
inline void weigh(Work& work, const NDArray& array) { work.multiply(array); }
inline void weigh(Work& work, const Value& value) { value.add_to(work); }
inline void weigh(Work& work, const Target& target) { work.broadcast(target.array); }
inline void weigh(Work& work, const std::filesystem::path&) { work.multiply(Work::long_count); }
inline void weigh(Work& work, const Shape& shape) {
  for (const Index size : shape) work.multiply(size);
}
/// A count may be that of both rows and columns.
inline void weigh(Work& work, const Index& count) { weigh(work, Shape{count, count}); }
inline void weigh(Work& work, const std::vector<NDArray>& arrays) {
  Index total = 0;
  for (const NDArray& array : arrays) total += is_long(array) ? Work::long_count : array.size();
  work.multiply(total);
}
template <class T>
void weigh(Work& work, const std::optional<T>& given) {
  if (given) weigh(work, *given);
}
/// \}

}  // namespace ndx::python
