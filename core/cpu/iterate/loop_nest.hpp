// The axes of a loop over several strided operands, and the rearrangements that make it fast.
#pragma once

#include <cstdint>
#include <cstdlib>

#include "array/access.hpp"
#include "primitives/task.hpp"

namespace ndx::cpu {

inline constexpr int max_operands = max_inputs + 1;

/// One value for each operand, in bytes.
using Offsets = Index[max_operands];

struct LoopAxis {
  /// Orders axes by the length of an operand's stride, with 0 last: a broadcast fills no vector.
  std::uint64_t sparsity(int operand) const {
    return static_cast<std::uint64_t>(std::abs(strides[operand]) - 1);
  }

  Index size;
  Offsets strides;
};

/// Axes, innermost first. Two axes always exist, if need be of size 1.
class LoopNest {
public:
  explicit LoopNest(int operands);

  /// Adds an axis outside the others and returns its strides, all 0, to be filled in.
  Index* add_outer_axis(Index size);

  /// Orders the axes so that the shortest stride of `operand` is innermost and broadcast axes are
  /// outermost. With `may_reverse`, the operand then moves forward through memory.
  void sort_by(int operand, bool may_reverse = true);
  /// Drops axes of size 1, and joins neighbours through which every operand steps evenly.
  void merge();
  /// Moves an axis inward, to `place`.
  void move_axis(int axis, int place);

  int rank() const { return rank_; }
  const LoopAxis& operator[](int axis) const { return axes_[axis]; }
  LoopAxis& operator[](int axis) { return axes_[axis]; }
  /// The longest axis from `first` on.
  int longest_axis(int first) const;
  /// The number of positions of the axes from `first` on.
  Index count_from(int first) const;
  /// Where each operand stands at the nth of those positions, relative to its element (0, 0, ...).
  void locate(int first, Index position, Offsets& offsets) const;

private:
  void copy_axis(int from, int to);

  int operands_;
  int rank_ = 0;
  Offsets start_;
  LoopAxis axes_[max_rank + 1];  // the last is room for one that is being moved
};

}  // namespace ndx::cpu
