#include "kernels/families/softmax.hpp"

#include "launch/launch.hpp"
#include "primitives/elements.hpp"
#include "primitives/reduce.hpp"
#include "primitives/run.hpp"

namespace ndx::cuda {
namespace {

/// Reads the input once, if a block's registers hold a line.
bool softmax_in_registers(Gpu& gpu, bool is_logarithmic, const Tensor& in, const Tensor& out) {
  if (!in.is_contiguous() || !out.is_contiguous()) return false;
  const Tensor arrays[] = {in, out};
  const Int length = in.length(-1), rows = in.size() / length;
  int width = widest_pack(arrays);
  if (length % width != 0 || !in.is_aligned(16) || !out.is_aligned(16)) width = 1;
  const Int packs = length / width;
  const int lane_bits = std::min(bits_for(divide_up(packs, 4)), kernels::block_bits);
  const Int depth = std::max(Int{4}, Int{1} << (bits_for(packs) - lane_bits));
  if (depth * width * std::max<Int>(itemsize(out.dtype), 4) > 256 || depth > 32) return false;
  Launch(gpu, "softmax", "Softmax")
      .of(in.dtype, out.dtype, Packing{width, static_cast<int>(depth), true}, is_logarithmic)
      .with(in, out, rows, packs, lane_bits)
      .in_threads(rows << lane_bits);
  return true;
}

}  // namespace

void run(Gpu& gpu, const abi::Softmax& attributes, Tensors inputs, Tensors outputs) {
  const Tensor &in = inputs[0], &out = outputs[0];
  const AxisSet axis = AxisSet{1} << attributes.axis;
  if (out.size() == 0 ||
      softmax_in_registers(gpu, attributes.logarithmic, in.moved_last(axis), out.moved_last(axis)))
    return;
  const DType dtype = out.dtype == DType::float64 ? DType::float64 : DType::float32;
  Expression result(in);
  const auto x = result.apply(Operation::convert, dtype, {result.value()});
  const Tensor top = reduced(gpu, abi::Reduction::max, result, axis, dtype);
  const auto lowered = result.apply(Operation::subtract, dtype, {x, result.input(top)});
  Expression terms = result;
  const auto term = terms.apply(Operation::exp, dtype, {lowered});
  if (attributes.logarithmic) {
    result.apply(Operation::subtract, dtype, {lowered, result.input(log_of_sum(gpu, terms, axis))});
    map(gpu, result, out);
  } else {
    const Tensor sums = reduced(gpu, abi::Reduction::sum, terms, axis, dtype);
    terms.apply(Operation::divide, dtype, {term, terms.input(sums)});
    map(gpu, terms, out);
  }
}

}  // namespace ndx::cuda
