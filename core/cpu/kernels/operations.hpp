// The list of element-wise operations. A new one needs a row here, a struct of its name in the
// kernel file of its group, and its two declarations in a public header.
#pragma once

#include "ndx/dtype.hpp"
#include "ndx/shape.hpp"

namespace ndx::kernels {

/// How the dtype that a kernel reads, and that of the result, follow from the promoted operands.
enum class Rule {
  same,       // both are the promoted dtype
  numeric,    // the same, but booleans count as int8
  inexact,    // integers become the smallest float that holds them
  quotient,   // integers become float64
  magnitude,  // the result is real
  phase,      // inexact, and the result is real
  test,       // the result is boolean
  real_test,  // inexact, and the result is boolean
  logical,    // both are boolean
};

// ROW(name, inputs, rule). The public functions of a row are generated, except for those of a
// HELPER, which serves a function written by hand.
#define NDX_ARITHMETIC_OPERATIONS(ROW, HELPER) \
  ROW(add, 2, same)                            \
  ROW(subtract, 2, same)                       \
  ROW(multiply, 2, same)                       \
  ROW(divide, 2, quotient)                     \
  ROW(floor_divide, 2, numeric)                \
  ROW(remainder, 2, numeric)                   \
  ROW(fmod, 2, numeric)                        \
  ROW(copysign, 2, inexact)                    \
  ROW(nextafter, 2, inexact)                   \
  ROW(negative, 1, same)                       \
  ROW(positive, 1, same)                       \
  ROW(abs, 1, magnitude)                       \
  ROW(sign, 1, same)                           \
  ROW(square, 1, numeric)                      \
  ROW(reciprocal, 1, numeric)                  \
  ROW(floor, 1, same)                          \
  ROW(ceil, 1, same)                           \
  ROW(trunc, 1, same)                          \
  ROW(conj, 1, numeric)                        \
  HELPER(rint, 1, inexact)

#define NDX_ORDER_OPERATIONS(ROW, HELPER) \
  ROW(maximum, 2, same)                   \
  ROW(minimum, 2, same)                   \
  ROW(fmax, 2, same)                      \
  ROW(fmin, 2, same)                      \
  ROW(relu, 1, same)                      \
  HELPER(clip, 3, same)                   \
  HELPER(equal, 2, test)                  \
  HELPER(not_equal, 2, test)              \
  HELPER(less, 2, test)                   \
  HELPER(less_equal, 2, test)

#define NDX_LOGIC_OPERATIONS(ROW, HELPER) \
  ROW(logical_and, 2, logical)            \
  ROW(logical_or, 2, logical)             \
  ROW(logical_xor, 2, logical)            \
  ROW(logical_not, 1, logical)            \
  ROW(bitwise_and, 2, same)               \
  ROW(bitwise_or, 2, same)                \
  ROW(bitwise_xor, 2, same)               \
  ROW(invert, 1, same)                    \
  ROW(left_shift, 2, numeric)             \
  ROW(right_shift, 2, numeric)            \
  ROW(isnan, 1, real_test)                \
  ROW(isinf, 1, real_test)                \
  ROW(isfinite, 1, real_test)             \
  ROW(isposinf, 1, real_test)             \
  ROW(isneginf, 1, real_test)             \
  ROW(signbit, 1, real_test)              \
  ROW(nan_to_num, 1, same)

#define NDX_MATH_OPERATIONS(ROW, HELPER) \
  ROW(sqrt, 1, inexact)                  \
  ROW(cbrt, 1, inexact)                  \
  ROW(hypot, 2, inexact)                 \
  ROW(exp, 1, inexact)                   \
  ROW(exp2, 1, inexact)                  \
  ROW(expm1, 1, inexact)                 \
  ROW(log, 1, inexact)                   \
  ROW(log2, 1, inexact)                  \
  ROW(log10, 1, inexact)                 \
  ROW(log1p, 1, inexact)                 \
  ROW(logaddexp, 2, inexact)             \
  ROW(sin, 1, inexact)                   \
  ROW(cos, 1, inexact)                   \
  ROW(tan, 1, inexact)                   \
  ROW(arcsin, 1, inexact)                \
  ROW(arccos, 1, inexact)                \
  ROW(arctan, 1, inexact)                \
  ROW(arctan2, 2, inexact)               \
  ROW(angle, 1, phase)                   \
  ROW(sinh, 1, inexact)                  \
  ROW(cosh, 1, inexact)                  \
  ROW(tanh, 1, inexact)                  \
  ROW(arcsinh, 1, inexact)               \
  ROW(arccosh, 1, inexact)               \
  ROW(arctanh, 1, inexact)               \
  ROW(erf, 1, inexact)                   \
  ROW(erfc, 1, inexact)                  \
  ROW(sigmoid, 1, inexact)               \
  HELPER(power, 2, numeric)

#define NDX_OPERATIONS(ROW, HELPER)      \
  NDX_ARITHMETIC_OPERATIONS(ROW, HELPER) \
  NDX_ORDER_OPERATIONS(ROW, HELPER)      \
  NDX_LOGIC_OPERATIONS(ROW, HELPER)      \
  NDX_MATH_OPERATIONS(ROW, HELPER)

#define NDX_ENUMERATOR(name, inputs, rule) name,
enum class Operation { NDX_OPERATIONS(NDX_ENUMERATOR, NDX_ENUMERATOR) count };
#undef NDX_ENUMERATOR

/// Computes `count` contiguous results from as many contiguous elements of each input. The output
/// is either apart from an input or the very same elements.
using Kernel = void (*)(const void* const* inputs, void* output, Index count);

/// The kernel that reads `dtype`, or null.
Kernel find_kernel(Operation, DType dtype);

/// Converts as base/elements.hpp says; between equal dtypes it copies.
Kernel cast_kernel(DType from, DType to);

/// Picks from its second or third input, of `dtype`, by the booleans of its first.
Kernel where_kernel(DType dtype);

/// Whether `count` elements of float32 or float64, `stride` elements apart, are all finite.
using FiniteCheck = bool (*)(const void* data, Index count, Index stride);
FiniteCheck finite_check(DType);

/// The parts of find_kernel, one for each group of operations; null for another group's.
Kernel arithmetic_kernel(Operation, DType);
Kernel order_kernel(Operation, DType);
Kernel logic_kernel(Operation, DType);
Kernel math_kernel(Operation, DType);

}  // namespace ndx::kernels
