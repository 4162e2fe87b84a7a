// The elements of any view in C order, a little at a time, so that saving needs no whole copy.
#pragma once

#include "array/residence.hpp"
#include "base/shapes.hpp"
#include "dispatch/touch.hpp"

namespace ndx::io {

/// Consecutive runs of elements that together make up an array.
class Pieces {
public:
  /// Each piece has at most `most` elements.
  Pieces(NDArray array, Index most) : array_(std::move(array)) {
    if (array_.rank() == 0) array_ = array_.reshape({1});
    axis_ = array_.rank() - 1;
    if (array_.size() == 0) return;
    Index inner = 1;
    while (axis_ > 0 && inner * array_.shape()[axis_] <= most) inner *= array_.shape()[axis_--];
    step_ = most / inner;
    steps_ = divide_up(array_.shape()[axis_], step_);
    count_ = element_count(sub_shape(array_.shape(), 0, axis_)) * steps_;
  }

  Index count() const { return count_; }

  /// The elements of piece `i`, contiguous and on the host: a view if they are so already.
  NDArray operator[](Index i) const {
    const Index start = i % steps_ * step_;
    NDArray piece = array_;
    i /= steps_;
    for (int axis = axis_; axis-- > 0; i /= array_.shape()[axis]) {
      piece = piece.slice(i % array_.shape()[axis], axis);
    }
    piece = piece(range(start, start + step_));
    if (!piece.is_contiguous()) {
      const NDArray copy = allocate("save", piece.shape(), piece.dtype());
      place(copy, nullptr);
      copy.assign(piece);
      piece = copy;
    }
    piece = piece.to_host();
    touch("save", piece, Use::copy_out);
    return piece;
  }

private:
  NDArray array_;
  int axis_ = 0;  // the one that is cut; a piece has one position of each before it
  Index step_ = 1;
  Index steps_ = 1;
  Index count_ = 0;
};

}  // namespace ndx::io
