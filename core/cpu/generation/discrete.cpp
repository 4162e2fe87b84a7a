// The laws over whole numbers.
#include <algorithm>

#include "base/shapes.hpp"
#include "cpu/generation/laws.hpp"
#include "ndx/sdk/binomial.hpp"

namespace ndx::cpu {
namespace {

/// Lemire's method on 32-bit words, one for each value. The few that would bias the result are
/// replaced from the bytes after those of a whole chunk.
void draw_narrow_integers(RandomBytes& bytes, Index low, std::uint32_t range, Index* values,
                          Index count) {
  constexpr Index group = kernels::random_group_bytes / 4;
  std::uint32_t words[random_chunk];
  bytes.read(words, count / group);
  bytes.skip((random_chunk - count) / group);
  const std::uint32_t surplus = -range % range;
  std::uint32_t rejected = 0;
  for (Index i = 0; i < count; ++i) {
    const std::uint64_t product = std::uint64_t{words[i]} * range;
    rejected += static_cast<std::uint32_t>(product) < surplus ? 1 : 0;
    values[i] = low + static_cast<Index>(product >> 32);
  }
  for (Index i = 0; rejected > 0 && i < count; ++i) {
    if (words[i] * range < surplus) values[i] = low + static_cast<Index>(bytes.below(range));
  }
}

}  // namespace

void draw_bernoulli(const abi::Random& random, const NDArray& out) {
  const auto sample = [p = random.p](RandomBytes& bytes, void* values, Index wanted) {
    const Index count = in_whole_groups<double>(wanted);
    double chances[random_chunk];
    bytes.read(chances, count * 8 / kernels::random_group_bytes);
    kernels::random_loops<double>().uniform(chances, count);
    const double bound = p;
    for (Index i = 0; i < count; ++i) static_cast<float*>(values)[i] = chances[i] < bound ? 1 : 0;
  };
  draw_chunks(random, DType::float32, sample, out);
}

void draw_binomial(const abi::Random& random, const NDArray& out) {
  const auto trials = static_cast<Index>(random.count);
  const double p = random.p;
  const sdk::Binomial rarer(trials, std::min(p, 1 - p));
  const auto sample = [&](RandomBytes& bytes, void* values, Index count) {
    std::generate_n(static_cast<Index*>(values), count,
                    [&] { return p > 0.5 ? trials - rarer(bytes) : rarer(bytes); });
  };
  draw_chunks(random, DType::int64, sample, out);
}

void draw_integers(const abi::Random& random, const NDArray& out) {
  const Index low = random.low;
  const std::uint64_t range = random.count;
  const auto sample = [&](RandomBytes& bytes, void* chunk, Index count) {
    auto* values = static_cast<Index*>(chunk);
    if (range <= 1U << 28) {
      return draw_narrow_integers(bytes, low, static_cast<std::uint32_t>(range), values,
                                  in_whole_groups<std::uint32_t>(count));
    }
    std::generate_n(values, count, [&] { return static_cast<Index>(low + bytes.below(range)); });
  };
  draw_chunks(random, DType::int64, sample, out);
}

void draw_bits(const abi::Random& random, const NDArray& out) {
  const auto sample = [&](RandomBytes& bytes, void* values, Index count) {
    bytes.read(values, divide_up(count * itemsize(out.dtype()), kernels::random_group_bytes));
  };
  draw_chunks(random, out.dtype(), sample, out);
}

}  // namespace ndx::cpu
