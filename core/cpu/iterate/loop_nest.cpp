#include "cpu/iterate/loop_nest.hpp"

#include "base/shapes.hpp"

namespace ndx::cpu {

LoopNest::LoopNest(int operands) : operands_(operands) {
  for (int k = 0; k < operands_; ++k) start_[k] = 0;
}

Index* LoopNest::add_outer_axis(Index size) {
  LoopAxis& axis = axes_[rank_++];
  axis.size = size;
  for (int k = 0; k < operands_; ++k) axis.strides[k] = 0;
  return axis.strides;
}

void LoopNest::copy_axis(int from, int to) {
  axes_[to].size = axes_[from].size;
  for (int k = 0; k < operands_; ++k) axes_[to].strides[k] = axes_[from].strides[k];
}

void LoopNest::move_axis(int axis, int place) {
  if (axis == place) return;
  copy_axis(axis, max_rank);
  for (; axis > place; --axis) copy_axis(axis - 1, axis);
  copy_axis(max_rank, place);
}

void LoopNest::sort_by(int operand, bool may_reverse) {
  for (int axis = 0; axis < rank_; ++axis) {
    if (may_reverse && axes_[axis].strides[operand] < 0) {
      for (int k = 0; k < operands_; ++k) {
        start_[k] += (axes_[axis].size - 1) * axes_[axis].strides[k];
        axes_[axis].strides[k] = -axes_[axis].strides[k];
      }
    }
    int place = axis;
    while (place > 0 && axes_[place - 1].sparsity(operand) > axes_[axis].sparsity(operand)) --place;
    move_axis(axis, place);
  }
}

void LoopNest::merge() {
  int kept = 0;
  for (int axis = 0; axis < rank_; ++axis) {
    if (axes_[axis].size == 1) continue;
    bool continues = kept > 0;
    for (int k = 0; continues && k < operands_; ++k) {
      continues = axes_[axis].strides[k] == axes_[kept - 1].strides[k] * axes_[kept - 1].size;
    }
    if (continues) {
      axes_[kept - 1].size *= axes_[axis].size;
    } else {
      copy_axis(axis, kept++);
    }
  }
  rank_ = kept;
  while (rank_ < 2) add_outer_axis(1);
}

int LoopNest::longest_axis(int first) const {
  int longest = first;
  for (int axis = first; axis < rank_; ++axis) {
    if (axes_[axis].size > axes_[longest].size) longest = axis;
  }
  return longest;
}

Index LoopNest::count_from(int first) const {
  Index count = 1;
  for (int axis = first; axis < rank_; ++axis) count *= axes_[axis].size;
  return count;
}

void LoopNest::locate(int first, Index position, Offsets& offsets) const {
  for (int k = 0; k < operands_; ++k) offsets[k] = start_[k];
  for (int axis = first; position > 0; ++axis) {
    const Index outer = quotient(position, axes_[axis].size);
    const Index index = position - outer * axes_[axis].size;
    position = outer;
    for (int k = 0; k < operands_; ++k) offsets[k] += index * axes_[axis].strides[k];
  }
}

}  // namespace ndx::cpu
