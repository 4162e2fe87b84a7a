#include "kernels/families/random.hpp"

#include "launch/launch.hpp"
#include "ndx/abi/primitives/generation.hpp"
#include "ndx/abi/primitives/order.hpp"
#include "primitives/elements.hpp"
#include "primitives/run.hpp"

namespace ndx::cuda {
namespace {

void draw(Gpu& gpu, const abi::Random& random, const Tensor& weights, const Tensor& out) {
  using abi::Law;
  const auto launch = [&](const char* law, const Tensor& to, const Tensor& from, Int threads) {
    Launch(gpu, "random", law)
        .of(to.dtype)
        .with(to, to.size(), random.key[0], random.key[1], random.key[2], random.scale,
              random.shift, random.least, random.most, random.p, random.low, random.count, from,
              from.size())
        .in_threads(threads);
  };
  const Int values = out.size();
  const auto by_words = [&](const char* law, Int word_bytes, const Tensor& from = {}) {
    launch(law, out, from,
           divide_up(values * word_bytes, 32 * kernels::half_group) * kernels::half_group);
  };
  const auto by_chunks = [&](const char* law) {
    launch(law, out, {}, divide_up(values, kernels::random_chunk));
  };
  const Int real_bytes = out.dtype == DType::float64 ? 8 : 4;
  switch (random.law) {
    case Law::uniform: return by_words("Uniform", real_bytes);
    case Law::normal: return by_words("Normal", real_bytes);
    case Law::lognormal: return by_words("Lognormal", real_bytes);
    case Law::truncated_normal: return by_chunks("TruncatedNormal");
    case Law::bernoulli: return by_words("Bernoulli", 8);
    case Law::binomial: return by_chunks("Binomial");
    case Law::gamma: return by_chunks("Gamma");
    case Law::beta: return by_chunks("Beta");
    case Law::poisson: return by_chunks("Poisson");
    case Law::integers:
      return random.count <= 1 << 28 ? by_words("NarrowIntegers", 4) : by_chunks("WideIntegers");
    case Law::bits: return by_words("RandomBits", itemsize(out.dtype));
    case Law::weighted: {
      const Tensor sums(gpu, DType::float64, weights.shape);
      launch("RunningWeights", sums, weights, 1);
      return by_words("Weighted", 8, sums);
    }
    case Law::weighted_distinct: {
      const Tensor waits(gpu, DType::float64, weights.shape),
          picks(gpu, DType::int64, {out.size()});
      launch("Waits", waits, weights, weights.size());
      run(gpu, abi::Argsort{0, false}, {&waits, 1}, {&picks, 1});
      return copy(gpu, picks.reshaped(out.shape), out);
    }
    case Law::distinct:
    case Law::orthogonal: throw sdk::Declined("each step of this law waits for the one before");
  }
  throw sdk::Declined("an unknown law");
}

}  // namespace

void run(Gpu& gpu, const abi::Random& attributes, Tensors inputs, Tensors outputs) {
  write_contiguously(gpu, outputs[0], [&](Tensor out) {
    if (is_complex(out.dtype) && attributes.law <= abi::Law::lognormal) {
      out = out.reshaped({2 * out.size()});
      out.dtype = real_dtype(out.dtype);
    }
    draw(gpu, attributes, inputs.empty() ? Tensor() : contiguous(gpu, inputs[0]), out);
  });
}

}  // namespace ndx::cuda
