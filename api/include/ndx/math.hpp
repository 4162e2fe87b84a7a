/// \file
/// Element-wise mathematical functions. arithmetic.hpp describes the two forms.
///
/// Integers become the smallest float that holds them, as in NumPy: int8 gives float16. Outside its
/// domain a real function gives NaN. docs/reference/accuracy.md lists the error bounds.
#pragma once

#include "ndx/ndarray.hpp"

namespace ndx {

/// The square root.
NDX_API NDArray sqrt(const NDArray& x);
NDX_API void sqrt(const NDArray& x, Destination out);
/// The cube root of a real number.
NDX_API NDArray cbrt(const NDArray& x);
NDX_API void cbrt(const NDArray& x, Destination out);
/// sqrt(a * a + b * b) without overflow, for real numbers.
NDX_API NDArray hypot(const Operand& a, const Operand& b);
NDX_API void hypot(const Operand& a, const Operand& b, Destination out);

/// e to the power x.
NDX_API NDArray exp(const NDArray& x);
NDX_API void exp(const NDArray& x, Destination out);
/// 2 to the power x.
NDX_API NDArray exp2(const NDArray& x);
NDX_API void exp2(const NDArray& x, Destination out);
/// exp(x) - 1, accurate near 0.
NDX_API NDArray expm1(const NDArray& x);
NDX_API void expm1(const NDArray& x, Destination out);
/// The natural logarithm.
NDX_API NDArray log(const NDArray& x);
NDX_API void log(const NDArray& x, Destination out);
/// The logarithm to base 2.
NDX_API NDArray log2(const NDArray& x);
NDX_API void log2(const NDArray& x, Destination out);
/// The logarithm to base 10.
NDX_API NDArray log10(const NDArray& x);
NDX_API void log10(const NDArray& x, Destination out);
/// log(1 + x), accurate near 0.
NDX_API NDArray log1p(const NDArray& x);
NDX_API void log1p(const NDArray& x, Destination out);
/// log(exp(a) + exp(b)) without overflow, for real numbers.
NDX_API NDArray logaddexp(const Operand& a, const Operand& b);
NDX_API void logaddexp(const Operand& a, const Operand& b, Destination out);

/// The sine.
NDX_API NDArray sin(const NDArray& x);
NDX_API void sin(const NDArray& x, Destination out);
/// The cosine.
NDX_API NDArray cos(const NDArray& x);
NDX_API void cos(const NDArray& x, Destination out);
/// The tangent.
NDX_API NDArray tan(const NDArray& x);
NDX_API void tan(const NDArray& x, Destination out);
/// The inverse sine.
NDX_API NDArray arcsin(const NDArray& x);
NDX_API void arcsin(const NDArray& x, Destination out);
/// The inverse cosine.
NDX_API NDArray arccos(const NDArray& x);
NDX_API void arccos(const NDArray& x, Destination out);
/// The inverse tangent.
NDX_API NDArray arctan(const NDArray& x);
NDX_API void arctan(const NDArray& x, Destination out);
/// The angle of the point (x, y), for real numbers.
NDX_API NDArray arctan2(const Operand& y, const Operand& x);
NDX_API void arctan2(const Operand& y, const Operand& x, Destination out);
/// The hyperbolic sine.
NDX_API NDArray sinh(const NDArray& x);
NDX_API void sinh(const NDArray& x, Destination out);
/// The hyperbolic cosine.
NDX_API NDArray cosh(const NDArray& x);
NDX_API void cosh(const NDArray& x, Destination out);
/// The hyperbolic tangent.
NDX_API NDArray tanh(const NDArray& x);
NDX_API void tanh(const NDArray& x, Destination out);
/// The inverse hyperbolic sine.
NDX_API NDArray arcsinh(const NDArray& x);
NDX_API void arcsinh(const NDArray& x, Destination out);
/// The inverse hyperbolic cosine.
NDX_API NDArray arccosh(const NDArray& x);
NDX_API void arccosh(const NDArray& x, Destination out);
/// The inverse hyperbolic tangent.
NDX_API NDArray arctanh(const NDArray& x);
NDX_API void arctanh(const NDArray& x, Destination out);

/// The error function of a real number.
NDX_API NDArray erf(const NDArray& x);
NDX_API void erf(const NDArray& x, Destination out);
/// 1 - erf(x), accurate for large x.
NDX_API NDArray erfc(const NDArray& x);
NDX_API void erfc(const NDArray& x, Destination out);
/// 1 / (1 + exp(-x)) of a real number.
NDX_API NDArray sigmoid(const NDArray& x);
NDX_API void sigmoid(const NDArray& x, Destination out);
/// maximum(x, 0) of a real number, in the dtype of x.
NDX_API NDArray relu(const NDArray& x);
NDX_API void relu(const NDArray& x, Destination out);

/// exp(x) / sum(exp(x)) along an axis of a real array, without overflow. `out` has the shape of x.
NDX_API NDArray softmax(const NDArray& x, int axis = -1);
NDX_API void softmax(const NDArray& x, int axis, Destination out);
/// log(softmax(x)), without underflow.
NDX_API NDArray log_softmax(const NDArray& x, int axis = -1);
NDX_API void log_softmax(const NDArray& x, int axis, Destination out);

}  // namespace ndx
