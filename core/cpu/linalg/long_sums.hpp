// Products in single precision whose sums are long. A backend may add the terms one by one, and
// then loses a digit for every tenfold length. So it gets pieces, which are added as doubles.
#pragma once

#include "base/function_ref.hpp"
#include "cpu/kernels/products.hpp"
#include "cpu/linalg/call.hpp"

namespace ndx::dense {

/// Cutting a sum in only two would gain less than a bit.
constexpr bool is_long_sum(DType dtype, Index terms) {
  return real_dtype(dtype) == DType::float32 && terms > 2 * kernels::longest_float32_sum;
}

/// Writes the product of `count` terms, from `first` on, over the part of `partial`.
using PieceProduct = FunctionRef<void(Index first, Index count, const Matrix& partial)>;

/// C = the sum of the pieces + beta C, within the part. The pieces may be asked for from several
/// threads, on whose number no bit of the sum depends.
void add_pieces(const Context&, Index terms, PieceProduct, Coefficient beta, const Matrix& c,
                Part = Part::whole);

}  // namespace ndx::dense
