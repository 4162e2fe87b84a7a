// The shapes of gather and scatter, on which the front end and the core's forms must agree.
#pragma once

#include <span>

#include "base/shapes.hpp"
#include "ndx/abi/operations.hpp"
#include "ndx/abi/primitives/indexing.hpp"

namespace ndx {

inline AxisSet indexed_axes(const abi::Indexing& indexing) {
  std::uint64_t bits = 0;
  for (const abi::IndexedAxes& axes : std::span(indexing.axes, indexing.count))
    bits |= ((std::uint64_t{1} << axes.count) - 1) << axes.first;
  return AxisSet(bits);
}

/// The picked shape, from those of a slice and of the picks.
inline Shape with_picks(const Shape& slice, int place, const Shape& picks) {
  Shape shape;
  for (int axis = 0; axis < place; ++axis) shape.push_back(slice[axis]);
  for (const Index size : picks) shape.push_back(size);
  for (int axis = place; axis < rank_of(slice); ++axis) shape.push_back(slice[axis]);
  return shape;
}

/// The operation of any combiner but `assign`.
constexpr abi::Operation operation_of(abi::Combiner combiner) {
  switch (combiner) {
    case abi::Combiner::subtract:
    case abi::Combiner::reverse_subtract: return abi::Operation::subtract;
    case abi::Combiner::multiply: return abi::Operation::multiply;
    case abi::Combiner::divide:
    case abi::Combiner::reverse_divide: return abi::Operation::divide;
    default: return abi::Operation::add;
  }
}

}  // namespace ndx
