/// \file
/// The element-wise operations of which programs are made. Since ABI 1.2.
///
/// Each means what ndx's public function of that name does, on operands of one dtype. The half
/// types are computed as float32, except by nextafter and nan_to_num. Besides that:
/// - The comparisons also take two different dtypes among int64, uint64 and float64, and are exact.
/// - `where` takes a boolean and then the two choices.
/// - `convert` gives its operand, and `saturate` is `clip` but for infinities, which stay.
/// - `power` is never given a negative integer exponent.
/// - `rint` rounds to a whole number, `round_to_multiple` to a multiple of its second operand,
/// which
///   is a power of ten, and `round_to_places` to that many decimal places. Ties go to even.
#pragma once

#include <cstdint>

namespace ndx::abi {

/// How the dtype of the operands, and that of the result, follow from the promoted dtype.
enum class Rule : std::int32_t {
  same,       ///< both are the promoted dtype
  numeric,    ///< the same, but booleans count as int8
  inexact,    ///< integers become the smallest float that holds them
  quotient,   ///< integers become float64
  magnitude,  ///< the result is real
  phase,      ///< inexact, and the result is real
  test,       ///< the result is boolean
  real_test,  ///< inexact, and the result is boolean
  logical,    ///< both are boolean
};

/// ROW(id, name, inputs, rule, kinds). A new row takes the next id. The kinds of operand are b for
/// boolean, i for integer, f for float and c for complex. A ROW's public functions are generated;
/// a HELPER serves one that is written by hand.
#define NDX_ARITHMETIC_OPERATIONS(ROW, HELPER) \
  ROW(0, add, 2, same, "bifc")                 \
  ROW(1, subtract, 2, same, "ifc")             \
  ROW(2, multiply, 2, same, "bifc")            \
  ROW(3, divide, 2, quotient, "fc")            \
  ROW(4, floor_divide, 2, numeric, "if")       \
  ROW(5, remainder, 2, numeric, "if")          \
  ROW(6, fmod, 2, numeric, "if")               \
  ROW(7, copysign, 2, inexact, "f")            \
  ROW(8, nextafter, 2, inexact, "f")           \
  ROW(9, negative, 1, same, "ifc")             \
  ROW(10, positive, 1, same, "ifc")            \
  ROW(11, abs, 1, magnitude, "bifc")           \
  ROW(12, sign, 1, same, "ifc")                \
  ROW(13, square, 1, numeric, "ifc")           \
  ROW(14, reciprocal, 1, numeric, "ifc")       \
  ROW(15, floor, 1, same, "bif")               \
  ROW(16, ceil, 1, same, "bif")                \
  ROW(17, trunc, 1, same, "bif")               \
  ROW(18, conj, 1, numeric, "ifc")             \
  HELPER(19, rint, 1, inexact, "fc")           \
  HELPER(20, round_to_multiple, 2, same, "i")  \
  HELPER(21, round_to_places, 2, same, "f")

/// The rows that compare.
#define NDX_ORDER_OPERATIONS(ROW, HELPER) \
  ROW(22, maximum, 2, same, "bifc")       \
  ROW(23, minimum, 2, same, "bifc")       \
  ROW(24, fmax, 2, same, "bifc")          \
  ROW(25, fmin, 2, same, "bifc")          \
  ROW(26, relu, 1, same, "if")            \
  HELPER(27, clip, 3, same, "bifc")       \
  HELPER(80, saturate, 3, same, "if")     \
  HELPER(28, equal, 2, test, "bifc")      \
  HELPER(29, not_equal, 2, test, "bifc")  \
  HELPER(30, less, 2, test, "bifc")       \
  HELPER(31, less_equal, 2, test, "bifc")

/// Those for logic, bits and the classes of floats.
#define NDX_LOGIC_OPERATIONS(ROW, HELPER) \
  ROW(32, logical_and, 2, logical, "b")   \
  ROW(33, logical_or, 2, logical, "b")    \
  ROW(34, logical_xor, 2, logical, "b")   \
  ROW(35, logical_not, 1, logical, "b")   \
  ROW(36, bitwise_and, 2, same, "bi")     \
  ROW(37, bitwise_or, 2, same, "bi")      \
  ROW(38, bitwise_xor, 2, same, "bi")     \
  ROW(39, invert, 1, same, "bi")          \
  ROW(40, left_shift, 2, numeric, "i")    \
  ROW(41, right_shift, 2, numeric, "i")   \
  ROW(42, isnan, 1, real_test, "fc")      \
  ROW(43, isinf, 1, real_test, "fc")      \
  ROW(44, isfinite, 1, real_test, "fc")   \
  ROW(45, isposinf, 1, real_test, "f")    \
  ROW(46, isneginf, 1, real_test, "f")    \
  ROW(47, signbit, 1, real_test, "f")     \
  ROW(48, nan_to_num, 1, same, "bifc")    \
  HELPER(49, where, 3, same, "bifc")      \
  HELPER(50, convert, 1, same, "bifc")

/// Roots, powers and transcendental functions.
#define NDX_MATH_OPERATIONS(ROW, HELPER) \
  ROW(51, sqrt, 1, inexact, "fc")        \
  ROW(52, cbrt, 1, inexact, "f")         \
  ROW(53, hypot, 2, inexact, "f")        \
  ROW(54, exp, 1, inexact, "fc")         \
  ROW(55, exp2, 1, inexact, "fc")        \
  ROW(56, expm1, 1, inexact, "fc")       \
  ROW(57, log, 1, inexact, "fc")         \
  ROW(58, log2, 1, inexact, "fc")        \
  ROW(59, log10, 1, inexact, "fc")       \
  ROW(60, log1p, 1, inexact, "fc")       \
  ROW(61, logaddexp, 2, inexact, "f")    \
  ROW(62, sin, 1, inexact, "fc")         \
  ROW(63, cos, 1, inexact, "fc")         \
  ROW(64, tan, 1, inexact, "fc")         \
  ROW(65, arcsin, 1, inexact, "fc")      \
  ROW(66, arccos, 1, inexact, "fc")      \
  ROW(67, arctan, 1, inexact, "fc")      \
  ROW(68, arctan2, 2, inexact, "f")      \
  ROW(69, angle, 1, phase, "fc")         \
  ROW(70, sinh, 1, inexact, "fc")        \
  ROW(71, cosh, 1, inexact, "fc")        \
  ROW(72, tanh, 1, inexact, "fc")        \
  ROW(73, arcsinh, 1, inexact, "fc")     \
  ROW(74, arccosh, 1, inexact, "fc")     \
  ROW(75, arctanh, 1, inexact, "fc")     \
  ROW(76, erf, 1, inexact, "f")          \
  ROW(77, erfc, 1, inexact, "f")         \
  ROW(78, sigmoid, 1, inexact, "f")      \
  HELPER(79, power, 2, numeric, "ifc")

/// Every row.
#define NDX_OPERATIONS(ROW, HELPER)      \
  NDX_ARITHMETIC_OPERATIONS(ROW, HELPER) \
  NDX_ORDER_OPERATIONS(ROW, HELPER)      \
  NDX_LOGIC_OPERATIONS(ROW, HELPER)      \
  NDX_MATH_OPERATIONS(ROW, HELPER)

/// A backend declines a program that holds one which it does not know.
enum class Operation : std::int32_t {
#define NDX_X(id, name, ...) name = id,
  NDX_OPERATIONS(NDX_X, NDX_X)
#undef NDX_X
};

}  // namespace ndx::abi
