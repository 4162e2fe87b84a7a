#include "kernels/families/scan.hpp"

#include "launch/launch.hpp"
#include "primitives/elements.hpp"
#include "primitives/reduce.hpp"
#include "primitives/run.hpp"

namespace ndx::cuda {

void run(Gpu& gpu, const abi::Scan& attributes, Tensors inputs, Tensors outputs) {
  using kernels::Phase, kernels::warp_size;
  require_among(attributes.kind, {abi::Reduction::sum, abi::Reduction::product});
  write_contiguously(gpu, outputs[0], [&](const Tensor& out) {
    const Tensor in = contiguous(gpu, inputs[0]);
    const Int length = in.length(attributes.axis), lines = in.size() / length;
    const Int inner = product_of(all_of(in.shape).subspan(attributes.axis + 1));
    const Int lanes = inner < 8 && length >= 64 ? warp_size : 1, tile = lanes * kernels::scan_run;
    const Int most_parts = divide_up(ample_blocks * kernels::block_size, lines * lanes);
    const Int span = tile * std::max<Int>(divide_up(length, tile * most_parts), 8);
    const Int parts = divide_up(length, span);
    const Tensor totals(gpu, DType::uint8,
                        {parts > 1 ? lines * parts * kernels::largest_total : 0});
    const bool are_runs_aligned = inner == 1 && (lines == 1 || length % kernels::scan_run == 0) &&
                                  in.is_aligned(16) && out.is_aligned(16);
    const DType term = term_dtype(in.dtype, out.dtype);
    const char* const total = attributes.kind == abi::Reduction::product     ? "Product"
                              : term == DType::float64 && parts * lanes == 1 ? "PlainSum"
                                                                             : "Sum";
    for (const Phase phase : {Phase::totals, Phase::carries, Phase::results}) {
      if (parts == 1 && phase != Phase::results) continue;
      Launch(gpu, "scan", "Scan")
          .of(total, term, in.dtype, out.dtype, lanes)
          .with(in, out, totals, lines, length, inner, parts, span, are_runs_aligned, phase)
          .in_threads(lines * (phase == Phase::carries ? warp_size : parts * lanes));
    }
  });
}

}  // namespace ndx::cuda
