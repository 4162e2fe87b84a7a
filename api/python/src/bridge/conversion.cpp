#include "bridge/conversion.hpp"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "base/scalar.hpp"
#include "bridge/buffers.hpp"
#include "bridge/dlpack.hpp"
#include "ndx/creation.hpp"
#include "ndx/joining.hpp"

namespace ndx::python {
namespace {

bool is_nesting(nb::handle object) {
  PyObject* raw = object.ptr();
  return PyList_Check(raw) || PyTuple_Check(raw) || PyRange_Check(raw);
}

/// The array of an object that is one as a whole, copied only if it must be.
std::optional<NDArray> whole_array(nb::handle object) {
  if (is_array(object)) return array_in(object);
  if (std::optional<NDArray> array = from_buffer(object, true)) return array;
  if (nb::hasattr(object, "__dlpack__")) return import_dlpack(object);
  if (!nb::hasattr(object, "__array__")) return std::nullopt;
  return from_buffer(object.attr("__array__")(), true);
}

/// Reads nested sequences of numbers and arrays in C order.
class Nest {
public:
  explicit Nest(std::optional<DType> wanted) : wanted_(wanted) {}

  void read(nb::handle object, std::size_t depth) {
    if (is_number(object)) return add_number(object, depth);
    if (is_nesting(object)) return read_sequence(object, depth);
    if (const std::optional<NDArray> array = whole_array(object))
      return add_array(*array, is_array(object), depth);
    PyObject* raw = object.ptr();
    if (PyFloat_Check(raw) || PyComplex_Check(raw)) return add_number(object, depth);
    if (PySequence_Check(raw) != 0 && !PyUnicode_Check(raw)) return read_sequence(object, depth);
    refuse(PyExc_TypeError, "asarray", "an object of type ", class_name(object),
           " makes no array; give numbers, lists of them, or an array of numbers");
  }

  NDArray finish() const {
    const DType dtype = wanted_ ? *wanted_ : found_dtype();
    std::vector<std::byte> bytes(numbers_.size() * itemsize(dtype));
    for (std::size_t k = 0; k < numbers_.size(); ++k) {
      // As in arithmetic, a float that is too large becomes infinite.
      if (!is_inexact(dtype) || is_complex(numbers_[k].dtype()) > is_complex(dtype))
        require_number_fits("asarray", numbers_[k], dtype);
      numbers_[k].store(&bytes[k * itemsize(dtype)], dtype);
    }
    const auto count = static_cast<Index>(numbers_.size());
    NDArray numbers = detail::from_elements(bytes.data(), count, dtype,
                                            arrays_.empty() ? shape_ : Shape{count}, Order::c);
    if (arrays_.empty()) return numbers;
    std::vector<NDArray> parts;
    Index done = 0;
    for (const auto& [numbers_before, array] : arrays_) {
      if (numbers_before > done)
        parts.push_back(numbers(range(std::exchange(done, numbers_before), numbers_before)));
      parts.push_back((array.dtype() == dtype ? array : array.astype(dtype)).ravel());
    }
    if (count > done) parts.push_back(numbers(range(done, count)));
    return concat(parts).reshape(shape_);
  }

private:
  [[noreturn]] void refuse_ragged(std::size_t depth) const {
    fail<ShapeError>("asarray", "the items at depth ", depth,
                     " differ in shape, where the first make ", shape_,
                     "; make the rows equally long");
  }

  void note_size(std::size_t depth, Index size) {
    if (!has_rank_) return shape_.push_back(size);
    if (depth >= shape_.size() || shape_[depth] != size) refuse_ragged(depth);
  }

  void note_end(std::size_t depth) {
    if (std::exchange(has_rank_, true) && depth != shape_.size()) refuse_ragged(depth);
  }

  void note_dtype(DType dtype) {
    if (found_ != dtype) found_ = found_ ? promote_types(*found_, dtype) : dtype;
  }

  void read_sequence(nb::handle object, std::size_t depth) {
    // A tuple, since reading an item may run code that changes a list.
    const auto items = nb::borrow<nb::tuple>(checked(PySequence_Tuple(object.ptr())));
    note_size(depth, static_cast<Index>(items.size()));
    if (items.empty()) note_end(depth + 1);
    for (const nb::handle item : items) read(item, depth + 1);
  }

  void add_number(nb::handle object, std::size_t depth) {
    note_end(depth);
    const Scalar& number = numbers_.emplace_back(number_in(object));
    const bool is_large = number.dtype() == DType::uint64 || is_huge(object, number);
    if (is_large && (!large_ || large_->dtype() == DType::uint64)) large_ = number;
    note_dtype(is_large ? DType::int64 : number.dtype());
  }

  void add_array(const NDArray& array, bool is_ours, std::size_t depth) {
    for (const Index size : array.shape()) note_size(depth++, size);
    note_end(depth);
    note_dtype(array.dtype());
    if (array.rank() == 0 && !is_ours) {
      numbers_.push_back(only_number("asarray", array));
    } else {
      arrays_.emplace_back(numbers_.size(), array);
    }
  }

  DType found_dtype() const {
    if (!large_ || is_inexact(*found_)) return found_.value_or(DType::float64);
    if (large_->dtype() != DType::uint64) refuse_huge("asarray", *large_);
    return DType::uint64;
  }

  std::optional<DType> wanted_, found_;
  std::optional<Scalar> large_;  // an int that int64 cannot hold
  Shape shape_;
  bool has_rank_ = false;
  std::vector<Scalar> numbers_;
  std::vector<std::pair<Index, NDArray>> arrays_;  // each with the count of the numbers before it
};

}  // namespace

bool is_array_like(nb::handle object) {
  PyObject* raw = object.ptr();
  if (is_array(object) || is_number(object) || is_nesting(object) || PyFloat_Check(raw))
    return true;
  if (PyBytes_Check(raw) || PyByteArray_Check(raw) || PyUnicode_Check(raw) || PyType_Check(raw))
    return false;
  // NumPy's way for a class to ask for the operator.
  if (nb::getattr(object.type(), "__array_ufunc__", nb::bool_(true)).is_none() || is_masked(object))
    return false;
  return PyObject_CheckBuffer(raw) != 0 || nb::hasattr(object, "__dlpack__") ||
         nb::hasattr(object, "__array__");
}

std::optional<NDArray> shared_array(nb::handle object) {
  if (is_array(object)) return array_in(object);
  if (PyObject_CheckBuffer(object.ptr()) != 0) return from_buffer(object, false);
  if (nb::hasattr(object, "__dlpack__")) return import_dlpack(object);
  return std::nullopt;
}

NDArray to_array(nb::handle object, std::optional<DType> dtype) {
  if (!is_number(object) && !is_nesting(object)) {
    if (std::optional<NDArray> array = whole_array(object)) return std::move(*array);
  }
  Nest nest(dtype);
  nest.read(object, 0);
  return nest.finish();
}

}  // namespace ndx::python
