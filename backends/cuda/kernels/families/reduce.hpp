// The kernel that reduces a formula's values.
#pragma once

#include "kernels/elements/squares.hpp"
#include "kernels/formula.hpp"
#include "kernels/walk.hpp"

namespace ndx::cuda::kernels {

/// `Kept` goes through the results, in the inputs and then the output. `Reduced` goes through the
/// packs of one result; `tail` elements follow them, if it has one axis.
///
/// A result has 2^`lane_bits` threads of a block, and `parts` blocks. If that is more than one,
/// they leave their totals in `partials`, which a second launch merges. The order of all this
/// depends on the shapes and strides alone.
template <class Formula, template <class> class Kind, class Value, class Out, class Packing,
          class Kept, class Reduced>
struct Reduce {
  using Index = typename Kept::Index;
  using Inputs = typename Formula::Inputs;
  using Offsets = typename Kept::Offsets;
  using Total = Kind<Value>;

  Offsets place_of(Offsets place, Index pack) const {
    const Offsets step = reduced.at(pack);
    NDX_UNROLLED
    for (int k = 0; k < Inputs::count; ++k) place.at[k] += step.at[k];
    return place;
  }

  /// Adds the packs at the places, which are numbered from `first` on, `step` apart.
  template <class Taken>
  void add(Total& total, const Offsets* places, Int first, Int step) const {
    evaluate<Taken>(formula, Inputs{}, inputs, places, [&](int d, const auto& values) {
      NDX_UNROLLED
      for (int j = 0; j < Taken::width; ++j)
        total.add(convert<Value>(values.at[j]), (first + d * step) * Taken::width + j);
    });
  }

  Total total_of(const Offsets& base, Int part, int lane, int lanes) const {
    Total total;
    const Int last = (part + 1) * span;
    const auto end = static_cast<Index>(last < reduced.size ? last : reduced.size);
    Index pack = static_cast<Index>(part * span) + lane;
    Offsets places[Packing::depth];
    NDX_ROLLED
    for (; pack + (Packing::depth - 1) * lanes < end; pack += Packing::depth * lanes) {
      NDX_UNROLLED
      for (int d = 0; d < Packing::depth; ++d) places[d] = place_of(base, pack + d * lanes);
      add<Packing>(total, places, pack, lanes);
    }
    NDX_ROLLED
    for (; Packing::depth > 1 && pack < end; pack += lanes) {
      places[0] = place_of(base, pack);
      add<typename Packing::Shallow>(total, places, pack, 0);
    }
    NDX_ROLLED
    for (int j = lane; Packing::width > 1 && part == parts - 1 && j < tail; j += lanes) {
      places[0] = within_pack<Packing>(place_of(base, end), j);
      add<Singly>(total, places, Int{end} * Packing::width + j, 0);
    }
    return total;
  }

  void run() const {
    const int bits = static_cast<int>(lane_bits), lanes = 1 << bits;
    const int low = is_across != 0 ? block_bits - bits : 0;
    const int thread = thread_in_block();
    const int lane = thread >> low & (lanes - 1);
    const auto block = static_cast<int>(block_number());
    const int part = groups.quotient(block);
    const Int result = (block - part * groups.size) * (block_size >> bits) +
                       (is_across != 0 ? thread & ((1 << low) - 1) : thread >> bits);
    const bool is_wanted = result < kept.size;
    const Offsets base = kept.at(is_wanted ? static_cast<Index>(result) : 0);
    Total total;
    if (is_wanted && is_merging == 0) total = total_of(base, part, lane, lanes);
    NDX_ROLLED
    for (Int k = lane; is_wanted && is_merging != 0 && k < parts; k += lanes)
      total.merge(partials[result * parts + k]);
    total = merged_among_threads(total, low, low + bits);
    if (!is_wanted || lane != 0) return;
    if (parts > 1 && is_merging == 0) {
      partials[result * parts + part] = total;
    } else {
      out[base.at[Inputs::count]] = convert<Out>(total.value(divisor));
    }
  }

  Formula formula;
  Addresses<Formula> inputs;
  Stored<Out>* out;
  Kept kept;
  Reduced reduced;
  Int tail;
  double divisor;
  Total* partials;
  Int parts;
  Int span;  // the packs of a part
  Int is_merging;
  Int lane_bits;
  Int is_across;   // whether neighbouring threads have neighbouring results
  Divisor groups;  // the blocks of a part

  static_assert(sizeof(Total) <= largest_total);
};

}  // namespace ndx::cuda::kernels
