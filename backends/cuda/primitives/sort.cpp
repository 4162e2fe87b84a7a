#include "kernels/families/sort.hpp"

#include "launch/launch.hpp"
#include "ndx/abi/primitives/indexing.hpp"
#include "ndx/abi/primitives/order.hpp"
#include "primitives/elements.hpp"
#include "primitives/iota.hpp"
#include "primitives/keys.hpp"
#include "primitives/run.hpp"

namespace ndx::cuda {
namespace {

/// The sorted keys of contiguous lines, and if it is wanted their order.
struct SortedLines {
  SortedLines(Gpu& gpu, const Tensor& lines, bool is_descending, bool wants_order)
      : keys(gpu, itemsize(real_dtype(lines.dtype)) == 8 ? DType::uint64 : DType::uint32,
             lines.shape),
        order(wants_order ? Tensor(gpu, DType::int64, lines.shape) : Tensor()) {
    for (int turn = 0; turn < (is_complex(lines.dtype) ? 3 : 1); ++turn) {
      const int bits = turn == 2 ? 2 : 8 * static_cast<int>(itemsize(real_dtype(lines.dtype)));
      flips = is_descending ? ~std::uint64_t{0} >> (64 - bits) : 0;
      Launch(gpu, "sort", "MakeKeys")
          .of(lines.dtype, keys.dtype)
          .with(lines, keys, order, lines.size(), kernels::Divisor(lines.length(-1), 64), turn,
                flips)
          .in_threads(lines.size());
      sort_keys(gpu, keys, order, bits);
    }
  }

  Tensor keys, order;
  std::uint64_t flips = 0;
};

}  // namespace

void run(Gpu& gpu, const abi::Sort& attributes, Tensors inputs, Tensors outputs) {
  const AxisSet axis = AxisSet{1} << attributes.axis;
  write_contiguously(gpu, outputs[0].moved_last(axis), [&](const Tensor& out) {
    const Int length = out.length(-1), count = out.size() / length;
    const Tensor lines = contiguous(gpu, inputs[0].moved_last(axis)).reshaped({count, length});
    const SortedLines sorted(gpu, lines, attributes.descending, is_complex(out.dtype));
    if (is_complex(out.dtype)) {
      const abi::IndexedAxes axes[] = {{0, 1, -1, true}, {1, 1, -1, true}};
      const Tensor given[] = {lines, counting(gpu, {count, 1}), sorted.order},
                   result = out.reshaped(lines.shape);
      return run(gpu, abi::Gather{{axes, 2, 0}}, given, {&result, 1});
    }
    Launch(gpu, "sort", "ReadKeys")
        .of(out.dtype, sorted.keys.dtype)
        .with(sorted.keys, out, out.size(), sorted.flips)
        .in_threads(out.size());
  });
}

void run(Gpu& gpu, const abi::Argsort& attributes, Tensors inputs, Tensors outputs) {
  const AxisSet axis = AxisSet{1} << attributes.axis;
  const Tensor out = outputs[0].moved_last(axis);
  if (out.size() == 0) return;
  const SortedLines sorted(gpu, contiguous(gpu, inputs[0].moved_last(axis)), attributes.descending,
                           true);
  copy(gpu, sorted.order.sliced(-1, 0, out.length(-1)), out);
}

}  // namespace ndx::cuda
