/// \file
/// The primitives that move elements to and from places named by indices, find such places, and
/// join arrays. Elements that are only moved keep their bits.
#pragma once

#include "ndx/abi/primitives.hpp"

namespace ndx::abi {

/// The neighbouring axes of the indexed array through which one array of indices counts elements,
/// in C order. If those axes have n elements together, an index is legal from -n to n - 1, and a
/// negative one stands for itself plus n. Unsigned indices are never negative.
struct IndexedAxes {
  std::int32_t first;  ///< counted from 0
  std::int32_t count;  ///< mostly 1. With 0, n is 1.
  /// Only for ndx's errors: the caller's number for the axis, or -1 to speak of positions.
  std::int32_t reported_axis;
  bool is_checked;  ///< if true, every index is known to lie from 0 to n - 1
};

/// How arrays of indices pick slices from an array. They are a task's inputs from the second on,
/// have any integer dtypes, and broadcast together to a shape P. Each position in P is a pick: the
/// slice, over the axes that are not indexed, at the indices which stand at that position.
///
/// The picked shape is the slices' shape with P inserted before its axis `place`. So rows of a
/// matrix are picked by {first 0, count 1} at place 0, and columns by {1, 1} at place 1.
///
/// The indices of every pick are checked before anything is written, even if the slices are empty.
/// An illegal one is a bad value.
struct Indexing {
  const IndexedAxes* axes;  ///< one for each array of indices. They ascend, and share no axis.
  std::int32_t count;       ///< the length of `axes`. With 0, the one pick is the whole array.
  std::int32_t place;       ///< from 0 to the rank of a slice
};

/// Copies slices of the first input to the only output, which has its dtype and the picked shape.
struct Gather {
  Indexing indexing;  ///< of the first input
};

/// What becomes of an element t that meets a value v. Except for `assign`, t is converted to the
/// dtype of v, the Operation of that name is applied, and its result is converted to the dtype of
/// t, each time.
enum class Combiner : std::int32_t {
  assign,            ///< v, which has the dtype of t
  add,               ///< t + v
  subtract,          ///< t - v
  multiply,          ///< t * v
  divide,            ///< t / v
  reverse_subtract,  ///< v - t
  reverse_divide     ///< v / t
};

/// Combines slices of the only output with the first input, which broadcasts to the picked shape.
/// Other elements stay as they are. A slice that is picked several times meets its values one after
/// another, in C order of the picks.
struct Scatter {
  Indexing indexing;  ///< of the output
  Combiner combiner;  ///< its Operation takes the dtype of the first input
  bool are_distinct;  ///< if true, no slice is picked twice
};

/// Lists in C order where the elements of the only input are true once they are converted to
/// boolean. Each output is an int64 vector as long as there are such elements; any other length is
/// a bad value, after which the outputs may hold anything.
struct Nonzero {
  /// If true, output k gets the indices along axis k, of at least one. Otherwise the only output
  /// gets the positions, counted in C order.
  bool by_axis;
};

/// Converts one or more inputs into the only output. Every array is seen as a matrix whose rows are
/// counted by its axes before `axis`, and whose columns by the others, both in C order. The inputs
/// stand side by side, and fill the output. They have its sizes before `axis`, and any after that,
/// so this also stacks arrays along a new axis, or puts their elements end to end.
struct Concat {
  std::int32_t axis;  ///< from 0 to the lowest rank among the arrays
};

}  // namespace ndx::abi
