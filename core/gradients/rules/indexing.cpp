// The rules of the primitives that move elements. They take time for the picks alone, however large
// the indexed array is.
#include "primitives/indexing.hpp"

#include "array/residence.hpp"
#include "gradients/picks.hpp"
#include "gradients/rules/helpers.hpp"
#include "ndx/indexing.hpp"
#include "ndx/sorting.hpp"

namespace ndx::gradients {
namespace {

/// A task's picks without their arrays.
struct KeptPicks {
  explicit KeptPicks(const Task& task)
      : axes(indexing_of(task).axes, indexing_of(task).axes + indexing_of(task).count),
        place(indexing_of(task).place) {}

  Picks from(const Step& step, const NDArray& source) const {
    Picks picks(step.operation, source);
    picks.place = place;
    for (std::size_t k = 0; k < axes.size(); ++k) picks.index_axes(step.input(k + 1), axes[k]);
    return picks;
  }

  std::vector<abi::IndexedAxes> axes;
  int place;
};

constexpr Inputs the_indices = every_input << 1;

/// Whether each pick is the last of its slice, in a shape that broadcasts to the picked one.
NDArray last_picks(const Picks& picks) {
  NDArray numbers = zeros(picks.common_shape, DType::int64);
  for (std::size_t k = 0; k < picks.axes.size(); ++k) {
    const abi::IndexedAxes& axes = picks.axes[k];
    const Index size =
        element_count(sub_shape(picks.source.shape(), axes.first, axes.first + axes.count));
    numbers = numbers * size + as_dtype(picks.indices[k], DType::int64) % size;
  }
  numbers = numbers.ravel();
  const NDArray order = argsort(numbers);
  const NDArray sorted = take(numbers, order, 0);
  const NDArray is_last = ones(numbers.shape(), DType::boolean);
  put(is_last, order(range(0, -1)), sorted(range(0, -1)) != sorted(range(1, none)));
  const int slice_rank = rank_of(picks.shape()) - rank_of(picks.common_shape);
  return is_last.reshape(with_picks(filled_shape(slice_rank, 1), picks.place, picks.common_shape));
}

}  // namespace

Rule rule_for(const abi::Gather&, const Task& task, Inputs) {
  const auto pull = [kept = KeptPicks(task)](const Step& step) {
    const Layout& source = step.layout_of_input();
    const NDArray& g = step.gradient();
    if (!may_overlap_itself(source.shape, source.strides))
      return combine(kept.from(step, step.adjoints.view(step.places[0])), abi::Combiner::add, g);
    const auto [total, positions] = step.adjoints.by_positions(step.places[0]);
    const NDArray picked = gather(kept.from(step, positions)).reshape(g.shape());
    combine(picks_along(step.operation, total, picked, 0), abi::Combiner::add, g);
  };
  return {pull, the_indices};
}

/// For the combiners assign, add and subtract.
Rule rule_for(const abi::Scatter& scatter, const Task& task, Inputs) {
  const auto pull = [kept = KeptPicks(task), combiner = scatter.combiner,
                     are_distinct = scatter.are_distinct](const Step& step) {
    const Picks picks = kept.from(step, step.adjoints.view(step.place_of_output()));
    const Beside beside(picks.source);
    const bool assigns = combiner == abi::Combiner::assign;
    NDArray g = step.wants(0) ? gather(picks).reshape(picks.shape()) : NDArray();
    if (assigns) combine(picks, combiner, zeros({}, picks.source.dtype()));
    if (!step.wants(0)) return;
    if (assigns && !are_distinct && element_count(picks.common_shape) > 1)
      g = where(last_picks(picks), g, 0);
    step.add(0, combiner == abi::Combiner::subtract ? -g : g);
  };
  return {pull, the_indices};
}

Rule rule_for(const abi::Concat& concat, const Task&, Inputs) {
  return {[axis = concat.axis](const Step& step) {
    const Index rows = element_count(sub_shape(step.gradient().shape(), 0, axis));
    const NDArray matrix = step.gradient().reshape({rows, -1});
    Index column = 0;
    for (std::size_t k = 0; k < step.input_count; ++k) {
      const Shape& shape = step.layout_of_input(k).shape;
      const Index width = element_count(shape) / rows;
      if (step.wants(k)) step.add(k, narrow(matrix, 1, column, width).reshape(shape));
      column += width;
    }
  }};
}

}  // namespace ndx::gradients
