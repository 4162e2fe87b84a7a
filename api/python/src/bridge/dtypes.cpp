#include "bridge/dtypes.hpp"

#include <algorithm>

#include "base/elements.hpp"
#include "bridge/scope.hpp"

namespace ndx::python {

struct DTypeObject {
  DType dtype;
};
NDX_CLASS(DTypeObject, "ndx._core.DType");

namespace {

PyObject* dtype_objects[dtype_count];

/// In the module, where `bool` would hide Python's from the stubs.
std::string attribute_name(DType dtype) { return dtype == DType::boolean ? "bool_" : text(dtype); }

char kind_of(DType dtype) {
  if (is_inexact(dtype)) return is_complex(dtype) ? 'c' : 'f';
  return is_signed_integer(dtype) ? 'i' : is_unsigned_integer(dtype) ? 'u' : 'b';
}

}  // namespace

nb::object dtype_object(DType dtype) { return nb::borrow(dtype_objects[static_cast<int>(dtype)]); }

std::optional<DType> dtype_named_by(nb::handle object) {
  if (const auto* found = std::ranges::find(dtype_objects, object.ptr());
      found != std::end(dtype_objects))
    return static_cast<DType>(found - dtype_objects);
  const nb::object named =
      nb::isinstance<nb::str>(object)
          ? nb::borrow(object)
          : nb::getattr(object, object.is_type() ? "__name__" : "name", nb::none());
  if (!nb::isinstance<nb::str>(named)) return std::nullopt;
  const auto is = [&](const std::string& name) {
    return PyUnicode_CompareWithASCIIString(named.ptr(), name.c_str()) == 0;
  };
  constexpr std::pair<const char*, DType> others[] = {
      {"int", DType::int64},      {"float", DType::float64}, {"complex", DType::complex128},
      {"double", DType::float64}, {"d", DType::float64},     {"f", DType::float32},
      {"longlong", DType::int64}};
  for (const auto& [name, dtype] : others) {
    if (is(name)) return dtype;
  }
  for (int id = 0; id < dtype_count; ++id) {
    const auto dtype = static_cast<DType>(id);
    // The last is NumPy's short form, such as "f4", which for two bytes means float16.
    if (is(text(dtype)) || is(attribute_name(dtype)) || is(text(kind_of(dtype), itemsize(dtype))))
      return dtype;
  }
  return std::nullopt;
}

void define_dtypes(nb::module_& module) {
  using Self = const DTypeObject&;
  Scope type(nb::class_<DTypeObject>(module, "DType",
                                     "The type of an array's elements, such as ndx.float32."));
  for (int id = 0; id < dtype_count; ++id) {
    const auto dtype = static_cast<DType>(id);
    dtype_objects[id] = nb::cast(DTypeObject{dtype}).release().ptr();
    module.attr(attribute_name(dtype).c_str()) = dtype_object(dtype);
  }
  type.property("name", "Such as 'float32'.", [](Self self) { return text(self.dtype); });
  type.property("kind", "NumPy's letter: b, i, u, f or c.",
                [](Self self) { return text(kind_of(self.dtype)); });
  type.property("itemsize", "The bytes in one element.",
                [](Self self) { return itemsize(self.dtype); });
  type.quick("__str__(self)", "Its name.", [](Self self) { return text(self.dtype); });
  type.quick("__repr__(self)", "Its name in the package.",
             [](Self self) { return text("ndx.", self.dtype); });
  type.quick("__reduce__(self)", "Pickles it by name.",
             [](Self self) { return attribute_name(self.dtype); });
  type.quick("__hash__(self)", "That of its name.",
             [](Self self) { return Index{nb::hash(nb::str(text(self.dtype).c_str()))}; });
  type.quick("__eq__(self, other)", "Whether the other names the same dtype.",
             [](Self self, nb::handle other) { return dtype_named_by(other) == self.dtype; });
  type.quick(
      "__call__(self, value=0)", "The value as an array of this dtype.",
      [](Self self, nb::handle value) { return to_array(value, self.dtype).astype(self.dtype); });
}

}  // namespace ndx::python
