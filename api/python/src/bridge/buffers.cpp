#include "bridge/buffers.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "base/elements.hpp"
#include "bridge/gil.hpp"
#include "bridge/slots.hpp"
#include "dispatch/touch.hpp"
#include "ndx/creation.hpp"
#include "ndx/wrap.hpp"

namespace ndx::python {
namespace {

/// The codes of Python's struct module. It has none for bfloat16.
constexpr std::pair<DType, const char*> formats[] = {
    {DType::boolean, "?"},    {DType::int8, "b"},       {DType::int16, "h"},
    {DType::int32, "i"},      {DType::int64, "l"},      {DType::uint8, "B"},
    {DType::uint16, "H"},     {DType::uint32, "I"},     {DType::uint64, "L"},
    {DType::float16, "e"},    {DType::float32, "f"},    {DType::float64, "d"},
    {DType::complex64, "Zf"}, {DType::complex128, "Zd"}};

DType dtype_of_format(std::string_view code, Index bytes) {
  const auto is_one_of = [&](std::string_view codes) {
    return code.size() == 1 && codes.find(code) != codes.npos;
  };
  for (const auto& [dtype, own] : formats) {
    // The width of an integer's code depends on the mode, so the item's size decides.
    const bool fits = is_signed_integer(dtype)     ? is_one_of("bhilqn")
                      : is_unsigned_integer(dtype) ? is_one_of("BHILQN")
                                                   : code == own;
    if (fits && itemsize(dtype) == bytes) return dtype;
  }
  fail<DTypeError>("asarray", "no dtype has the buffer's format \"", code,
                   "\"; convert it to numbers of at most 64 bits a part");
}

struct HeldBuffer {
  HeldBuffer() = default;
  HeldBuffer(const HeldBuffer&) = delete;
  HeldBuffer& operator=(const HeldBuffer&) = delete;
  /// It may end on any thread, and after the interpreter.
  ~HeldBuffer() {
    if (view.obj == nullptr || Py_IsInitialized() == 0) return;
    const Locked locked;
    PyBuffer_Release(&view);
  }

