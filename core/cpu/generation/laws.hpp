// The core's form of each law of the random primitive. Every output here is contiguous, and not
// empty.
#pragma once

#include <string_view>

#include "base/function_ref.hpp"
#include "cpu/kernels/random.hpp"
#include "ndx/abi/primitives/generation.hpp"
#include "ndx/ndarray.hpp"

namespace ndx::cpu {

using abi::Law;
using kernels::RandomBytes;

/// The elements, in C order, are cut into chunks of this many, each with random bytes of its own.
inline constexpr Index random_chunk = 1024;

/// At least `count` words of type T, in whole groups of bytes.
template <class T>
constexpr Index in_whole_groups(Index count) {
  constexpr Index group = kernels::random_group_bytes / sizeof(T);
  return (count + group - 1) / group * group;
}

/// Writes `count` values, and has room for a chunk. Asked for fewer, it must give the first of the
/// same.
using Sampler = FunctionRef<void(RandomBytes&, void* values, Index count)>;

/// Fills `out` with the sampler's values, which are of dtype `drawn`.
void draw_chunks(const abi::Random&, DType drawn, Sampler, const NDArray& out);

/// The uniform, normal, truncated normal and lognormal laws.
void draw_continuous(const abi::Random&, const NDArray& out);

/// The gamma and beta laws.
void draw_gamma(const abi::Random&, const NDArray& out);
void draw_poisson(const abi::Random&, const NDArray& out);

void draw_bernoulli(const abi::Random&, const NDArray& out);
void draw_binomial(const abi::Random&, const NDArray& out);
void draw_integers(const abi::Random&, const NDArray& out);
void draw_bits(const abi::Random&, const NDArray& out);

/// These write int64. The weights are contiguous too.
/// \{
void draw_distinct(const abi::Random&, const NDArray& out);
void draw_weighted(const abi::Random&, const NDArray& weights, const NDArray& out);
void draw_weighted_distinct(const abi::Random&, const NDArray& weights, const NDArray& out);
/// \}

/// This output alone may have any strides.
void draw_orthogonal(std::string_view operation, const abi::Random&, const NDArray& out);

}  // namespace ndx::cpu
