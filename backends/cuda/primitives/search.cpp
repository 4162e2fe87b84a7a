#include "kernels/families/search.hpp"

#include "launch/launch.hpp"
#include "ndx/abi/primitives/order.hpp"
#include "primitives/elements.hpp"
#include "primitives/iota.hpp"
#include "primitives/keys.hpp"
#include "primitives/reduce.hpp"
#include "primitives/run.hpp"

namespace ndx::cuda {

void run(Gpu& gpu, const abi::Select& attributes, Tensors inputs, Tensors outputs) {
  using enum abi::Interpolation;
  require_among(attributes.interpolation, {linear, lower, higher, nearest, midpoint});
  write_contiguously(gpu, outputs[0], [&](const Tensor& out) {
    const Int count = out.size() / attributes.fraction_count, length = inputs[0].size() / count;
    const Tensor lines =
        contiguous(gpu, inputs[0].moved_last(attributes.axes)).reshaped({count, length});
    const Tensor sorted(gpu, lines.dtype, lines.shape),
        fractions(gpu, DType::float64, {attributes.fraction_count});
    gpu.stream.upload(fractions.data, attributes.fractions, fractions.bytes());
    run(gpu, abi::Sort{1, false}, {&lines, 1}, {&sorted, 1});
    Launch(gpu, "search", "Quantiles")
        .of(sorted.dtype, out.dtype)
        .with(sorted, fractions, out, out.size(), count, length, attributes.interpolation,
              attributes.skips_nan)
        .in_threads(out.size());
  });
}

void run(Gpu& gpu, const abi::Searchsorted& attributes, Tensors inputs, Tensors outputs) {
  write_contiguously(gpu, outputs[0], [&](const Tensor& out) {
    const Tensor &sorted = inputs[0], values = contiguous(gpu, inputs[1]);
    Launch(gpu, "search", "Search")
        .of(sorted.dtype, values.dtype)
        .with(sorted, sorted.size(), sorted.stride(0), values, out, out.size(),
              attributes.counts_equal)
        .in_threads(out.size());
  });
}

void run(Gpu& gpu, const abi::Histogram& attributes, Tensors inputs, Tensors outputs) {
  require_among(attributes.binning, {abi::Binning::edges, abi::Binning::value});
  write_contiguously(gpu, outputs[0], [&](const Tensor& out) {
    const Tensor values = contiguous(gpu, inputs[0]);
    const Tensor edges =
        attributes.binning == abi::Binning::edges ? contiguous(gpu, inputs[1]) : Tensor();
    const Int size = values.size(), bins = out.size();
    const auto find_bins = [&](const Tensor& counts, const Tensor& found) {
      const Int span = std::max<Int>(divide_up(size, ample_blocks), 4096);
      Launch(gpu, "search", "FindBins")
          .of(values.dtype, edges.dtype)
          .with(values, size, span, edges, bins, counts, found)
          .in_blocks(divide_up(size, span));
    };
    if (!attributes.is_weighted) {
      clear(gpu, out);
      return find_bins(out, {});
    }
    const Tensor weights = contiguous(gpu, inputs.back());
    Tensor found(gpu, DType::int64, {size}), order = counting(gpu, {size});
    find_bins({}, found);
    sort_keys(gpu, found, order, bits_for(bins + 1));
    const int lane_bits = std::min(bits_for(size / bins / 4), kernels::block_bits);
    Launch(gpu, "search", "WeighBins")
        .of(weights.dtype)
        .with(found, order, weights, size, out, bins, lane_bits)
        .in_threads(bins << lane_bits);
  });
}

}  // namespace ndx::cuda
