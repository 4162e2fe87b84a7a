#include "kernels/families/indexing.hpp"

#include <numeric>

#include "launch/launch.hpp"
#include "ndx/abi/primitives/indexing.hpp"
#include "primitives/elements.hpp"
#include "primitives/iota.hpp"
#include "primitives/keys.hpp"
#include "primitives/run.hpp"

namespace ndx::cuda {
namespace {

/// Where the picked slices of an array start. Declines if an index is illegal.
struct Picks {
  Picks(Gpu& gpu, const abi::Indexing& indexing, const Tensor& array, Tensors indices)
      : slice(array) {
    const std::span indexed(indexing.axes, indexing.count);
    AxisSet taken = 0;
    int rank = 0;
    for (const abi::IndexedAxes& axes : indexed) taken |= set_of(axes);
    for (const Tensor& index : indices) rank = std::max(rank, index.rank());
    offsets = Tensor(gpu, DType::int64, common_shape(indices, rank));

    // Offsets count from the lowest slice, so that they sort as unsigned keys.
    Int base = 0;
    for (int axis = array.rank() - 1; axis >= 0; --axis) {
      if ((taken >> axis & 1) == 0) continue;
      const Int span = std::max<Int>(array.shape[axis] - 1, 0) * array.strides[axis];
      base -= std::min<Int>(span, 0);
      reach += std::abs(span);
      if (span != 0) step = std::gcd(step, array.strides[axis]);
      slice.shape.erase(slice.shape.begin() + axis);
      slice.strides.erase(slice.strides.begin() + axis);
    }
    slice.data -= base * itemsize(array.dtype);
    slice.shape.insert(slice.shape.begin() + indexing.place, offsets.shape.begin(),
                       offsets.shape.end());
    slice.strides.insert(slice.strides.begin() + indexing.place, rank, 0);
    numbers = offsets;
    while (numbers.rank() + indexing.place < slice.rank()) numbers = numbers.with_axis(-1);

    if (indices.empty()) clear(gpu, offsets);
    if (offsets.size() == 0) return;
    const bool is_checked =
        std::all_of(indexed.begin(), indexed.end(), [](auto& axes) { return axes.is_checked; });
    const Tensor is_bad(gpu, DType::int64, {});
    if (!is_checked) clear(gpu, is_bad);
    for (std::size_t k = 0; k < indices.size(); ++k) {
      const Axes picks = Axes(offsets.shape, indices.subspan(k, 1)).merge();
      const Axes axes = Axes(array.shape, {&array, 1}, set_of(indexed[k])).merge();
      Launch(gpu, "indexing", "Locate")
          .of(indices[k].dtype, picks, axes)
          .with(indices[k], picks, axes, offsets, k == 0, base, is_bad)
          .in_threads(picks.size());
    }
    if (!is_checked && read_element<Int>(gpu, is_bad) != 0)
      throw sdk::Declined("an index is out of range");
  }

  static AxisSet set_of(const abi::IndexedAxes& axes) {
    return ((AxisSet{1} << axes.count) - 1) << axes.first;
  }

  Tensor offsets;  ///< of each pick, in elements
  Tensor slice;    ///< at offset 0, repeated to the picked shape
  Tensor numbers;  ///< whose strides count the picks, in an array that broadcasts to that shape
  Int reach = 0;   ///< no offset is greater
  Int step = 0;    ///< divides every offset
};

/// The operation on an element and a value.
Expression combination(abi::Combiner combiner, const Tensor& target, const Tensor& values) {
  using abi::Combiner;
  Expression formula;
  const auto t = formula.input(target), v = formula.input(values);
  const auto by = [&](Operation operation, Expression::Value a, Expression::Value b) {
    formula.apply(operation, values.dtype, {a, b});
    return formula;
  };
  switch (combiner) {
    case Combiner::assign: return formula;
    case Combiner::add: return by(Operation::add, t, v);
    case Combiner::subtract: return by(Operation::subtract, t, v);
    case Combiner::multiply: return by(Operation::multiply, t, v);
    case Combiner::divide: return by(Operation::divide, t, v);
    case Combiner::reverse_subtract: return by(Operation::subtract, v, t);
    case Combiner::reverse_divide: return by(Operation::divide, v, t);
  }
  throw sdk::Declined("an unknown combiner");
}

}  // namespace

void run(Gpu& gpu, const abi::Gather& attributes, Tensors inputs, Tensors outputs) {
  const Tensor& out = outputs[0];
  const Picks picks(gpu, attributes.indexing, inputs[0], inputs.subspan(1));
  if (out.size() == 0) return;
  const Tensor arrays[] = {out, picks.slice, picks.numbers};
  Axes axes(out.shape, arrays);
  axes.sort_by(0).merge();

  // Runs of neighbouring elements move in the widest items that every address allows.
  const Int unit = itemsize(out.dtype);
  Axis& first = axes.list.front();
  const bool has_runs = first.strides == Sizes{1, 1, 0};
  Int alignment = std::gcd(Int{16}, unit * (has_runs ? std::gcd(picks.step, first.size) : 1));
  for (Axis& axis : axes.list) {
    for (const int k : {0, 1}) {
      axis.strides[k] *= unit;
      if (&axis != &first) alignment = std::gcd(alignment, axis.strides[k]);
    }
  }
  while (!out.is_aligned(alignment) || !picks.slice.is_aligned(alignment)) alignment /= 2;
  const Int item = std::max(alignment, unit);
  if (has_runs) first = {first.size * unit / item, {item, item, 0}};
  axes.is_narrow = axes.fits_32_bits();
  Launch(gpu, "indexing", "Gather")
      .of(item, alignment, axes)
      .with(out, picks.slice, picks.offsets, unit, axes)
      .in_threads(divide_up(axes.size(), kernels::gather_depth));
}

void run(Gpu& gpu, const abi::Scatter& attributes, Tensors inputs, Tensors outputs) {
  const bool assigns = attributes.combiner == abi::Combiner::assign;
  const Tensor out = assigns ? outputs[0].as_bits() : outputs[0];
  const Tensor values = assigns ? inputs[0].as_bits() : inputs[0];
  const Expression formula = combination(attributes.combiner, out, values);
  const Picks picks(gpu, attributes.indexing, out, inputs.subspan(1));
  if (picks.slice.size() == 0) return;
  const Int count = picks.offsets.size();
  Tensor offsets = picks.offsets.reshaped({count}), order;
  if (!attributes.are_distinct && count > 1) {
    order = counting(gpu, {count});
    sort_keys(gpu, offsets, order, bits_for(picks.reach + 1));
  }
  const AxisSet of_picks = ((AxisSet{1} << picks.offsets.rank()) - 1) << attributes.indexing.place;
  const Axes among_picks = Axes(picks.slice.shape, {&values, 1}, of_picks).merge();
  const Tensor arrays[] = {picks.slice, values, Tensor()};
  Axes axes(picks.slice.shape, arrays, ~of_picks);
  axes.sort_by(0);
  axes.list.insert(
      std::find_if(axes.list.begin(), axes.list.end(),
                   [&](const Axis& axis) { return std::abs(axis.strides[0]) > picks.step; }),
      {count, {0, 0, 1}});
  axes.merge();
  Launch(gpu, "indexing", "Scatter")
      .of(formula, out.dtype, values.dtype, assigns, axes, among_picks)
      .with(formula, picks.slice, values, offsets, order, axes, among_picks)
      .in_threads(axes.size());
}

}  // namespace ndx::cuda
