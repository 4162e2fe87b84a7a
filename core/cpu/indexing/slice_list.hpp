// What gather and scatter make of their indices: a list of checked offsets into the indexed array,
// at each of which starts a slice. The other array is the packed one: its slices follow each other.
#pragma once

#include <limits>
#include <optional>

#include "cpu/indexing/pick_tile.hpp"
#include "primitives/indexing.hpp"
#include "primitives/task.hpp"

namespace ndx::cpu {

/// Slice k of the indexed array starts `offsets[k] * scale` bytes from its element (0, 0, ...).
struct SliceList {
  /// An IndexError for an illegal index. It refers to the array.
  SliceList(const abi::Indexing&, const Task&, const NDArray& array);

  bool has_elements() const { return offsets.size() > 0 && element_count(shape) > 0; }
  Shape picked_shape() const { return with_picks(shape, place, offsets.shape()); }

  const NDArray& indexed;
  Shape shape;    // of one slice
  Shape strides;  // likewise
  int place;
  Index scale = 1;
  NDArray offsets;  // int64 in C order, in the shape of the picks
  Index shortest_stride = std::numeric_limits<Index>::max();  // in bytes, of the indexed axes
};

/// Picks of single elements, whose offsets are never stored: each is the sum of two terms times
/// their scales.
struct ElementList {
  const NDArray& indexed;
  Shape picks;
  NDArray terms[2];  // int64 in C order, which broadcast to the picks. The second is no smaller.
  Index scales[2];
};

/// There is one only for several arrays of indices, of which the largest needs no converting.
std::optional<ElementList> list_elements(const abi::Indexing&, const Task&, const NDArray& indexed);

/// Copies every element to or from an array that broadcasts to the picks. An element that is picked
/// twice is written in order.
void move_elements(Direction, const ElementList&, const NDArray& packed);

/// How an array that broadcasts to the picked shape holds the slices. Strides count elements.
struct Packing {
  Index pick_stride;
  Shape strides;  // within a slice
};

/// There is none if the step from one pick to the next varies, which it never does in C order.
std::optional<Packing> packing_of(const NDArray&, const SliceList&);

/// Copies every slice to or from the packed array. There must be elements. Unless the slices
/// `are_distinct`, those that are written are written in order.
void move_slices(Direction, const SliceList&, const NDArray& packed, const Packing&,
                 bool are_distinct);

}  // namespace ndx::cpu
