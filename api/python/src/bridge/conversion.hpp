// From any Python object that stands for an array.
#pragma once

#include <optional>

#include "base/elements.hpp"
#include "bridge/array.hpp"
#include "bridge/gil.hpp"
#include "bridge/numbers.hpp"

namespace ndx::python {

/// Whether an operator should take the object, rather than leave the work to it.
bool is_array_like(nb::handle);

/// A view of an array, of a buffer or of a DLPack tensor. Nothing for other objects, and for a
/// buffer that would need a copy.
std::optional<NDArray> shared_array(nb::handle);

/// That view, or else a new array. Only Python's numbers are converted to `dtype`, which must hold
/// them.
NDArray to_array(nb::handle, std::optional<DType> dtype = {});

/// An argument that is an array, or a number without a dtype. It refers to the Python object.
class Value {
public:
  explicit Value(nb::handle object) {
    if (is_array(object)) {
      own_ = &array_in(object);
    } else if (is_number(object)) {
      number_ = number_in(object);
      is_huge_ = python::is_huge(object, number_);
    } else {
      converted_ = to_array(object);
    }
  }

  /// Null for a number.
  const NDArray* array() const { return converted_ ? &*converted_ : own_; }
  const Scalar& number() const { return number_; }
  bool is_huge() const { return is_huge_; }
  DType dtype() const { return array() != nullptr ? array()->dtype() : number_.dtype(); }
  operator Operand() const { return array() != nullptr ? Operand(*array()) : Operand(number_); }

  void add_to(Work& work) const {
    if (array() != nullptr) work.broadcast(*array());
  }

private:
  const NDArray* own_ = nullptr;
  std::optional<NDArray> converted_;
  Scalar number_ = false;
  bool is_huge_ = false;
};

/// An int beyond 64 bits counts as a float. This refuses one that would turn integers into floats.
inline void require_no_huge(std::string_view operation, const Value& a, const Value& b) {
  if (a.is_huge() && !is_inexact(b.dtype())) refuse_huge(operation, a.number());
  if (b.is_huge() && !is_inexact(a.dtype())) refuse_huge(operation, b.number());
}

}  // namespace ndx::python
