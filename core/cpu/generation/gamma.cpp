// The laws of ndx/sdk/gamma.hpp.
#include "ndx/sdk/gamma.hpp"

#include <algorithm>

#include "cpu/generation/laws.hpp"

namespace ndx::cpu {

void draw_gamma(const abi::Random& random, const NDArray& out) {
  const auto sample = [&](RandomBytes& bytes, void* values, Index count) {
    sdk::Gamma gamma(random.p), other(random.law == Law::beta ? random.shift : 1);
    std::generate_n(static_cast<double*>(values), count, [&] {
      return random.law == Law::beta ? gamma.share(other, bytes) : gamma(bytes) * random.scale;
    });
  };
  draw_chunks(random, DType::float64, sample, out);
}

void draw_poisson(const abi::Random& random, const NDArray& out) {
  const sdk::Poisson poisson(random.p);
  const auto sample = [&](RandomBytes& bytes, void* values, Index count) {
    std::generate_n(static_cast<Index*>(values), count, [&] { return poisson(bytes); });
  };
  draw_chunks(random, DType::int64, sample, out);
}

}  // namespace ndx::cpu
