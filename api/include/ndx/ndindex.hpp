/// \file
/// Every index of a shape.
#pragma once

#include <cstddef>
#include <iterator>

#include "ndx/shape.hpp"

namespace ndx {

/// The range that ndindex() gives.
class IndexRange {
public:
  /// Gives each index in turn. It is valid while its range is.
  class iterator {
  public:
    /// The types of a standard input iterator.
    /// \{
    using iterator_category = std::input_iterator_tag;
    using value_type = Shape;
    using difference_type = Index;
    using reference = const Shape&;
    using pointer = const Shape*;
    /// \}

    /// Belongs to no range.
    iterator() = default;

    /// The current index, which the next step overwrites.
    /// \{
    const Shape& operator*() const { return index_; }
    const Shape* operator->() const { return &index_; }
    /// \}
    /// Steps to the next index in the range's order.
    iterator& operator++() {
      ++position_;
      for (std::size_t step = 0; step < index_.size(); ++step) {
        const std::size_t axis = range_->order_ == Order::f ? step : index_.size() - 1 - step;
        if (++index_[axis] < range_->shape_[axis]) break;
        index_[axis] = 0;
      }
      return *this;
    }
    iterator operator++(int) {
      iterator before = *this;
      ++*this;
      return before;
    }
    /// Whether two iterators of one range have come equally far.
    bool operator==(const iterator& other) const { return position_ == other.position_; }

  private:
    friend IndexRange;
    /// For begin() and end(): the index starts as zeros, whatever the position.
    iterator(const IndexRange& range, Index position)
        : range_(&range), index_(range.shape_), position_(position) {
      for (Index& value : index_) value = 0;
    }

    const IndexRange* range_ = nullptr;
    Shape index_;
    Index position_ = 0;
  };

  /// A ShapeError if a size is negative or their product overflows.
  NDX_API IndexRange(const Shape&, Order);

  /// How many indices there are.
  Index size() const { return size_; }
  /// The ends of the walk. Rank 0 has one index, and a shape with a size of 0 has none.
  /// \{
  iterator begin() const { return {*this, 0}; }
  iterator end() const { return {*this, size_}; }
  /// \}

private:
  Shape shape_;
  Order order_;
  Index size_;
};

/// Every index of a shape, in `order`: `for (const Shape& index : ndindex({2, 3}))`.
inline IndexRange ndindex(const Shape& shape, Order order = Order::c) { return {shape, order}; }

}  // namespace ndx
