// What the reader and the writer of Matrix Market agree on.
#pragma once

#include <limits>
#include <string_view>

#include "ndx/arithmetic.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"
#include "ndx/mtx.hpp"

namespace ndx::io {

/// In the order of sparse::Symmetry.
inline constexpr std::string_view symmetry_names[] = {"general", "symmetric", "skew-symmetric",
                                                      "hermitian"};

/// The first row of a column that a file holds.
constexpr Index first_stored_row(sparse::Symmetry symmetry, Index column) {
  if (symmetry == sparse::Symmetry::general) return 0;
  return symmetry == sparse::Symmetry::skew_symmetric ? column + 1 : column;
}

/// Whether the dtype holds the negative of each value.
inline bool can_negate(const NDArray& values) {
  if (values.dtype() == DType::int64)
    return !bool(any_of(values == std::numeric_limits<Index>::min()));
  return values.dtype() != DType::uint64;
}

/// The values across the diagonal from these.
inline NDArray mirrored(const NDArray& values, sparse::Symmetry symmetry) {
  if (symmetry == sparse::Symmetry::skew_symmetric) return negative(values);
  return symmetry == sparse::Symmetry::hermitian && is_complex(values.dtype()) ? conj(values)
                                                                               : values;
}

}  // namespace ndx::io
