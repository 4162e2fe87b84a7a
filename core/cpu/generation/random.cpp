// The random primitive.
#include <algorithm>

#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/generation/laws.hpp"
#include "cpu/iterate/contiguous.hpp"
#include "cpu/kernels/operations.hpp"
#include "cpu/run.hpp"

namespace ndx::cpu {

void draw_chunks(const abi::Random& random, DType drawn, Sampler sample, const NDArray& out) {
  std::byte* elements = bytes_of(out);
  const kernels::Kernel store = kernels::cast_kernel(drawn, out.dtype());
  const Index size = out.size();
  parallel_for(divide_up(size, random_chunk), threads_for(size * 32), [&](Index first, Index end) {
    alignas(64) std::byte values[random_chunk * 8];
    const void* line = values;
    for (Index chunk = first; chunk < end; ++chunk) {
      const Index start = chunk * random_chunk;
      const Index count = std::min(random_chunk, size - start);
      RandomBytes bytes(random.key, chunk);
      sample(bytes, values, count);
      store(&line, elements + start * itemsize(out.dtype()), count);
    }
  });
}

void run(const abi::Random& random, const Task& task) {
  if (task.output().size() == 0) return;
  const DType own = task.output().dtype();
  const auto write = [&](DType dtype, auto draw) {
    write_contiguously(task.operation, task.output(), dtype,
                       [&](const NDArray& out) { draw(random, out); });
  };
  const auto with_weights = [&](auto draw) {
    const NDArray weights = contiguous_as(task.operation, task.input(), DType::float64);
    write(DType::int64,
          [&](const abi::Random&, const NDArray& out) { draw(random, weights, out); });
  };
  switch (random.law) {
    case Law::uniform:
    case Law::normal:
    case Law::truncated_normal:
    case Law::lognormal: return write(own, draw_continuous);
    case Law::gamma:
    case Law::beta: return write(own, draw_gamma);
    case Law::poisson: return write(own, draw_poisson);
    case Law::bernoulli: return write(own, draw_bernoulli);
    case Law::binomial: return write(own, draw_binomial);
    case Law::integers: return write(own, draw_integers);
    case Law::bits: return write(own, draw_bits);
    case Law::weighted: return with_weights(draw_weighted);
    case Law::distinct: return write(DType::int64, draw_distinct);
    case Law::weighted_distinct: return with_weights(draw_weighted_distinct);
    case Law::orthogonal: return draw_orthogonal(task.operation, random, task.output());
  }
}

}  // namespace ndx::cpu
