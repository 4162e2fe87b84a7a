// The attributes of an array, and those of its methods that are no functions too.
#include <cstdint>

#include "bridge/dlpack.hpp"
#include "dispatch/touch.hpp"
#include "functions/devices.hpp"
#include "functions/families.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/dlpack.hpp"
#include "ndx/print.hpp"
#include "ndx/products.hpp"
#include "ndx/wrap.hpp"

namespace ndx::python {
namespace {

void define_attributes(const Scope& type) {
  type.property("shape", "The size of each axis.", [](In self) -> Shape { return self.shape(); });
  type.property("strides", "The step along each axis, in elements and not in bytes.",
                [](In self) -> Shape { return self.strides(); });
  type.property("ndim", "The number of axes.", [](In self) { return self.rank(); });
  type.property("size", "The number of elements.", [](In self) { return self.size(); });
  type.property("dtype", "The type of every element.", [](In self) { return self.dtype(); });
  type.property("itemsize", "The bytes in one element.",
                [](In self) { return itemsize(self.dtype()); });
  type.property("nbytes", "The bytes in all of them.",
                [](In self) { return self.size() * itemsize(self.dtype()); });
  type.property("device", "'cpu', or the backend in whose memory it is.",
                [](In self) { return self.device(); });
  type.property("is_view", "Whether the elements are another array's or library's.",
                [](In self) { return self.is_view(); });
  type.property("is_writable", "False for broadcast views and read-only memory.",
                [](In self) { return self.is_writable(); });
  type.property("T", "The view with the axes reversed.", [](In self) { return self.transpose(); });
  type.property("mT", "The view with the last two axes exchanged.",
                [](In self) { return matrix_transpose(self); });
  type.property("real", "The real part, as a view.", [](In self) { return real(self); });
  type.property("imag", "The imaginary part: a view, or read-only zeros.",
                [](In self) { return imag(self); });
}

/// What NumPy's methods take as one sequence or as several arguments.
nb::object one_or_all(const nb::args& given) {
  return given.size() == 1 ? nb::borrow(given[0]) : nb::object(given);
}

void define_listed_views(nb::handle type) {
  nb::cpp_function_def(
      [](nb::handle self, const nb::args& sizes, nb::handle order) {
        static const Place shape_place{"reshape", "shape", "integers"},
            order_place{"reshape", "order", "'C' or 'F'"};
        const NDArray x = to_array(self);
        const Shape shape = Parameter<Shape>::read(one_or_all(sizes), shape_place);
        const Order read_in =
            order.is_none() ? Order::c : Parameter<Order>::read(order, order_place);
        const bool may_be_long = is_long(x) && !x.is_contiguous(read_in);
        return array_object(
            apart_from(self, unlocked_if(may_be_long, [&] { return x.reshape(shape, read_in); })));
      },
      nb::scope(type), nb::name("reshape"), nb::is_method(), nb::arg("shape"),
      nb::arg("order") = nb::none(),
      nb::sig("def reshape(self, *shape: ndx.typing.Sizes, order: typing.Literal['C', 'F'] | None "
              "= None) -> NDArray"),
      "The same elements in another shape: a view if the strides allow, else a copy.");
  nb::cpp_function_def(
      [](nb::handle self, const nb::args& axes) {
        static const Place place{"transpose", "axes", "integers"};
        const Axes order =
            axes.empty() ? Axes(all) : Parameter<Axes>::read(one_or_all(axes), place);
        const NDArray x = to_array(self);
        return array_object(apart_from(self, order.is_all() ? x.transpose() : x.permute(order)));
      },
      nb::scope(type), nb::name("transpose"), nb::is_method(),
      nb::sig("def transpose(self, *axes: ndx.typing.Sizes | None) -> NDArray"),
      "The view with the axes in that order, or reversed.");
}

nb::bytes bytes_in(const NDArray& array, Order order) {
  auto bytes = nb::borrow<nb::bytes>(
      checked(PyBytes_FromStringAndSize(nullptr, array.size() * itemsize(array.dtype()))));
  const Unlocked unlocked(is_long(array));
  touch("tobytes", array, Use::read);
  wrap(static_cast<void*>(PyBytes_AS_STRING(bytes.ptr())), array.dtype(), array.shape(),
       contiguous_strides(array.shape(), order))
      .assign(array.to_host());
  return bytes;
}

nb::object recipe_of(nb::handle self) {
  const NDArray array = to_array(self);
  if (is_array(self) && object_of(self).is_number)
    return nb::make_tuple(nb::module_::import_("operator").attr("getitem"),
                          nb::make_tuple(created_object(array), nb::tuple()));
  const Order order =
      array.is_contiguous(Order::f) && !array.is_contiguous(Order::c) ? Order::f : Order::c;
  return nb::make_tuple(
      nb::module_::import_("ndx").attr("_restore"),
      object_for(std::tuple(bytes_in(array, order), text(array.dtype()), array.shape(), order)));
}

void define_conversions(const Scope& type) {
  type.quick("item(self)", "The only element, as a Python number.", [](In self) {
    if (self.size() != 1)
      fail<ValueError>("item", "shape ", self.shape(), " has ", self.size(),
                       " elements, not one; index or reduce it");
    return only_number("item", self);
  });
  type.quick("tolist(self)", "The elements as nested lists of Python numbers.",
             [](In self) { return nested_lists(self); });
  type.quick("tobytes(self, order='C')", "A copy of the elements' bytes.",
             [](In self, Order order) { return bytes_in(self, order); });
  type.quick("__complex__(self)", "The only element.", [](In self) {
    return Scalar(constant_in("complex", self).item<std::complex<double>>());
  });
  type.quick("__round__(self, ndigits=None)", "As for Python's numbers; an int without `ndigits`.",
             [](In self, MaybeAxis digits) {
               if (digits) return array_object(round(self, *digits));
               return nb::module_::import_("builtins")
                   .attr("round")(number_object(only_number("round", self)));
             });
  type.quick("__format__(self, specification)", "Rank 0 formats as a number.",
             [](In self, const std::string& specification) {
               if (specification.empty()) return to_string(self);
               const nb::object number = number_object(only_number("format", self));
               return std::string(
                   nb::str(checked(PyObject_Format(number.ptr(), text_object(specification).ptr())))
                       .c_str());
             });
  type.quick("__copy__(self)", "A copy.", [](nb::handle self) { return copy_of(self, {}); });
  type.quick("__deepcopy__(self, memo)", "A copy.",
             [](nb::handle self, nb::handle) { return copy_of(self, {}); });
  type.quick("copy(self, order='C')", "A contiguous copy.",
             [](nb::handle self, Order order) { return copy_of(self, order); });
  type.quick("__reduce__(self)", "Pickles a copy of the elements.",
             [](nb::handle self) { return recipe_of(self); });
}

using Pair = const std::optional<std::pair<int, int>>&;

nb::object lend_by_dlpack(In self, std::optional<Index> stream, Pair max_version, Pair dl_device,
                          std::optional<bool> copy) {
  constexpr std::pair host(1, 0);
  const auto wanted = dl_device.value_or(dlpack_device(self));
  // A device that cannot lend its memory has the host for its DLPack device.
  const bool must_move = wanted == host && self.device() != "cpu";
  if ((wanted != host && wanted != dlpack_device(self)) || (must_move && copy == false)) {
    refuse(PyExc_BufferError, "__dlpack__", "the array is on ", self.device(), ", not on device (",
           wanted.first, ", ", wanted.second, "); move it first");
  }
  if (stream && wanted == host && *stream != -1)
    fail<ValueError>("__dlpack__", "the host has no stream ", *stream, "; give None");
  const NDArray lent = unlocked_if(is_long(self) && (must_move || copy == true), [&] {
    return must_move ? self.to_host() : copy == true ? self.copy() : self;
  });
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the standard passes a stream as an integer
  void* const handle = stream > 0 ? reinterpret_cast<void*>(*stream) : nullptr;
  return export_dlpack(lent, handle, max_version && max_version->first >= 1,
                       must_move || copy == true);
}

void define_exchange(const Scope& type) {
  type.quick(
      "__dlpack__(self, stream=None, max_version=None, dl_device=None, copy=None)",
      "A DLPack capsule over the array's memory.",
      [](In self, std::optional<Index> stream, Pair version, Pair device,
         std::optional<bool> copy) { return lend_by_dlpack(self, stream, version, device, copy); });
  type.quick("__dlpack_device__(self)", "DLPack's type and number of its device.",
             [](In self) { return std::tuple<int, int>(dlpack_device(self)); });
  type.quick("__array_namespace__(self, api_version=None)", "The package ndx.",
             [](In, const std::optional<std::string>& version) -> nb::object {
               for (const char* known : {"2021.12", "2022.12", "2023.12", "2024.12", "2025.12"}) {
                 if (version.value_or(known) == known) return nb::module_::import_("ndx");
               }
               fail<ValueError>("__array_namespace__", "there is no version '", *version,
                                "' here; ask for '2025.12'");
             });
  type.def("to_device(self, device, stream=None)", "The array on that device: itself, or a copy.",
           [](In self, const std::string& device, std::optional<Index> stream) {
             if (stream)
               fail<ValueError>("to_device", "the stream is ", *stream,
                                ", but ndx orders its own work; give None");
             return moved_to(device, self);
           });
  type.def("to_host(self)", "The array in the host's memory: itself, or a copy.",
           [](In self) { return self.to_host(); });
}

}  // namespace

void define_members() {
  const Scope type = array_methods();
  define_attributes(type);
  define_listed_views(type.object());
  define_conversions(type);
  define_exchange(type);
  type.quick("is_contiguous(self, order='C')",
             "Whether the elements lie next to each other in that order.",
             [](In self, Order order) { return self.is_contiguous(order); });
  type.quick("read_only(self)", "A view through which nothing can be written.",
             [](In self) { return self.read_only(); });
  type.def("flatten(self, order='C')", "A copy of the elements as a vector.",
           [](In self, Order order) { return self.flatten(order); });
  type.def("fill(self, value)", "Writes the value to every element.",
           [](In self, const Value& value) { self.assign(value); });
}

}  // namespace ndx::python
