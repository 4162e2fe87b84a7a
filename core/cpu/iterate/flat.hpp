// Element-wise loops that are one long line, which need no plan at any size.
#pragma once

#include "cpu/iterate/map.hpp"

namespace ndx::cpu {

/// Whether nothing is converted, the output is contiguous, and each input either lies as it does or
/// is one value.
bool is_flat(std::span<const Input>, DType result, const NDArray& out);

/// As map_elements, for such a loop. The threads get equal shares of the elements, so that from
/// one loop to the next each finds its share in its own cache.
void map_flat(LineFunction, std::span<const Input>, const NDArray& out, int threads);

}  // namespace ndx::cpu
