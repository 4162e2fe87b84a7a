// New arrays, conversions, and what dtypes are.
#include "ndx/creation.hpp"

#include <cmath>

#include "bridge/dlpack.hpp"
#include "functions/devices.hpp"
#include "functions/families.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/saturate.hpp"
#include "ndx/wrap.hpp"

namespace ndx::python {

NDX_CHOICE(Casting, {"safe", safe}, {"same_kind", same_kind}, {"unsafe", unsafe});

namespace {

using Copying = std::optional<bool>;

/// The array with that dtype and device. `object` is what it came from, and `is_fresh` whether it
/// is a copy of that already.
ArrayResult settled(std::string_view operation, nb::handle object, const NDArray& array,
                    bool is_fresh, MaybeDType dtype, Device device, Copying copy) {
  const bool converts = dtype && *dtype != array.dtype();
  const bool moves = device && *device != array.device();
  if (copy == false && (is_fresh || converts || moves)) {
    fail<ValueError>(operation, "copy is False, but this ", class_name(object), " needs a copy",
                     converts ? " for its dtype"
                     : moves  ? " for its device"
                              : "",
                     "; give copy=None");
  }
  const bool copies = converts || (copy == true && !is_fresh && !moves);
  if (!copies && !moves) return {is_array(object) ? nb::borrow(object) : created_object(array)};
  return {created_object(unlocked_if(is_long(array), [&] {
    return moved_to(device, copies ? array.astype(dtype.value_or(array.dtype())) : array);
  }))};
}

ArrayResult as_array(std::string_view operation, nb::handle object, MaybeDType dtype, Device device,
                     Copying copy) {
  // So that no write to the result changes the number.
  if (is_array(object) && object_of(object).is_number && !copy) copy = true;
  const NDArray array = to_array(object, dtype);
  const detail::Buffer* buffer = detail::Access::buffer(array);
  return settled(operation, object, array,
                 !is_array(object) && buffer != nullptr && !buffer->is_foreign, dtype, device,
                 copy);
}

void define_converting(const Scope& m) {
  m.quick("asarray(obj, dtype=None, device=None, copy=None)",
          "An array of numbers, of nested lists, or over the memory of another library's array.",
          [](nb::handle object, MaybeDType dtype, Device device, Copying copy) {
            return as_array("asarray", object, dtype, device, copy);
          });
  m.quick("array(obj, dtype=None, device=None, copy=True)", "As asarray, but a copy by default.",
          [](nb::handle object, MaybeDType dtype, Device device, Copying copy) {
            return as_array("array", object, dtype, device, copy);
          });
  m.quick("from_dlpack(x, device=None, copy=None)",
          "An array over the memory of an object that has __dlpack__.",
          [](nb::handle x, Device device, Copying copy) {
            const NDArray array =
                is_array(x) ? array_in(x) : import_dlpack(x, device == "cpu" && copy != false);
            if (copy == false && device && *device != array.device())
              refuse(PyExc_BufferError, "from_dlpack", "copy is False, but the array is on ",
                     array.device(), "; give copy=None");
            return settled("from_dlpack", x, array, false, {}, device, copy);
          });
  as_method(m.quick("astype(x, dtype, copy=True, device=None)",
                    "The elements converted. Without `copy`, x itself if it will do.",
                    [](nb::handle x, DType dtype, bool copy, Device device) {
                      ArrayResult result = settled("astype", x, to_array(x), false, dtype, device,
                                                   copy ? Copying(true) : Copying());
                      object_of(result.object).is_number = is_array(x) && object_of(x).is_number;
                      return result;
                    }));
  m.quick("copy(x, order=None)", "A copy, by default in the layout of x.",
          [](nb::handle x, std::optional<Order> order) { return copy_of(x, order); });
  m.def("convert_data_ex(x, dtype)",
        "As astype, but a value out of range becomes the nearest within it.",
        [](In x, DType dtype) { return convert_data_ex(x, dtype); });
  m.def(
      "_from_bytes(data, dtype, shape, order)", "A copy of the elements that tobytes gave.",
      [](In data, DType dtype, const Shape& shape, Order order) {
        const NDArray bytes = data.ravel();
        if (bytes.size() % itemsize(dtype) != 0)
          fail<ValueError>("unpickle", bytes.size(), " bytes are no elements of ", dtype);
        return Created{detail::from_elements(bytes.data<const std::uint8_t>(),
                                             bytes.size() / itemsize(dtype), dtype, shape, order)};
      });
}

NDArray filled(NDArray array, const Value& value) {
  array.assign(value);
  return array;
}

void define_filled(const Scope& m) {
  const auto define = [&](const char* name, const char* doc,
                          NDArray (*make)(const Shape&, DType, Order),
                          NDArray (*make_like)(const NDArray&, MaybeDType)) {
    m.def(text(name, "(shape, dtype=None, order='C', device=None)"), doc,
          [make](const Shape& shape, MaybeDType dtype, Order order, Device device) {
            return Created{made_on(
                device, [&] { return make(shape, dtype.value_or(DType::float64), order); })};
          });
    m.def(text(name, "_like(x, dtype=None, device=None)"),
          text("As ", name, ", with the shape, layout, dtype and device of x.").c_str(),
          [make_like](In x, MaybeDType dtype, Device device) {
            return Created{moved_to(device, make_like(x, dtype))};
          });
  };
  define("empty", "An array whose elements are not initialised.", empty, empty_like);
  define("zeros", "An array of zeros.", zeros, zeros_like);
  define("ones", "An array of ones.", ones, ones_like);
  m.def("full(shape, fill_value, dtype=None, order='C', device=None)",
        "An array of one value, by default in that value's dtype.",
        [](const Shape& shape, const Value& value, MaybeDType dtype, Order order, Device device) {
          if (value.is_huge() && !dtype) refuse_huge("full", value.number());
          return Created{made_on(device, [&] {
            return filled(empty(shape, dtype.value_or(value.dtype()), order), value);
          })};
        });
  m.def("full_like(x, fill_value, dtype=None, device=None)",
        "As full, with the shape, layout, dtype and device of x.",
        [](In x, const Value& value, MaybeDType dtype, Device device) {
          return Created{moved_to(device, filled(empty_like(x, dtype), value))};
        });
  m.def("eye(n_rows, n_cols=None, k=0, dtype=None, device=None)",
        "Ones on diagonal k, and zeros elsewhere.",
        [](Index rows, std::optional<Index> columns, const Scalar& diagonal, MaybeDType dtype,
           Device device) {
          if (std::fmod(diagonal.item<double>(), 1) != 0)
            fail<DTypeError>("eye", "k is ", diagonal, "; give an integer");
          // Any diagonal will do, however far outside.
          const auto k = static_cast<Index>(std::clamp(diagonal.item<double>(), -0x1p62, 0x1p62));
          return made_on(device, [&] {
            return eye(rows, columns.value_or(rows), k, dtype.value_or(DType::float64));
          });
        });
}

void define_sequences(const Scope& m) {
  m.quick(
      "arange(start, stop=None, step=1, dtype=None, device=None)",
      "start, start + step and so on, short of stop. With one number, from 0.",
      [](const Scalar& first, const std::optional<Scalar>& second, const Scalar& step,
         MaybeDType dtype, Device device) {
        const Scalar start = second ? first : 0, stop = second.value_or(first);
        const Unlocked unlocked(
            (stop.item<double>() - start.item<double>()) / step.item<double>() >= Work::long_count);
        return made_on(device, [&] { return arange(start, stop, step, dtype); });
      });
  m.def("linspace(start, stop, num=50, endpoint=True, dtype=None, device=None)",
        "Evenly spaced values from start to stop.",
        [](const Scalar& start, const Scalar& stop, Index count, bool endpoint, MaybeDType dtype,
           Device device) {
          const DType implied = result_type({start, stop, 0.0});
          return made_on(device, [&] {
            return linspace(start, stop, count, dtype.value_or(implied), endpoint);
          });
        });
}

void define_dtype_functions(const Scope& m) {
  m.quick("dtype(name)", "The dtype that a name, a Python type or a NumPy dtype stands for.",
          [](DType dtype) { return dtype; });
  m.quick("finfo(type)", "The limits of a floating dtype, or of a complex one's parts.",
          [](DTypeOf given) {
            const FloatInfo f = finfo(given.dtype);
            return record<"FloatInfo">(f.dtype, f.bits, f.eps, f.max, f.min, f.smallest_normal);
          });
  m.quick("iinfo(type)", "The limits of an integer dtype.", [](DTypeOf given) {
    const IntegerInfo i = iinfo(given.dtype);
    return record<"IntegerInfo">(i.dtype, i.bits, i.max, i.min);
  });
  m.quick(
      "can_cast(from_, to, casting='safe')", "Whether the rule allows the conversion.",
      [](DTypeOf from, DType to, Casting casting) { return can_cast(from.dtype, to, casting); });
  m.quick("promote_types(a, b)", "The smallest dtype to which both convert safely.",
          [](DType a, DType b) { return promote_types(a, b); });
  m.quick("_result_type(dtypes, numbers)", "See result_type.",
          [](const std::vector<DTypeOf>& dtypes, const std::vector<Scalar>& numbers) {
            std::vector<NDArray> arrays;
            arrays.reserve(dtypes.size());
            for (const DTypeOf given : dtypes) arrays.push_back(empty({0}, given.dtype));
            std::vector<Operand> operands(arrays.begin(), arrays.end());
            operands.insert(operands.end(), numbers.begin(), numbers.end());
            return result_type(operands);
          });
}

}  // namespace

void define_creation(const Scope& m) {
  define_converting(m);
  define_filled(m);
  define_sequences(m);
  define_dtype_functions(m);
}

}  // namespace ndx::python