  Py_buffer view = {};
};

NDArray copy_of_buffer(const Py_buffer& view, DType dtype, const Shape& shape, bool is_swapped) {
  std::vector<char> bytes(view.len);
  if (PyBuffer_ToContiguous(bytes.data(), const_cast<Py_buffer*>(&view), view.len, 'C') != 0)
    throw nb::python_error();
  const Index part = itemsize(real_dtype(dtype));
  for (auto at = bytes.begin(); is_swapped && at != bytes.end(); at += part)
    std::reverse(at, at + part);
  return detail::from_elements(bytes.data(), view.len / view.itemsize, dtype, shape, Order::c);
}

/// Whether the array lies as a request needs it to.
bool has_layout_for(const NDArray& array, int request) {
  const auto asks = [&](int flags) { return (request & flags) == flags; };
  const bool is_c = array.is_contiguous(Order::c), is_f = array.is_contiguous(Order::f);
  if (asks(PyBUF_ANY_CONTIGUOUS)) return is_c || is_f;
  if (asks(PyBUF_F_CONTIGUOUS)) return is_f;
  return is_c || (asks(PyBUF_STRIDES) && !asks(PyBUF_C_CONTIGUOUS));
}

int lend_buffer(PyObject* self, Py_buffer* view, int request) {
  view->obj = nullptr;
  return guarded(-1, [&] {
    const NDArray& array = array_in(self);
    const auto deny = [&](const auto&... reason) {
      refuse(PyExc_BufferError, "buffer", reason...);
    };
    const auto* format =
        std::ranges::find(formats, array.dtype(), &std::pair<DType, const char*>::first);
    if (format == std::end(formats))
      deny("Python has no format for ", array.dtype(), "; use DLPack, or astype");
    if (!is_on_host(array) && array.device() != "cpu")
      deny("the array is on ", array.device(), "; use to_host()");
    const bool is_writable = array.is_writable() && !object_of(self).is_number;
    if ((request & PyBUF_WRITABLE) != 0 && !is_writable)
      deny("the array is read-only; use a copy()");
    if (!has_layout_for(array, request))
      deny("the array is not contiguous in the order that is wanted; use a copy()");
    std::byte* first = exposed_bytes("buffer", array, is_writable ? to_writes : to_reads);
    const Index width = itemsize(array.dtype());
    auto strides = std::make_unique<Shape>(array.strides());
    for (Index& stride : *strides) stride *= width;
    const bool has_shape = (request & PyBUF_ND) != 0;
    *view = {.buf = first != nullptr ? static_cast<void*>(first) : self,
             .obj = Py_NewRef(self),
             .len = array.size() * width,
             .itemsize = width,
             .readonly = is_writable ? 0 : 1,
             .ndim = has_shape ? array.rank() : 1,
             .format = (request & PyBUF_FORMAT) != 0 ? const_cast<char*>(format->second) : nullptr,
             .shape = has_shape ? const_cast<Index*>(array.shape().begin()) : nullptr,
             .strides = (request & PyBUF_STRIDES) == PyBUF_STRIDES ? strides->begin() : nullptr,
             .suboffsets = nullptr,
             .internal = strides.release()};
    return 0;
  });
}

void end_loan(PyObject*, Py_buffer* view) { delete static_cast<Shape*>(view->internal); }

}  // namespace

std::optional<NDArray> from_buffer(nb::handle object, bool may_copy) {
  if (PyObject_CheckBuffer(object.ptr()) == 0) return std::nullopt;
  // The buffer of a masked array lacks the mask, and NumPy gives a date as its bytes.
  if (is_masked(object) || class_name(object) == std::string_view("numpy.datetime64") ||
      class_name(object) == std::string_view("numpy.timedelta64")) {
    fail<DTypeError>("asarray", "ndx has no arrays like a ", class_name(object),
                     "; convert it with filled() or astype()");
  }
  const auto held = std::make_shared<HeldBuffer>();
  const Py_buffer& view = held->view;
  if (PyObject_GetBuffer(object.ptr(), &held->view, PyBUF_RECORDS_RO) != 0) {
    // As for bfloat16 and for memory on a GPU, which DLPack may still give.
    if (!nb::hasattr(object, "__dlpack__")) throw nb::python_error();
    PyErr_Clear();
    return std::nullopt;
  }
  std::string_view code = view.format != nullptr ? view.format : "B";
  const bool is_swapped = std::endian::native == std::endian::little
                              ? code.starts_with('>') || code.starts_with('!')
                              : code.starts_with('<');
  code.remove_prefix(std::min(code.find_first_not_of("@=<>!^"), code.size()));
  const DType dtype = dtype_of_format(code, view.itemsize);
  Shape shape, strides;
  bool can_share =
      !is_swapped && reinterpret_cast<std::uintptr_t>(view.buf) % itemsize(real_dtype(dtype)) == 0;
  for (int axis = 0; axis < view.ndim; ++axis) {
    shape.push_back(view.shape[axis]);
    if (view.strides == nullptr) continue;
    strides.push_back(view.strides[axis] / view.itemsize);
    can_share = can_share && view.strides[axis] % view.itemsize == 0;
  }
  if (!can_share)
    return may_copy ? std::optional(copy_of_buffer(view, dtype, shape, is_swapped)) : std::nullopt;
  if (view.strides == nullptr) strides = contiguous_strides(shape);
  const NDArray array = wrap(view.buf, dtype, shape, strides, held);
  return view.readonly != 0 ? array.read_only() : array;
}

Slots buffer_slots() {
  return {slot(Py_bf_getbuffer, lend_buffer), slot(Py_bf_releasebuffer, end_loan)};
}

}  // namespace ndx::python
