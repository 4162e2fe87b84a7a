// Vectors of any length are handed to the backend in pieces that it takes.
#pragma once

#include <limits>

#include "base/function_ref.hpp"
#include "cpu/kernels/products.hpp"
#include "cpu/linalg/call.hpp"

namespace ndx::dense {

inline constexpr Index unlimited = std::numeric_limits<Index>::max();
/// Bounds the memory for a piece that must be packed.
inline constexpr Index short_piece = Index{1} << 16;

inline Index longest_sum(DType dtype) {
  return real_dtype(dtype) == DType::float32 ? kernels::longest_float32_sum : unlimited;
}

inline Index piece_length(const Call& call, const Matrix& x, Index longest) {
  const Index stride = std::abs(x.row_stride);
  if (stride == 0) return std::min({longest, short_piece, call.limit()});
  return std::clamp<Index>(call.limit() / stride, 1, longest);
}

/// Calls `visit(first, piece)` along x.
template <class Visit>
void for_each_piece(const Call& call, const Matrix& x, Index longest, Visit visit) {
  const Index length = std::min(piece_length(call, x, longest), x.rows);
  for (Index first = 0; first < x.rows; first += length) {
    visit(first, x.row_range(first, std::min(length, x.rows - first)));
  }
}

/// Calls `visit(n, x piece, y piece)`. A writable vector is never packed, so nothing is committed.
inline void for_each_pair(const Call& call, const Matrix& x, const Matrix& y, Index longest,
                          FunctionRef<void(Index, const Staged&, const Staged&)> visit) {
  for_each_piece(call, x, piece_length(call, y, longest), [&](Index first, const Matrix& piece) {
    visit(piece.rows, Staged(call, piece, Form::vector),
          Staged(call, y.row_range(first, piece.rows), Form::vector));
  });
}

}  // namespace ndx::dense
