// Element-wise loops so small that a plan would take longer than they do.
#pragma once

#include "cpu/iterate/map.hpp"

namespace ndx::cpu {

/// A staged line of this size stays in the first-level cache beside the lines that pass through.
inline constexpr Index staged_line_bytes = 4096;
/// Shorter rows are packed into one line, since a call of the kernel would cost more than they do.
inline constexpr Index short_row_bytes = 256;

/// As map_elements for an output that is not empty, if the loop is one packed tile as it stands.
/// Otherwise it does nothing, and returns false.
bool map_one_tile(LineFunction, std::span<const Input>, DType result, const NDArray& out);

}  // namespace ndx::cpu
