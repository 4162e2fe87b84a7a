// The array as a container: subscripts, length and iteration.
#include "bridge/subscripts.hpp"

#include <span>

#include "bridge/conversion.hpp"
#include "bridge/slots.hpp"
#include "ndx/logic.hpp"
#include "ndx/reductions.hpp"
#include "ndx/selection.hpp"

namespace ndx::python {
namespace {

using Items = std::span<PyObject* const>;

Items items_of(PyObject* const& key) {
  if (!PyTuple_Check(key)) return {&key, 1};
  return {&PyTuple_GET_ITEM(key, 0), static_cast<std::size_t>(PyTuple_GET_SIZE(key))};
}

/// Beyond 64 bits it is clipped, and so stays out of range.
Index index_in(PyObject* object) {
  int overflow = 0;
  const Index index = PyLong_AsLongAndOverflow(object, &overflow);
  if (index == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return overflow != 0 ? overflow * std::numeric_limits<Index>::max() : index;
}

Range range_in(PyObject* object) {
  const auto& slice = *reinterpret_cast<PySliceObject*>(object);
  Range range;
  if (slice.start != Py_None) range.start = index_in(slice.start);
  if (slice.stop != Py_None) range.stop = index_in(slice.stop);
  if (slice.step != Py_None) range.step = index_in(slice.step);
  return range;
}

/// Makes the subscript in `place`. False for a mask or an array of indices.
[[gnu::always_inline]] inline bool read_subscript(PyObject* item, Subscript* place) {
  if (PyLong_CheckExact(item)) return new (place) Subscript(index_in(item)), true;
  if (PySlice_Check(item)) return new (place) Subscript(range_in(item)), true;
  if (item == Py_None) return new (place) Subscript(new_axis), true;
  if (item == Py_Ellipsis) return new (place) Subscript(ellipsis), true;
  const bool is_integer_like =
      is_array(item)
          ? array_in(item).rank() == 0 && is_integer(array_in(item).dtype())
          : PyIndex_Check(item) != 0 && !PyBool_Check(item) && !nb::hasattr(item, "__len__");
  if (is_integer_like) new (place) Subscript(index_in(item));
  return is_integer_like;
}

/// The subscripts of a key that has nothing else, kept off the heap.
class BasicKey {
public:
  explicit BasicKey(Items items) {
    if (items.size() > capacity)
      fail<IndexError>("index", items.size(), " subscripts; an array has at most ", max_rank,
                       " axes");
    while (count_ < items.size() && read_subscript(items[count_], &list_[count_])) ++count_;
    is_whole_ = count_ == items.size();
  }

  explicit operator bool() const { return is_whole_; }
  std::span<const Subscript> subscripts() const { return {list_, count_}; }
  /// Whether it is one integer for each axis.
  bool names_element_of(const NDArray& array) const {
    return count_ == array.shape().size() &&
           std::ranges::all_of(subscripts(), [](const Subscript& each) {
             return each.kind == Subscript::Kind::index;
           });
  }

private:
  static constexpr std::size_t capacity = 2 * max_rank + 1;

  union {
    Subscript list_[capacity];
  };
  std::size_t count_ = 0;
  bool is_whole_;
};

NDArray indices_in(PyObject* item) {
  if (!is_array_like(item) || PyFloat_Check(item)) {
    fail<IndexError>("index", "a subscript is of type ", class_name(item),
                     "; give integers, slices, None, ..., or arrays of integers or booleans");
  }
  const NDArray indices = to_array(item);
  return indices.size() == 0 && (PyList_Check(item) || PyTuple_Check(item))
             ? indices.astype(DType::int64)
             : indices;
}

/// A key with masks or arrays of indices.
struct AdvancedKey {
  AdvancedKey(const NDArray& array, Items items) {
    work.multiply(array);
    for (PyObject* item : items) {
      Subscript subscript = all;
      if (read_subscript(item, &subscript)) {
        selectors.emplace_back(subscript);
      } else {
        work.multiply(selectors.emplace_back(indices_in(item)).arrays()[0]);
      }
    }
  }

  /// As in NumPy, whatever is wrong with the key is an IndexError.
  NDArray select(const NDArray& array) const {
    try {
      const Unlocked unlocked(work.is_long());
      return Selection(array, selectors);
    } catch (const ShapeError& error) {
      throw IndexError(error.what());
    } catch (const DTypeError& error) {
      throw IndexError(error.what());
    }
  }

  void assign(const NDArray& array, const Value& values) const {
    try {
      const Unlocked unlocked(work.is_long());
      assign_at(array, selectors, values);
    } catch (const Error&) {
      select(array);  // which throws if the key is at fault
      throw;
    }
  }

  std::vector<Selector> selectors;
  Work work;
};

PyObject* get_item(PyObject* self, PyObject* key) {
  return guarded([&] {
    const NDArray& array = array_in(self);
    const BasicKey basic(items_of(key));
    if (!basic) return array_object(AdvancedKey(array, items_of(key)).select(array));
    // A copy, as in NumPy, so that `a[i], a[j] = a[j], a[i]` swaps.
    if (basic.names_element_of(array) || object_of(self).is_number)
      return new_array([&] { return array(basic.subscripts()).copy(); });
    return new_array([&] { return array(basic.subscripts()); });
  });
}

int set_item(PyObject* self, PyObject* key, PyObject* given) {
  return guarded(-1, [&] {
    if (given == nullptr)
      refuse(PyExc_TypeError, "del", "an array keeps its shape; index the rest instead");
    const NDArray& array = array_in(self);
    const bool is_listed = PyList_Check(given) || PyTuple_Check(given);
    // A list's numbers must fit the dtype, and large integers must not pass through floats.
    const nb::object source =
        is_listed ? array_object(to_array(given, array.dtype())) : nb::borrow(given);
    const Value values(source);
    if (const BasicKey basic(items_of(key)); basic) {
      const NDArray view = array(basic.subscripts());
      const Unlocked unlocked(is_long(view));
      view.assign(values);
    } else {
      AdvancedKey(array, items_of(key)).assign(array, values);
    }
    return 0;
  });
}

Py_ssize_t length_of(PyObject* self) {
  if (array_in(self).rank() > 0) return array_in(self).shape()[0];
  PyErr_SetString(PyExc_TypeError, "len: an array of shape () has no rows; use size or item()");
  return -1;
}

PyObject* get_row(PyObject* self, Py_ssize_t index) {
  // Every loop ends here, where a C++ exception would take microseconds.
  if (array_in(self).rank() > 0 && (index < 0 || index >= length_of(self)))
    return PyErr_Format(PyExc_IndexError, "index: %zd is out of range for %zd rows", index,
                        length_of(self));
  return get_item(self, nb::int_(index).ptr());
}

PyObject* iterate(PyObject* self) { return length_of(self) < 0 ? nullptr : PySeqIter_New(self); }

int contains(PyObject* self, PyObject* item) {
  return guarded(-1, [&] {
    if (!is_array_like(item)) return 0;
    const Value wanted(item);
    const Unlocked unlocked(is_long(array_in(self)));
    return static_cast<int>(any_of(equal(array_in(self), wanted)).item<bool>());
  });
}

}  // namespace

std::vector<Subscript> basic_subscripts(nb::handle key) {
  PyObject* const raw = key.ptr();
  const BasicKey basic(items_of(raw));
  if (!basic)
    fail<IndexError>("index",
                     "a subscript is an array or no index; give integers, slices, None or ...");
  return {basic.subscripts().begin(), basic.subscripts().end()};
}

Slots subscript_slots() {
  return {slot(Py_mp_subscript, get_item), slot(Py_mp_ass_subscript, set_item),
          slot(Py_mp_length, length_of),   slot(Py_sq_length, length_of),
          slot(Py_sq_item, get_row),       slot(Py_sq_contains, contains),
          slot(Py_tp_iter, iterate)};
}

}  // namespace ndx::python
