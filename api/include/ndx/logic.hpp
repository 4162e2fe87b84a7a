/// \file
/// Element-wise comparisons, logic and bit operations. arithmetic.hpp describes the two forms.
#pragma once

#include "ndx/ndarray.hpp"

namespace ndx {

/// a == b, as booleans. Integers of any two types compare exactly, here and below.
NDX_API NDArray equal(const Operand& a, const Operand& b);
NDX_API void equal(const Operand& a, const Operand& b, Destination out);
/// a != b.
NDX_API NDArray not_equal(const Operand& a, const Operand& b);
NDX_API void not_equal(const Operand& a, const Operand& b, Destination out);
/// a < b. Complex numbers order by real and then imaginary part.
NDX_API NDArray less(const Operand& a, const Operand& b);
NDX_API void less(const Operand& a, const Operand& b, Destination out);
/// a <= b.
NDX_API NDArray less_equal(const Operand& a, const Operand& b);
NDX_API void less_equal(const Operand& a, const Operand& b, Destination out);
/// a > b.
NDX_API NDArray greater(const Operand& a, const Operand& b);
NDX_API void greater(const Operand& a, const Operand& b, Destination out);
/// a >= b.
NDX_API NDArray greater_equal(const Operand& a, const Operand& b);
NDX_API void greater_equal(const Operand& a, const Operand& b, Destination out);

/// Whether both are non-zero.
NDX_API NDArray logical_and(const Operand& a, const Operand& b);
NDX_API void logical_and(const Operand& a, const Operand& b, Destination out);
/// Whether either is non-zero.
NDX_API NDArray logical_or(const Operand& a, const Operand& b);
NDX_API void logical_or(const Operand& a, const Operand& b, Destination out);
/// Whether just one is non-zero.
NDX_API NDArray logical_xor(const Operand& a, const Operand& b);
NDX_API void logical_xor(const Operand& a, const Operand& b, Destination out);
/// Whether x is zero.
NDX_API NDArray logical_not(const NDArray& x);
NDX_API void logical_not(const NDArray& x, Destination out);
/// a where the condition is non-zero, and b elsewhere.
NDX_API NDArray where(const NDArray& condition, const Operand& a, const Operand& b);
NDX_API void where(const NDArray& condition, const Operand& a, const Operand& b, Destination out);

/// a & b, for integers and booleans.
NDX_API NDArray bitwise_and(const Operand& a, const Operand& b);
NDX_API void bitwise_and(const Operand& a, const Operand& b, Destination out);
/// a | b.
NDX_API NDArray bitwise_or(const Operand& a, const Operand& b);
NDX_API void bitwise_or(const Operand& a, const Operand& b, Destination out);
/// a ^ b.
NDX_API NDArray bitwise_xor(const Operand& a, const Operand& b);
NDX_API void bitwise_xor(const Operand& a, const Operand& b, Destination out);
/// ~x; for booleans, their opposite.
NDX_API NDArray invert(const NDArray& x);
NDX_API void invert(const NDArray& x, Destination out);
/// a << b. A count that is negative or past the width gives 0.
NDX_API NDArray left_shift(const Operand& a, const Operand& b);
NDX_API void left_shift(const Operand& a, const Operand& b, Destination out);
/// a >> b. A count that is negative or past the width gives 0, or -1 for a negative a.
NDX_API NDArray right_shift(const Operand& a, const Operand& b);
NDX_API void right_shift(const Operand& a, const Operand& b, Destination out);

/// Whether x, or either part of it, is NaN.
NDX_API NDArray isnan(const NDArray& x);
NDX_API void isnan(const NDArray& x, Destination out);
/// Whether x, or either part of it, is infinite.
NDX_API NDArray isinf(const NDArray& x);
NDX_API void isinf(const NDArray& x, Destination out);
/// Whether x is neither NaN nor infinite.
NDX_API NDArray isfinite(const NDArray& x);
NDX_API void isfinite(const NDArray& x, Destination out);
/// Whether x is +inf.
NDX_API NDArray isposinf(const NDArray& x);
NDX_API void isposinf(const NDArray& x, Destination out);
/// Whether x is -inf.
NDX_API NDArray isneginf(const NDArray& x);
NDX_API void isneginf(const NDArray& x, Destination out);
/// Whether the sign bit is set, as it is in -0.0.
NDX_API NDArray signbit(const NDArray& x);
NDX_API void signbit(const NDArray& x, Destination out);
/// Replaces NaN by 0 and infinities by the largest finite values.
NDX_API NDArray nan_to_num(const NDArray& x);
NDX_API void nan_to_num(const NDArray& x, Destination out);

/// Whether |a - b| <= atol + rtol * |b|, or both are the same infinity.
NDX_API NDArray isclose(const Operand& a, const Operand& b, double rtol = 1e-5, double atol = 1e-8,
                        bool equal_nan = false);
NDX_API void isclose(const Operand& a, const Operand& b, double rtol, double atol, bool equal_nan,
                     Destination out);
/// Whether isclose holds everywhere.
NDX_API bool allclose(const Operand& a, const Operand& b, double rtol = 1e-5, double atol = 1e-8,
                      bool equal_nan = false);
/// Whether the shapes and all the values are equal; the dtypes may differ.
NDX_API bool array_equal(const NDArray& a, const NDArray& b, bool equal_nan = false);

/// The operators for the functions above.
/// \{
inline NDArray operator==(const Operand& a, const Operand& b) { return equal(a, b); }
inline NDArray operator!=(const Operand& a, const Operand& b) { return not_equal(a, b); }
inline NDArray operator<(const Operand& a, const Operand& b) { return less(a, b); }
inline NDArray operator<=(const Operand& a, const Operand& b) { return less_equal(a, b); }
inline NDArray operator>(const Operand& a, const Operand& b) { return greater(a, b); }
inline NDArray operator>=(const Operand& a, const Operand& b) { return greater_equal(a, b); }
inline NDArray operator&(const Operand& a, const Operand& b) { return bitwise_and(a, b); }
inline NDArray operator|(const Operand& a, const Operand& b) { return bitwise_or(a, b); }
inline NDArray operator^(const Operand& a, const Operand& b) { return bitwise_xor(a, b); }
inline NDArray operator<<(const Operand& a, const Operand& b) { return left_shift(a, b); }
inline NDArray operator>>(const Operand& a, const Operand& b) { return right_shift(a, b); }
inline NDArray operator~(const NDArray& x) { return invert(x); }
inline NDArray operator!(const NDArray& x) { return logical_not(x); }
/// \}

}  // namespace ndx
