#include "bridge/dlpack.hpp"

#include "bridge/gil.hpp"
#include "io/dlpack_types.hpp"
#include "ndx/dlpack.hpp"

namespace ndx::python {
namespace {

template <class Managed>
constexpr bool has_version = std::is_same_v<Managed, DLManagedTensorVersioned>;
template <class Managed>
constexpr const char* fresh_name = has_version<Managed> ? "dltensor_versioned" : "dltensor";
template <class Managed>
constexpr const char* used_name =
    has_version<Managed> ? "used_dltensor_versioned" : "used_dltensor";

/// The tensor, unless a receiver has taken it.
template <class Managed>
Managed* tensor_in(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, fresh_name<Managed>) == 0) return nullptr;
  return static_cast<Managed*>(PyCapsule_GetPointer(capsule, fresh_name<Managed>));
}

template <class Managed>
nb::object capsule_of(Managed* tensor) {
  PyObject* capsule = PyCapsule_New(tensor, fresh_name<Managed>, [](PyObject* self) {
    if (auto* unused = tensor_in<Managed>(self)) unused->deleter(unused);
  });
  if (capsule == nullptr) tensor->deleter(tensor);
  return checked(capsule);
}

template <class Managed>
NDArray taken_from(nb::handle capsule, Managed* tensor) {
  NDArray array = from_dlpack(tensor);
  PyCapsule_SetName(capsule.ptr(), used_name<Managed>);
  return array;
}

nb::object ask_for_capsule(nb::handle object, bool to_host) {
  const nb::object give = object.attr("__dlpack__");
  const nb::tuple version = nb::make_tuple(1, 0);
  if (to_host && !object.attr("__dlpack_device__")()[0].equal(nb::int_(int{kDLCPU})))
    return give(nb::arg("max_version") = version,
                nb::arg("dl_device") = nb::make_tuple(int{kDLCPU}, 0));
  try {
    return give(nb::arg("max_version") = version);
  } catch (const nb::python_error& error) {
    // This is how the standard has a receiver find a producer older than 1.0.
    if (!error.matches(PyExc_TypeError)) throw;
  }
  return give();
}

}  // namespace

nb::object export_dlpack(const NDArray& array, void* stream, bool is_versioned, bool is_copy) {
  if (is_versioned) {
    auto* tensor = unlocked_if(!is_on_host(array), [&] { return to_dlpack(array, stream); });
    if (is_copy) tensor->flags |= dlpack_copied_flag;
    return capsule_of(tensor);
  }
  if (!array.is_writable()) {
    refuse(PyExc_BufferError, "__dlpack__",
           "the array is read-only, which DLPack before 1.0 cannot say; ", "pass a copy()");
  }
  return capsule_of(
      unlocked_if(!is_on_host(array), [&] { return to_dlpack_legacy(array, stream); }));
}

NDArray import_dlpack(nb::handle object, bool to_host) {
  const nb::object capsule = ask_for_capsule(object, to_host);
  if (auto* tensor = tensor_in<DLManagedTensorVersioned>(capsule.ptr()))
    return taken_from(capsule, tensor);
  if (auto* tensor = tensor_in<DLManagedTensor>(capsule.ptr()))
    return taken_from(capsule, tensor).read_only();
  refuse(PyExc_BufferError, "from_dlpack", "the __dlpack__ of ", class_name(object), " gave ",
         class_name(capsule), "; it must give an unused DLPack capsule");
}

}  // namespace ndx::python
