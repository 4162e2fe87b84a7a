// From the arguments of a gather or a scatter back to the front end's form of them.
#pragma once

#include "ops/index/picks.hpp"
#include "primitives/task.hpp"

namespace ndx::gradients {

inline const abi::Indexing& indexing_of(const Task& task) {
  if (task.primitive == abi::Primitive::gather)
    return static_cast<const abi::Gather*>(task.attributes)->indexing;
  return static_cast<const abi::Scatter*>(task.attributes)->indexing;
}

/// The task's picks, from an array of the indexed one's shape.
inline Picks picks_of(const Task& task, const NDArray& source) {
  const abi::Indexing& indexing = indexing_of(task);
  Picks picks(task.operation, source);
  picks.place = indexing.place;
  for (int k = 0; k < indexing.count; ++k) picks.index_axes(task.input(k + 1), indexing.axes[k]);
  return picks;
}

}  // namespace ndx::gradients
