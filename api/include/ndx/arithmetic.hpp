/// \file
/// Element-wise arithmetic.
///
/// Here and in logic.hpp and math.hpp, operands broadcast and promote as in NumPy 2. The second
/// form of each function writes to `out`: any writable view to whose shape the operands broadcast
/// and to whose dtype the result converts within its kind. It may overlap the operands.
#pragma once

#include <optional>
#include <vector>

#include "ndx/ndarray.hpp"

namespace ndx {

/// The dtype to which arrays and numbers promote together. A ValueError if there are none.
NDX_API DType result_type(const std::vector<Operand>&);

/// a + b. Integers wrap, here and below.
NDX_API NDArray add(const Operand& a, const Operand& b);
NDX_API void add(const Operand& a, const Operand& b, Destination out);
/// a - b.
NDX_API NDArray subtract(const Operand& a, const Operand& b);
NDX_API void subtract(const Operand& a, const Operand& b, Destination out);
/// a * b.
NDX_API NDArray multiply(const Operand& a, const Operand& b);
NDX_API void multiply(const Operand& a, const Operand& b, Destination out);
/// a / b; integers give float64.
NDX_API NDArray divide(const Operand& a, const Operand& b);
NDX_API void divide(const Operand& a, const Operand& b, Destination out);
/// The quotient rounded down. An integer divided by 0 gives 0.
NDX_API NDArray floor_divide(const Operand& a, const Operand& b);
NDX_API void floor_divide(const Operand& a, const Operand& b, Destination out);
/// What floor_divide leaves, with the sign of b. An integer divided by 0 leaves 0.
NDX_API NDArray remainder(const Operand& a, const Operand& b);
NDX_API void remainder(const Operand& a, const Operand& b, Destination out);
/// The remainder with the sign of a, as in C.
NDX_API NDArray fmod(const Operand& a, const Operand& b);
NDX_API void fmod(const Operand& a, const Operand& b, Destination out);
/// a to the power b. A negative integer power of an integer is a ValueError.
NDX_API NDArray power(const Operand& a, const Operand& b);
NDX_API void power(const Operand& a, const Operand& b, Destination out);
/// The larger; NaN if either is. Complex numbers order by real and then imaginary part.
NDX_API NDArray maximum(const Operand& a, const Operand& b);
NDX_API void maximum(const Operand& a, const Operand& b, Destination out);
/// The smaller; NaN if either is.
NDX_API NDArray minimum(const Operand& a, const Operand& b);
NDX_API void minimum(const Operand& a, const Operand& b, Destination out);
/// The larger, ignoring a NaN.
NDX_API NDArray fmax(const Operand& a, const Operand& b);
NDX_API void fmax(const Operand& a, const Operand& b, Destination out);
/// The smaller, ignoring a NaN.
NDX_API NDArray fmin(const Operand& a, const Operand& b);
NDX_API void fmin(const Operand& a, const Operand& b, Destination out);
/// The magnitude of a with the sign of b.
NDX_API NDArray copysign(const Operand& a, const Operand& b);
NDX_API void copysign(const Operand& a, const Operand& b, Destination out);
/// The next representable value after a, towards b.
NDX_API NDArray nextafter(const Operand& a, const Operand& b);
NDX_API void nextafter(const Operand& a, const Operand& b, Destination out);
/// minimum(maximum(x, low), high).
NDX_API NDArray clip(const Operand& x, const Operand& low, const Operand& high);
NDX_API void clip(const Operand& x, const Operand& low, const Operand& high, Destination out);
/// The same with one side open: `clip(x, 0, none)`.
/// \{
NDX_API NDArray clip(const Operand& x, const Operand& low, std::nullopt_t);
NDX_API void clip(const Operand& x, const Operand& low, std::nullopt_t, Destination out);
NDX_API NDArray clip(const Operand& x, std::nullopt_t, const Operand& high);
NDX_API void clip(const Operand& x, std::nullopt_t, const Operand& high, Destination out);
/// \}

/// -x.
NDX_API NDArray negative(const NDArray& x);
NDX_API void negative(const NDArray& x, Destination out);
/// +x: a copy.
NDX_API NDArray positive(const NDArray& x);
NDX_API void positive(const NDArray& x, Destination out);
/// The magnitude, which is real. The lowest signed integer stays as it is.
NDX_API NDArray abs(const NDArray& x);
NDX_API void abs(const NDArray& x, Destination out);
/// -1, 0, 1 or NaN; x / abs(x) for a complex number.
NDX_API NDArray sign(const NDArray& x);
NDX_API void sign(const NDArray& x, Destination out);
/// x * x.
NDX_API NDArray square(const NDArray& x);
NDX_API void square(const NDArray& x, Destination out);
/// 1 / x in the dtype of x, so integers truncate; integer 0 gives 0.
NDX_API NDArray reciprocal(const NDArray& x);
NDX_API void reciprocal(const NDArray& x, Destination out);
/// Rounds down. Integers stay as they are, here and below.
NDX_API NDArray floor(const NDArray& x);
NDX_API void floor(const NDArray& x, Destination out);
/// Rounds up.
NDX_API NDArray ceil(const NDArray& x);
NDX_API void ceil(const NDArray& x, Destination out);
/// Rounds towards 0.
NDX_API NDArray trunc(const NDArray& x);
NDX_API void trunc(const NDArray& x, Destination out);
/// Rounds to `decimals` places, which may be negative; ties go to even.
NDX_API NDArray round(const NDArray& x, int decimals = 0);
NDX_API void round(const NDArray& x, Destination out);
NDX_API void round(const NDArray& x, int decimals, Destination out);

/// The real part, as a view.
NDX_API NDArray real(Viewed x);
NDX_API void real(const NDArray& x, Destination out);
/// The imaginary part: a view of a complex array, or read-only zeros.
NDX_API NDArray imag(Viewed x);
NDX_API void imag(const NDArray& x, Destination out);
/// The complex conjugate.
NDX_API NDArray conj(const NDArray& x);
NDX_API void conj(const NDArray& x, Destination out);
/// The argument, in radians.
NDX_API NDArray angle(const NDArray& x);
NDX_API void angle(const NDArray& x, Destination out);

/// The operators for the functions above. The binary ones may write into an operand that is a
/// temporary or was given to std::move.
/// \{
NDX_API NDArray operator+(Operand a, Operand b);
NDX_API NDArray operator-(Operand a, Operand b);
NDX_API NDArray operator*(Operand a, Operand b);
NDX_API NDArray operator/(Operand a, Operand b);
NDX_API NDArray operator%(Operand a, Operand b);
inline NDArray operator-(const NDArray& x) { return negative(x); }
inline NDArray operator+(const NDArray& x) { return positive(x); }
/// \}

}  // namespace ndx
