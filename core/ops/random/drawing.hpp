// What the distributions share. `operation` names the caller in errors.
#pragma once

#include <string_view>

#include "base/function_ref.hpp"
#include "cpu/kernels/random.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

/// The elements, in C order, are cut into chunks of this many, each with random bytes of its own.
inline constexpr Index random_chunk = 1024;

/// Writes `count` values, a multiple of 64. Asked for fewer, it must give the first of the same.
using Sampler = FunctionRef<void(kernels::RandomBytes&, void* values, Index count)>;

/// Fills `out` with the sampler's values, which are of dtype `drawn`.
void draw(const kernels::DrawKey&, DType drawn, Sampler, const NDArray& out);

/// Checks that `out` is writable and holds every integer from `least` to `most` exactly.
void require_whole_numbers(std::string_view operation, Destination& out, Index least, Index most);

}  // namespace ndx
