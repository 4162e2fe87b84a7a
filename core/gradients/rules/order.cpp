// The rules of the primitives that rest on order. Equal values count in the order in which they
// stand.
#include "ndx/abi/primitives/order.hpp"

#include "array/axes_last.hpp"
#include "gradients/rules/helpers.hpp"
#include "ndx/indexing.hpp"
#include "ndx/sorting.hpp"
#include "ops/index/picks.hpp"

namespace ndx::gradients {
namespace {

/// Where quantiles lie among `counts` sorted values, as fractional ranks.
NDArray exact_ranks(const NDArray& fractions, const NDArray& counts, abi::Interpolation method) {
  NDArray exact = fractions * maximum(counts - 1, 0);
  switch (method) {
    case abi::Interpolation::lower: return floor(exact);
    case abi::Interpolation::higher: return ceil(exact);
    case abi::Interpolation::nearest: return round(exact);
    case abi::Interpolation::midpoint: return (floor(exact) + ceil(exact)) / 2;
    case abi::Interpolation::linear: break;
  }
  return exact;
}

}  // namespace

Rule rule_for(const abi::Sort& sort, const Task&, Inputs) {
  const auto pull = [sort](const Step& step) {
    const NDArray g = allocate(step.operation, step.gradient().shape(), step.gradient().dtype());
    put_along_axis(g, argsort(step.input(), sort.axis, {.descending = sort.descending}),
                   step.gradient(), sort.axis);
    step.add(0, g);
  };
  return {pull, every_input};
}

Rule rule_for(const abi::Select& select, const Task&, Inputs) {
  const auto pull =
      [axes = AxisSet(select.axes), method = select.interpolation, skips_nan = select.skips_nan,
       fractions = std::vector(select.fractions, select.fractions + select.fraction_count)](
          const Step& step) {
        const NDArray& x = step.input();
        const Index length = slice_length(x.shape(), axes);
        const NDArray rows = with_axes_last(x, axes).reshape({-1, length});
        const NDArray counts = count_nonzero(rows == rows, 1);
        NDArray ranks = exact_ranks(array(fractions, {std::ssize(fractions), 1}), counts, method);
        if (!skips_nan) ranks = where(counts < length, length - 1, ranks);

        const DType dtype = working_dtype(x.dtype());
        const NDArray g = as_dtype(step.gradient(), dtype).reshape(ranks.shape());
        const NDArray order = argsort(rows, 1), starts = arange(rows.size(0)) * length;
        const NDArray total = zeros(x.shape(), dtype);
        const NDArray weights = as_dtype(ranks - floor(ranks), dtype);
        for (const bool is_upper : {false, true}) {
          Picks picks(step.operation, with_axes_last(total, axes));
          const NDArray whole = as_dtype(is_upper ? ceil(ranks) : floor(ranks), DType::int64);
          picks.index_positions(starts + take(order, starts + whole), x.rank());
          combine(picks, abi::Combiner::add, g * (is_upper ? weights : 1 - weights));
        }
        step.add(0, total);
      };
  return {pull, every_input};
}

/// Only the weights have a gradient.
Rule rule_for(const abi::Histogram& histogram, const Task& task, Inputs followed) {
  const std::size_t weights = task.inputs.size() - 1;
  if (!histogram.is_weighted || (followed & input_bit(weights)) == 0) return {};
  const auto pull = [binning = histogram.binning, weights](const Step& step) {
    const NDArray &x = step.input(), &g = step.gradient();
    NDArray bins = as_dtype(x, DType::int64);
    if (binning == abi::Binning::edges) {
      const NDArray& edges = step.input(1);
      bins = where(x == edges(-1), g.size() - 1, searchsorted(edges, x, SearchSide::right) - 1);
    }
    step.add(weights,
             where((bins >= 0) & (bins < g.size()), take(g, clip(bins, 0, g.size() - 1)), 0));
  };
  return {pull, input_bit(weights) - 1};
}

}  // namespace ndx::gradients
