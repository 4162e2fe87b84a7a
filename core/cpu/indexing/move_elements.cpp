#include <algorithm>
#include <cstring>
#include <functional>

#include "base/threads.hpp"
#include "cpu/indexing/slice_list.hpp"
#include "cpu/iterate/loop_nest.hpp"
#include "cpu/kernels/kinds.hpp"

namespace ndx::cpu {
namespace {

/// The operands of the nest are the two terms, and then the packed array.
constexpr int packed_operand = 2;

/// The axis of the picks that threads can share, or -1. Writers need one along which the first
/// term never repeats, as the numbers of the lines in put_along_axis do not.
int shared_axis(Direction direction, const ElementList& list) {
  const NDArray& term = list.terms[0];
  const Index* first = elements_of<Index>(term);
  const Index* end = first + term.size();
  const bool reads = direction == Direction::gather;
  if (!reads && std::adjacent_find(first, end, std::greater_equal()) != end) return -1;
  const int rank = rank_of(list.picks);
  int longest = -1;
  for (int axis = 0; axis < rank; ++axis) {
    if (!reads && byte_stride(term, axis, rank) == 0) continue;
    if (list.picks[axis] >= 64) return axis;
    if (longest < 0 || list.picks[axis] > list.picks[longest]) longest = axis;
  }
  return longest;
}

template <Direction direction, class T>
void move_element_lines(const ElementList& list, const LoopNest& nest, std::byte* const* corners) {
  std::byte* const indexed = bytes_of(list.indexed);
  const Index scales[] = {list.scales[0], list.scales[1]};
  const Index steps[] = {nest[0].strides[0], nest[0].strides[1], nest[0].strides[packed_operand]};
  const Index length = nest[0].size;
  const Index lines = nest.count_from(1);
  for (Index line = 0; line < lines; ++line) {
    Offsets start;
    nest.locate(1, line, start);
    const std::byte* terms[] = {corners[0] + start[0], corners[1] + start[1]};
    std::byte* const packed = corners[packed_operand] + start[packed_operand];
    const auto offset = [&](int k, Index i) {
      return *reinterpret_cast<const Index*>(terms[k] + i * steps[k]) * scales[k];
    };
    const auto move = [&](std::byte* element, Index i) {
      std::byte* const other = packed + i * steps[packed_operand];
      const bool reads = direction == Direction::gather;
      std::memcpy(reads ? other : element, reads ? element : other, sizeof(T));
    };
    if (steps[0] != 0) {
      for (Index i = 0; i < length; ++i) move(indexed + (offset(0, i) + offset(1, i)), i);
      continue;
    }
    std::byte* const origin = indexed + offset(0, 0);
#pragma GCC unroll 4
    for (Index i = 0; i < length; ++i) move(origin + offset(1, i), i);
  }
}

}  // namespace

void move_elements(Direction direction, const ElementList& list, const NDArray& packed) {
  const NDArray* const operands[] = {&list.terms[0], &list.terms[1], &packed};
  const int rank = rank_of(list.picks);
  const int wanted = threads_for(std::min(element_count(list.picks), Index{1} << 40) * 24);
  const int shared = wanted > 1 ? shared_axis(direction, list) : -1;
  const Index shares = shared < 0 ? 1 : list.picks[shared];
  parallel_for(shares, shared < 0 ? 1 : wanted, [&](Index first, Index end) {
    LoopNest nest(3);
    std::byte* corners[3];
    for (int k = 0; k < 3; ++k) corners[k] = bytes_of(*operands[k]);
    for (int axis = rank; axis-- > 0;) {
      Index* strides = nest.add_outer_axis(axis == shared ? end - first : list.picks[axis]);
      for (int k = 0; k < 3; ++k) {
        strides[k] = byte_stride(*operands[k], axis, rank);
        if (axis == shared) corners[k] += first * strides[k];
      }
    }
    nest.merge();
    kernels::visit_width(itemsize(packed.dtype()), [&]<class T>(T) {
      if (direction == Direction::gather)
        return move_element_lines<Direction::gather, T>(list, nest, corners);
      move_element_lines<Direction::scatter, T>(list, nest, corners);
    });
  });
}

}  // namespace ndx::cpu
