// The kernels for gather, scatter and nonzero.
#pragma once

#include "kernels/elements/order.hpp"
#include "kernels/formula.hpp"
#include "kernels/walk.hpp"

namespace ndx::cuda::kernels {

/// Adds what one array of indices contributes to the offset of each pick, or else starts it from
/// `base`. `Picks` goes through that array, and `Axes` through the axes that it indexes.
template <class Given, class Picks, class Axes>
struct Locate {
  void run() const {
    const Int pick = thread_number();
    if (pick >= picks.size) return;
    const Given given = indices[picks.at(pick).at[0]];
    const Word index = static_cast<Word>(given) + (op::less(given, Given{0}) ? axes.size : 0);
    if (index >= static_cast<Word>(axes.size)) {
      *is_bad = 1;
    } else {
      offsets[pick] =
          (is_first != 0 ? base : offsets[pick]) + axes.at(static_cast<Int>(index)).at[0];
    }
  }

  const Given* indices;
  Picks picks;
  Axes axes;
  Int* offsets;
  Int is_first;
  Int base;
  Int* is_bad;
};

inline constexpr int gather_depth = 4;

/// The walk goes through the picked shape: in the output, in a slice, and among the picks. All but
/// the last count bytes.
template <int size, int alignment, class Walk>
struct Gather {
  using Item = Bytes<size, alignment>;
  using Index = typename Walk::Index;

  void run() const {
    const Int first = block_number() * (block_size * gather_depth) + thread_in_block();
    Item items[gather_depth];
    Index targets[gather_depth];
    NDX_UNROLLED
    for (int d = 0; d < gather_depth; ++d) {
      const Int i = first + d * block_size;
      const auto place = walk.at(static_cast<Index>(i < walk.size ? i : 0));
      targets[d] = place.at[0];
      items[d] = *reinterpret_cast<const Item*>(from + offsets[place.at[2]] * unit + place.at[1]);
    }
    NDX_UNROLLED
    for (int d = 0; d < gather_depth; ++d) {
      if (first + d * block_size < walk.size) *reinterpret_cast<Item*>(out + targets[d]) = items[d];
    }
  }

  uint8* out;
  const uint8* from;
  const Int* offsets;
  Int unit;  // the bytes that they count in
  Walk walk;
};

/// The formula combines an element with a value. `Walk` goes through the picked shape: in a slice
/// of the output, in one of the values, and among the picks. `Picks` finds a pick's values.
///
/// If picks may repeat, the offsets are sorted stably and `order` says whose each is. The first of
/// those that are equal then does the work of all, or for an assignment the last does its own.
template <class Formula, class Target, class Value, bool assigns, class Walk, class Picks>
struct Scatter {
  void run() const {
    if (thread_number() >= walk.size) return;
    const auto place = walk.at(thread_number());
    Int turn = place.at[2];
    const Int offset = offsets[turn];
    const auto is_same = [&](Int other) {
      return order != nullptr && other >= 0 && other < picks.size && offsets[other] == offset;
    };
    if (is_same(assigns ? turn + 1 : turn - 1)) return;
    Stored<Target>& target = out[offset + place.at[0]];
    Stored<Target> element = assigns ? Stored<Target>{} : target;
    NDX_ROLLED
    do {
      const Int pick = order != nullptr ? order[turn] : turn;
      element = convert<Target>(formula(element, values[picks.at(pick).at[0] + place.at[1]]));
    } while (!assigns && is_same(++turn));
    target = element;
  }

  Formula formula;
  Stored<Target>* out;
  const Stored<Value>* values;
  const Int* offsets;
  const Int* order;
  Walk walk;
  Picks picks;
};

/// The elements that one warp looks through.
inline constexpr Int nonzero_span = 2048;

/// Without `positions` it counts the true elements of each span. With them, `counts` are the
/// running sums of those, and it lists the elements.
template <class In, class Walk>
struct FindTrue {
  void run() const {
    const Int span = thread_number() / warp_size, start = span * nonzero_span;
    const int lane = thread_in_block() % warp_size;
    if (start >= walk.size) return;
    Int found = positions != nullptr && span > 0 ? counts[span - 1] : 0;
    constexpr int depth = 8;
    NDX_ROLLED
    for (Int tile = start; tile < start + nonzero_span && tile < walk.size;
         tile += depth * warp_size) {
      bool are_true[depth];
      NDX_UNROLLED
      for (int d = 0; d < depth; ++d) {
        const Int i = tile + d * warp_size + lane;
        are_true[d] = i < walk.size && convert<bool>(in[walk.at(i).at[0]]);
      }
      NDX_UNROLLED
      for (int d = 0; d < depth; ++d) {
        const uint32 votes = lanes_where(are_true[d]);
        if (are_true[d] && positions != nullptr)
          positions[found + count_ones(votes & ((1U << lane) - 1))] = tile + d * warp_size + lane;
        found += count_ones(votes);
      }
    }
    if (positions == nullptr && lane == 0) counts[span] = found;
  }

  const Stored<In>* in;
  Walk walk;
  Int* counts;
  Int* positions;
};

}  // namespace ndx::cuda::kernels
