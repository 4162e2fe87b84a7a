// The array's arithmetic, logical and comparison operators.
#include "bridge/conversion.hpp"
#include "bridge/slots.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/logic.hpp"
#include "ndx/products.hpp"

namespace ndx::python {
namespace {

using Binary = NDArray (*)(const Operand&, const Operand&);
using BinaryInto = void (*)(const Operand&, const Operand&, Destination);
/// One of C++'s operators, which may write into an operand that is a temporary.
using Reusing = NDArray (*)(Operand, Operand);

bool is_operand(PyObject* object) {
  return is_array(object) || is_number(object) || is_array_like(object);
}

bool are_long(const Value& a, const Value& b) {
  Work work;
  a.add_to(work);
  b.add_to(work);
  return work.is_long();
}

/// The operand, offered for reuse if nothing but the running expression refers to it. Before 3.14,
/// Python cannot tell that from a reference that C code holds.
Operand offered([[maybe_unused]] PyObject* object, const Value& value) {
#if PY_VERSION_HEX >= 0x030E0000
  if (is_array(object) && PyUnstable_Object_IsUniqueReferencedTemporary(object) != 0)
    return std::move(object_of(object).array);
#endif
  return value;
}

template <Binary function>
NDArray without_reuse(Operand a, Operand b) {
  return function(a, b);
}

/// With `takes_huge`, an int beyond 64 bits may meet integers, as it makes no difference to the
/// dtype.
template <Binary function, Reusing reusing = without_reuse<function>, bool takes_huge = false>
PyObject* binary_operator(PyObject* left, PyObject* right) {
  return guarded([&]() -> nb::object {
    if (!is_operand(left) || !is_operand(right)) return nb::not_implemented();
    const Value a(left), b(right);
    if (!takes_huge) require_no_huge("operator", a, b);
    if (!are_long(a, b)) return new_array([&] { return function(a, b); });
    Operand first = offered(left, a), second = offered(right, b);
    return array_object(
        unlocked_if(true, [&] { return reusing(std::move(first), std::move(second)); }));
  });
}

template <BinaryInto function>
PyObject* in_place_operator(PyObject* self, PyObject* other) {
  return guarded([&]() -> nb::object {
    // Python then takes the plain operator.
    if (object_of(self).is_number || !is_operand(other)) return nb::not_implemented();
    const Value a(self), b(other);
    require_no_huge("operator", a, b);
    unlocked_if(are_long(a, b), [&] { function(a, b, array_in(self)); });
    return nb::borrow(self);
  });
}

template <binaryfunc plain>
PyObject* power_operator(PyObject* base, PyObject* exponent, PyObject* modulus) {
  return modulus == Py_None ? plain(base, exponent) : Py_NewRef(Py_NotImplemented);
}

template <NDArray (*function)(const NDArray&)>
PyObject* unary_operator(PyObject* self) {
  return guarded([&] {
    const NDArray& x = array_in(self);
    return new_array([&] { return unlocked_if(is_long(x), [&] { return function(x); }); });
  });
}

PyObject* multiply_operator(PyObject* left, PyObject* right) {
  // `[0] * n` repeats the list, as for NumPy's integers.
  const auto repeats = [](PyObject* list, PyObject* count) {
    return (PyList_Check(list) || PyTuple_Check(list)) && object_of(count).is_number &&
           is_integer(array_in(count).dtype());
  };
  if (repeats(left, right) || repeats(right, left)) return Py_NewRef(Py_NotImplemented);
  return binary_operator < multiply, &ndx::operator*>(left, right);
}

PyObject* quotient_and_rest(PyObject* left, PyObject* right) {
  return guarded([&]() -> nb::object {
    nb::object quotient = checked(binary_operator<floor_divide>(left, right));
    if (quotient.is(Py_NotImplemented)) return quotient;
    return nb::make_tuple(quotient, checked(binary_operator<ndx::remainder>(left, right)));
  });
}

template <bool is_in_place>
PyObject* product_operator(PyObject* left, PyObject* right) {
  return guarded([&]() -> nb::object {
    if (!is_operand(left) || !is_operand(right)) return nb::not_implemented();
    const NDArray a = to_array(left), b = to_array(right);
    Work work;
    work.multiply(a);
    work.multiply(b);
    if (!is_in_place)
      return array_object(unlocked_if(work.is_long(), [&] { return matmul(a, b); }));
    unlocked_if(work.is_long(), [&] { matmul(a, b, a); });
    return nb::borrow(left);
  });
}

template <Binary function>
constexpr binaryfunc comparison = binary_operator<function, without_reuse<function>, true>;

PyObject* compare(PyObject* self, PyObject* other, int how) {
  if (other == Py_None && (how == Py_EQ || how == Py_NE))
    return guarded(
        [&] { return array_object(full_like(array_in(self), how == Py_NE, DType::boolean)); });
  switch (how) {
    case Py_EQ: return comparison<equal>(self, other);
    case Py_NE: return comparison<not_equal>(self, other);
    case Py_LT: return comparison<less>(self, other);
    case Py_LE: return comparison<less_equal>(self, other);
    case Py_GT: return comparison<greater>(self, other);
    default: return comparison<greater_equal>(self, other);
  }
}

}  // namespace

#define NDX_SLOTS(plain, in_place, function, ...)                         \
  slot(plain, binary_operator<ndx::function __VA_OPT__(, ) __VA_ARGS__>), \
      slot(in_place, in_place_operator<ndx::function>)

Slots operator_slots() {
  return {NDX_SLOTS(Py_nb_add, Py_nb_inplace_add, add, &ndx::operator+),
          NDX_SLOTS(Py_nb_subtract, Py_nb_inplace_subtract, subtract, &ndx::operator-),
          slot(Py_nb_multiply, multiply_operator),
          slot(Py_nb_inplace_multiply, in_place_operator<multiply>),
          NDX_SLOTS(Py_nb_true_divide, Py_nb_inplace_true_divide, divide, &ndx::operator/, true),
          NDX_SLOTS(Py_nb_floor_divide, Py_nb_inplace_floor_divide, floor_divide),
          NDX_SLOTS(Py_nb_remainder, Py_nb_inplace_remainder, remainder, &ndx::operator%),
          NDX_SLOTS(Py_nb_and, Py_nb_inplace_and, bitwise_and),
          NDX_SLOTS(Py_nb_or, Py_nb_inplace_or, bitwise_or),
          NDX_SLOTS(Py_nb_xor, Py_nb_inplace_xor, bitwise_xor),
          NDX_SLOTS(Py_nb_lshift, Py_nb_inplace_lshift, left_shift),
          NDX_SLOTS(Py_nb_rshift, Py_nb_inplace_rshift, right_shift),
          slot(Py_nb_power, power_operator<binary_operator<power>>),
          slot(Py_nb_inplace_power, power_operator<in_place_operator<power>>),
          slot(Py_nb_matrix_multiply, product_operator<false>),
          slot(Py_nb_inplace_matrix_multiply, product_operator<true>),
          slot(Py_nb_divmod, quotient_and_rest),
          slot(Py_nb_negative, unary_operator<negative>),
          slot(Py_nb_positive, unary_operator<positive>),
          slot(Py_nb_absolute, unary_operator<ndx::abs>),
          slot(Py_nb_invert, unary_operator<invert>),
          slot(Py_tp_richcompare, compare)};
}

#undef NDX_SLOTS

}  // namespace ndx::python
