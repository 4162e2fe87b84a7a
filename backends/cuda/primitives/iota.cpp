#include "primitives/iota.hpp"

#include "kernels/families/iota.hpp"
#include "launch/launch.hpp"
#include "ndx/abi/primitives/generation.hpp"
#include "primitives/elements.hpp"
#include "primitives/run.hpp"

namespace ndx::cuda {
namespace {

void write_sequence(Gpu& gpu, const abi::Iota& iota, const Tensor& out) {
  const Int threads = divide_up(out.size(), kernels::sequence_run);
  if (iota.dtype == DType::float64) {
    const abi::RealSequence& real = iota.real;
    Launch(gpu, "iota", "CountReals")
        .of(out.dtype)
        .with(out, out.size(), real.first, real.last, real.origin, real.step, real.scale,
              real.rounds_down)
        .in_threads(threads);
  } else {
    const abi::WholeSequence& whole = iota.whole;
    Launch(gpu, "iota", "CountWholes")
        .of(iota.dtype, out.dtype)
        .with(out, out.size(), whole.first, whole.step, whole.numerator, whole.denominator)
        .in_threads(threads);
  }
}

}  // namespace

Tensor counting(Gpu& gpu, Sizes shape, Int first, Int step) {
  Tensor out(gpu, DType::int64, std::move(shape));
  write_sequence(gpu,
                 {DType::int64,
                  {static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(step), 0, 1},
                  {}},
                 out);
  return out;
}

void run(Gpu& gpu, const abi::Iota& attributes, Tensors, Tensors outputs) {
  write_contiguously(gpu, outputs[0],
                     [&](const Tensor& out) { write_sequence(gpu, attributes, out); });
}

}  // namespace ndx::cuda
