// How a kernel goes through several arrays at once: the host's side of kernels/walk.hpp and of the
// packs in kernels/formula.hpp.
#pragma once

#include "launch/tensor.hpp"

namespace ndx::cuda {

struct Axis {
  Int size;
  Sizes strides;  ///< one for each array
};

/// The fastest axis comes first.
struct Axes {
  explicit Axes(std::size_t arrays) : count(arrays) {}
  /// The chosen axes of a shape in C order, for arrays that broadcast to it.
  Axes(const Sizes& shape, Tensors arrays, AxisSet chosen = every_axis);

  /// Adds the slowest so far, unless its size is 1.
  void add(Axis axis);
  /// Follows the memory of one array. Axes along which it repeats come last.
  Axes& sort_by(std::size_t array);
  /// Joins neighbours where every array allows, and leaves at least one axis. A launch needs this.
  Axes& merge();

  Int size() const;
  /// Whether 32 bits hold every number and offset, with as much again to spare.
  bool fits_32_bits() const;

  std::size_t count;
  boost::container::small_vector<Axis, 4> list;
  bool is_narrow = false;  ///< whether the kernel counts in 32 bits
};

struct Packing {
  int width = 1;
  int depth = 1;
  bool is_aligned = false;
  unsigned repeats = 0;
  Int tail = 0;  ///< the elements after the last pack
};

/// The elements of the widest access for such arrays.
int widest_pack(Tensors arrays);

/// Makes `axes` count packs of that width if the arrays allow, and otherwise single elements.
/// `others` are the axes of the same arrays that another walk goes through.
Packing pack(Axes& axes, Tensors arrays, int width, const Axes* others = nullptr);

}  // namespace ndx::cuda
