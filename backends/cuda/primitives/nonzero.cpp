#include "kernels/families/indexing.hpp"
#include "launch/launch.hpp"
#include "ndx/abi/primitives/axes.hpp"
#include "ndx/abi/primitives/indexing.hpp"
#include "primitives/elements.hpp"
#include "primitives/run.hpp"

namespace ndx::cuda {

void run(Gpu& gpu, const abi::Nonzero& attributes, Tensors inputs, Tensors outputs) {
  const Tensor& in = inputs[0];
  const Axes axes = Axes(in.shape, inputs).merge();
  const Int spans = divide_up(in.size(), kernels::nonzero_span);
  const auto find = [&](const Tensor& counts, const Tensor& positions) {
    Launch(gpu, "indexing", "FindTrue")
        .of(in.dtype, axes)
        .with(in, axes, counts, positions)
        .in_threads(spans * kernels::warp_size);
  };
  const Tensor counts(gpu, DType::int64, {spans}), sums(gpu, DType::int64, {spans});
  find(counts, {});
  run(gpu, abi::Scan{abi::Reduction::sum, 0}, {&counts, 1}, {&sums, 1});
  const Int found = spans > 0 ? read_element<Int>(gpu, sums.sliced(0, spans - 1, 1)) : 0;
  for (const Tensor& out : outputs) {
    if (out.size() != found) throw sdk::Declined("an output has another length");
  }
  if (found == 0) return;
  if (!attributes.by_axis || in.rank() == 1)
    return write_contiguously(gpu, outputs[0], [&](const Tensor& out) { find(sums, out); });
  const Tensor positions(gpu, DType::int64, {found});
  find(sums, positions);
  const Sizes steps = strides_in_c_order(in.shape);
  for (int axis = 0; axis < in.rank(); ++axis) {
    Expression index(positions);
    const auto line = index.apply(Operation::floor_divide, DType::uint64,
                                  {index.value(), index.number(steps[axis])});
    index.apply(Operation::fmod, DType::uint64, {line, index.number(in.shape[axis])});
    map(gpu, index, outputs[axis]);
  }
}

}  // namespace ndx::cuda
