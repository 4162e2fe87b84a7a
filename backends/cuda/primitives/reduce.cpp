#include "primitives/reduce.hpp"

#include "kernels/families/reduce.hpp"
#include "launch/launch.hpp"
#include "primitives/elements.hpp"
#include "primitives/run.hpp"

namespace ndx::cuda {
namespace {

using abi::Reduction;

/// One of kernels/elements/totals.hpp or squares.hpp.
struct Total {
  const char* name;
  DType value;
  bool is_averaged = false;
  Int ddof = 0;
  bool counts_positions = false;
};

/// The bits of the number of threads that share a result.
int lane_bits_for(Int results, Int packs, bool is_across) {
  using kernels::block_bits, kernels::warp_bits;
  const int to_fill_card = bits_for(divide_up(ample_blocks << block_bits, results));
  // The threads of a warp must read neighbouring memory.
  const int most = is_across
                       ? std::min(to_fill_card, block_bits - std::min(warp_bits, bits_for(results)))
                       : std::clamp(to_fill_card, warp_bits, block_bits);
  return std::min(most, bits_for(divide_up(packs, 4)));
}

void add_up(Gpu& gpu, const Total& total, const Expression& elements, AxisSet axes,
            const Tensor& out) {
  const Int results = out.size();
  if (results == 0) return;
  const Tensors inputs = elements.inputs();
  boost::container::small_vector<Tensor, 4> all(inputs.begin(), inputs.end());
  all.push_back(out);
  const Tensors arrays(all.data(), all.size());
  const Sizes shape = common_shape(arrays, out.rank());
  const auto largest = static_cast<std::size_t>(
      std::max_element(all.begin(), all.end(),
                       [](auto& a, auto& b) { return a.size() < b.size(); }) -
      all.begin());
  Axes kept(shape, arrays, ~axes), reduced(shape, arrays, axes);
  kept.sort_by(largest).merge();
  if (!total.counts_positions) reduced.sort_by(largest);
  reduced.merge();
  kept.is_narrow = reduced.is_narrow = kept.fits_32_bits() && reduced.fits_32_bits();
  const double divisor =
      total.is_averaged ? static_cast<double>(std::max<Int>(reduced.size() - total.ddof, 0)) : 1;

  const Int kept_step = std::abs(kept.list[0].strides[largest]);
  const bool is_across = kept_step != 0 && kept_step < std::abs(reduced.list[0].strides[largest]);
  Packing packing =
      pack(reduced, inputs, std::min(widest_pack(inputs), elements.is_heavy() ? 2 : 8), &kept);
  packing.depth = elements.is_heavy() ? 1 : packing.width > 1 ? 2 : 4;
  const Int packs = reduced.size();
  const int lane_bits = lane_bits_for(results, packs, is_across);
  const auto groups_for = [&](int bits) { return divide_up(results, kernels::block_size >> bits); };
  const Int round = Int{packing.depth} << lane_bits;
  const Int span =
      round *
      std::max<Int>(divide_up(packs, round * divide_up(ample_blocks, groups_for(lane_bits))), 4);
  const Int parts = std::max<Int>(divide_up(packs, span), 1);
  const Tensor partials(gpu, DType::uint8,
                        {parts > 1 ? results * parts * kernels::largest_total : 0});

  const auto launch = [&](bool is_merging, int bits, bool across) {
    Launch(gpu, "reduce", "Reduce")
        .of(elements, total.name, total.value, out.dtype, packing, kept, reduced)
        .with(elements, inputs, out, kept, reduced, packing.tail, divisor, partials, parts, span,
              is_merging, bits, across, kernels::Divisor(groups_for(bits), 32))
        .in_blocks(groups_for(bits) * (is_merging ? 1 : parts));
  };
  launch(false, lane_bits, is_across);
  if (parts > 1) launch(true, lane_bits_for(results, parts, false), false);
}

Tensor result_for(Gpu& gpu, const Expression& elements, AxisSet axes, DType dtype) {
  int rank = 0;
  for (const Tensor& input : elements.inputs()) rank = std::max(rank, input.rank());
  Sizes shape = common_shape(elements.inputs(), rank);
  for (int axis = 0; axis < rank; ++axis) shape[axis] = (axes >> axis & 1) != 0 ? 1 : shape[axis];
  return {gpu, dtype, std::move(shape)};
}

void log_sum_exp(Gpu& gpu, Expression elements, AxisSet axes, const Tensor& out) {
  const Expression::Value x = elements.value();
  const DType dtype =
      out.dtype == DType::float64 || itemsize(x.dtype) > 4 ? DType::float64 : DType::float32;
  const Tensor top(gpu, dtype, out.shape);
  elements.apply(Operation::convert, dtype, {x});
  reduce(gpu, Reduction::max, elements, axes, top);
  const auto finite_top = [&](Expression& in) {
    const auto value = in.input(top);
    return in.apply(Operation::where, dtype,
                    {in.apply(Operation::isfinite, dtype, {value}), value, in.number(false)});
  };
  elements.apply(Operation::exp, dtype,
                 {elements.apply(Operation::subtract, dtype, {x, finite_top(elements)})});
  Expression result;
  result.apply(Operation::add, DType::float64,
               {result.input(log_of_sum(gpu, elements, axes)), finite_top(result)});
  map(gpu, result, out);
}

}  // namespace

DType term_dtype(DType elements, DType out) {
  if (out <= DType::uint64) return elements;
  const bool is_single = itemsize(real_dtype(out)) <= 4 && elements >= DType::float16 &&
                         itemsize(real_dtype(elements)) <= 4;
  if (is_complex(elements)) return is_single ? DType::complex64 : DType::complex128;
  return is_single ? DType::float32 : DType::float64;
}

void reduce(Gpu& gpu, Reduction kind, const Expression& elements, AxisSet axes, const Tensor& out,
            Int ddof) {
  const DType dtype = elements.value().dtype, term = term_dtype(dtype, out.dtype);
  const DType compared = out.dtype == DType::boolean                           ? DType::boolean
                         : dtype == DType::float16 || dtype == DType::bfloat16 ? DType::float32
                                                                               : dtype;
  const auto by = [&](const Total& total) { add_up(gpu, total, elements, axes, out); };
  switch (kind) {
    case Reduction::sum: return by({"Sum", term});
    case Reduction::mean: return by({"Sum", term, true});
    case Reduction::product: return by({"Product", term});
    case Reduction::min: return by({"Least", compared});
    case Reduction::max: return by({"Greatest", compared});
    case Reduction::argmin:
      return by({.name = "PlaceOfLeast", .value = compared, .counts_positions = true});
    case Reduction::argmax:
      return by({.name = "PlaceOfGreatest", .value = compared, .counts_positions = true});
    case Reduction::variance: return by({"Variance", term, true, ddof});
    case Reduction::deviation: return by({"Deviation", term, true, ddof});
    case Reduction::norm: return by({"Norm", term});
    case Reduction::logsumexp: return log_sum_exp(gpu, elements, axes, out);
  }
  throw sdk::Declined("an unknown reduction");
}

Tensor reduced(Gpu& gpu, Reduction kind, const Expression& elements, AxisSet axes, DType dtype) {
  Tensor out = result_for(gpu, elements, axes, dtype);
  reduce(gpu, kind, elements, axes, out);
  return out;
}

Tensor log_of_sum(Gpu& gpu, const Expression& terms, AxisSet axes) {
  Tensor out = result_for(gpu, terms, axes, DType::float64);
  add_up(gpu, {"LogOfSum", terms.value().dtype}, terms, axes, out);
  return out;
}

bool is_any_true(Gpu& gpu, const Expression& conditions) {
  return read_element<bool>(gpu,
                            reduced(gpu, Reduction::max, conditions, every_axis, DType::boolean));
}

void run(Gpu& gpu, const abi::Reduce& attributes, Tensors inputs, Tensors outputs) {
  reduce(gpu, attributes.kind, Expression(attributes.program, inputs), attributes.axes, outputs[0],
         attributes.ddof);
}

}  // namespace ndx::cuda
